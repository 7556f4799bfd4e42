"""A verb's arguments in a dependency tree, followed through control, coordination and relative clauses."""

from typing import NamedTuple

from stimgen.corpus.parses import Tree
from stimgen.english.nouns import lexicon

SUBJECTS = ("nsubj", "nsubj:pass")
MOST_STEPS = 6  # From a verb up to its subject. It also ends the loops of a malformed tree.
RELATIVES = frozenset("who whom which that".split())
NEGATIVES = frozenset("not n't n’t nt never no neither nor without hardly".split())
NEGATIVE_VERBS = frozenset("fail fails failed failing refuse refuses refused refusing unable".split())
# They have an object, and yet their subject does what the infinitive says.
_SUBJECT_CONTROL = frozenset("promise promises promised promising".split())


class Subject(NamedTuple):
    at: int
    governors: tuple[int, ...]  # The verb, and the words passed on the way from it.
    is_sure: bool


class Object(NamedTuple):
    at: int
    is_sure: bool


def find_subject(tree: Tree, verb: int) -> Subject | None:
    if (stray := _stray_subject(tree, verb)) is not None:
        return Subject(stray, (verb,), is_sure=False)
    at, governors, is_sure = verb, [verb], True
    for _ in range(MOST_STEPS):
        if subjects := tree.children(at, *SUBJECTS):
            return Subject(
                antecedent(tree, subjects[-1], at), tuple(governors), is_sure and len(subjects) == 1
            )
        word = tree.words[at]
        head = word.head
        if word.label in ("acl", "acl:relcl"):
            if word.tag == "VBG" and tree.children(at, "mark"):  # "A way of doing it": the way does nothing.
                return None
            is_participle = word.label == "acl" and word.tag == "VBG" and head == at - 1
            return Subject(head, tuple(governors), is_participle and _is_animate(tree, head))
        if word.label == "xcomp":
            objects = [each for each in tree.children(head, "obj", "iobj") if each < at]
            if objects and tree.lower(head) not in _SUBJECT_CONTROL:
                # In "used a card to buy it", the infinitive only gives a purpose.
                return Subject(objects[-1], (*governors, head), is_sure and _is_animate(tree, objects[-1]))
        elif word.label in ("advcl", "pcomp", "prep", "ccomp"):
            is_sure = False  # An adjunct's subject is only usually the main clause's.
        elif word.label not in ("conj", "acomp"):
            return None
        # "Did not stop but hit the wall": a conjunct with its own tense is outside the first one's negation.
        if word.label != "conj" or word.tag not in ("VBD", "VBZ", "VBP"):
            governors.append(head)
        at = head
    return None


def _stray_subject(tree: Tree, verb: int) -> int | None:
    """The noun just before a verb, if the parser gave the verb no subject and attached the noun elsewhere."""
    word, at = tree.words[verb], verb - 1
    if word.lemma or word.label in ("acl", "acl:relcl", "conj", "pcomp") or tree.children(verb, *SUBJECTS):
        return None
    while at > 0 and (tree.words[at].pos in ("ADV", "AUX") or tree.words[at].label == "neg"):
        at -= 1
    is_adjunct = word.label == "advcl" and word.tag == "VBG" and not tree.children(verb, "aux")
    return at if is_noun(tree, at) and not is_adjunct else None


def find_object(tree: Tree, verb: int) -> Object | None:
    """A parser takes "saw the man running" and "allows me two miles" for clauses."""
    if objects := tree.children(verb, "obj"):
        has_dative = tree.words[objects[0]].pos == "PRON" or _is_animate(tree, objects[0])
        return Object(objects[-1 if has_dative else 0], len(objects) == 1)
    for clause in () if tree.words[verb].lemma else tree.children(verb, "ccomp"):
        if clause > verb and not tree.children(clause, "mark", "aux", "aux:pass"):
            if tree.words[clause].pos == "NOUN":
                return Object(clause, is_sure=False)
            if tree.words[clause].tag in ("VBG", "VBN") and (subjects := tree.children(clause, "nsubj")):
                return Object(subjects[0], is_sure=False)
    return None


def is_noun(tree: Tree, at: int) -> bool:
    """A parser's verb or adjective may be a noun that it mistook, as in "the goalie" or "the Japanese"."""
    if at < 0:
        return False
    word = tree.words[at]
    if word.pos in ("NOUN", "PROPN") or word.lemma:
        return word.pos in ("NOUN", "PROPN")
    return _is_animate(tree, at) if word.pos == "VERB" else word.pos == "ADJ" and tree.lower(at - 1) == "the"


def _is_animate(tree: Tree, at: int) -> bool:
    return bool((noun := lexicon().get(tree.lower(at))) and noun.animate)


def antecedent(tree: Tree, argument: int, verb: int) -> int:
    """For a relative pronoun, the noun that it stands for."""
    word = tree.words[verb]
    return word.head if word.label == "acl:relcl" and tree.lower(argument) in RELATIVES else argument


def is_passive(tree: Tree, verb: int) -> bool:
    word = tree.words[verb]
    reduced = word.tag == "VBN" and word.label in ("acl", "amod")
    return reduced or bool(tree.children(verb, "nsubj:pass", "aux:pass", "agent"))


def is_negated(tree: Tree, subject: Subject, object: int) -> bool:
    return any(tree.lower(at) in NEGATIVE_VERBS | {"without"} for at in subject.governors[1:]) or any(
        tree.lower(child) in NEGATIVES and tree.lower(child + 1) not in ("only", "just", ",")
        for at in (*subject.governors, subject.at, object)
        for child in tree.children(at, "neg", "advmod", "det", "mark", "aux", "preconj", "cc:preconj")
    )


def particle_of(tree: Tree, verb: int) -> str:
    return " ".join(map(tree.lower, tree.children(verb, "compound:prt")))


def frame_of(tree: Tree, verb: int) -> str:
    """What follows the verb, as evidence of its sense."""
    labels = {tree.words[child].label for child in tree.children(verb)}
    frame = sorted(labels & {"obj", "iobj", "xcomp", "ccomp", "acomp", "attr", "expl"})
    if is_passive(tree, verb):
        frame.append("passive")
    if (
        not frame
        and labels & {"prep", "obl"}
        and tree.words[verb + 1 :]
        and tree.words[verb + 1].pos == "ADP"
    ):
        frame.append(tree.lower(verb + 1))
    return " ".join([*frame, *filter(None, [particle_of(tree, verb)])])
