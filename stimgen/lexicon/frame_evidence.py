"""The frames of a PropBank roleset, read off its annotated examples and its VerbNet classes.

PropBank lists roles, not syntax: *look at* and *see* both have an ARG0 and an ARG1.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from stimgen.english.inflection import all_forms, verb_forms
from stimgen.english.nouns import lexicon
from stimgen.english.words import DETERMINERS, PREPOSITIONS
from stimgen.lexicon.sense import Use

TRANSITIVE_CLASSES_FILE = Path(__file__).with_name("transitive_classes.txt")

# PropBank's function tags for what follows a verb with no preposition, and yet is no object.
_NO_OBJECTS = {"PRD", "EXT", "TMP", "MNR", "ADJ"}
_CLAUSE_OPENERS = {"whether", "if", "how", "why", "where", "when", "because", "so", "there", "here"}
_RELATIVES = {"that", "who", "which", "what"}
_BE_OR_GET = re.compile(r"be|been|being|is|are|was|were|am|'s|'re|'m|get|gets|got|gotten|getting")
_FINITE = re.compile(
    r"is|are|was|were|has|have|had|will|would|can|could|should|may|might|did|does|'ll|'d|'re"
)
_PROPOSITION = re.compile(r"utterance|proposition|thought|belie[fv]|\bfact\b|attributive|conclusion", re.I)
_INSTRUMENT = re.compile(r"instrument|\btool|weapon|implement|\bgun\b", re.I)
_RECEIVER = re.compile(r"benefi|benefact|recipient|receiver|getter|hearer|buyer|\bto\b", re.I)
# Levin's (1993) classes whose verbs take two objects, and those with a causative alternation.
_DOUBLE_OBJECT_CLASSES = re.compile(
    r"-(11\.[123]|13\.1|13\.3|13\.5\.1|17\.1|26\.[13]|37\.1\.1|37\.4\.1)(-|$)"
)
_ALTERNATING_CLASSES = re.compile(r"-(11\.2|23\.2|45\.[1-4]|51\.3\.1)(-|$)")
# Classes whose NP after the verb is a quotation, a cognate object, a path, a measure or a predicate.
_SEEMING_OBJECTS = re.compile(r"(37|38|40|47|51|54|109)\b")
_OPENS_NO_NOUN_PHRASE = re.compile(r"[\"`'(\[].*|\w{3,}ly|very|just|long|which|what|who")


class _Argument(NamedTuple):
    start: int
    end: int
    role: str
    words: list[str]

    @property
    def is_clause(self) -> bool:
        verbs = [at for at, word in enumerate(self.words) if _FINITE.fullmatch(word)]
        if self.words[0] == "that":
            return len(self.words) > 4 or bool(verbs)
        before_verb = set(self.words[: verbs[0]]) if verbs else set()
        return 0 < len(before_verb) < 4 and before_verb.isdisjoint(_RELATIVES | _CLAUSE_OPENERS)

    @property
    def is_noun_phrase(self) -> bool:
        first = self.words[0]
        if first in PREPOSITIONS or first in _CLAUSE_OPENERS or self.is_clause:
            return False
        if first.endswith("ing") and not (PREPOSITIONS | DETERMINERS).isdisjoint(self.words[1:2]):
            return self.words[1] == "of"  # "Buying this stuff" is a clause; "building of stone" is not.
        return first in lexicon() or not _OPENS_NO_NOUN_PHRASE.fullmatch(first)


class _Annotation(NamedTuple):
    """An example of the verb."""

    words: list[str]
    verb_at: int
    arguments: list[_Argument]  # The numbered ones, in the order of the text.


def verbnet_classes(roleset: Element) -> list[str]:
    links = [link for link in roleset.iter("lexlink") if link.get("resource") == "VerbNet"]
    return sorted({link.get("class", "") for link in links})


def frame_uses(roleset: Element, verb: str, particle: str, roles: dict[str, str]) -> tuple[Use, ...]:
    parsed = [_parse(example, verb, roles) for example in roleset.iter("example")]
    examples = [example for example in parsed if example]
    tags = {f"ARG{role.get('n')}": role.get("f", "").upper() for role in roleset.iter("role")}
    classes = verbnet_classes(roleset)

    uses = [use for example in examples for use in _example_uses(example, verb, particle, roles)]
    uses += _uses_from_roles(roles, examples, has_other_evidence=bool(uses or classes))
    if {"ARG0", "ARG1"} <= set(roles):
        uses += _uses_from_classes(classes, tags)
    uses = [use for use in uses if not use.object or _is_possible(use, tags)]

    takes_two_objects = not particle and any(map(_DOUBLE_OBJECT_CLASSES.search, classes))
    after_with = {each.role for example in examples for each in example.arguments if each.words[0] == "with"}
    for use in [use for use in uses if use.frame == "transitive"]:
        others = {role: text for role, text in roles.items() if role not in (use.subject, use.object)}
        uses.append(Use("passive", use.object))
        if any(role in after_with or _INSTRUMENT.search(text) for role, text in others.items()):
            uses.append(use._replace(frame="instrument"))
        if takes_two_objects and any(map(_RECEIVER.search, others.values())):
            uses.append(use._replace(frame="ditransitive"))
    return tuple(sorted(set(uses)))


def _uses_from_roles(
    roles: dict[str, str], examples: list[_Annotation], *, has_other_evidence: bool
) -> Iterator[Use]:
    """What the list of roles suggests, where no example speaks against it."""
    shown = {argument.role for example in examples for argument in example.arguments}
    if len(roles) == 1 or (roles and not shown and "ARG0" not in roles):
        yield Use("intransitive", min(roles))
    if {"ARG0", "ARG1"} <= set(roles):
        is_oblique = any("ARG1" in _oblique_roles(example) for example in examples)
        if not is_oblique and ("ARG1" in shown or not has_other_evidence):
            yield Use("transitive", "ARG0", "ARG1")
        if _PROPOSITION.search(roles["ARG1"]) and "ARG1" not in shown:
            yield Use("that-clause", "ARG0")


def _oblique_roles(example: _Annotation) -> set[str]:
    """Those that are quotations, or follow the verb as a clause or with a preposition."""
    return {
        argument.role
        for argument in example.arguments
        if (argument.start > example.verb_at or argument.words[0].startswith(('"', "`")))
        and not argument.is_noun_phrase
    }


def _uses_from_classes(classes: list[str], tags: dict[str, str]) -> Iterator[Use]:
    if any(map(_ALTERNATING_CLASSES.search, classes)):
        yield Use("transitive", "ARG0", "ARG1")
        yield Use("intransitive", "ARG1")
    if tags["ARG1"] != "COM" and any(map(_takes_objects, classes)):  # A partner takes "with".
        yield Use("transitive", "ARG0", "ARG1")


def _takes_objects(verbnet_class: str) -> bool:
    number = verbnet_class.partition("-")[2]
    return number in _transitive_classes() and not _SEEMING_OBJECTS.match(number)


@cache
def _transitive_classes() -> frozenset[str]:
    return frozenset(TRANSITIVE_CLASSES_FILE.read_text(encoding="utf-8").split())


def _is_possible(use: Use, tags: dict[str, str]) -> bool:
    """An agent after its verb is an inverted subject. With no agent, a place there is an adverb."""
    if use.object == "ARG1":
        return tags[use.subject] != "EXT"
    is_place = tags[use.object] in ("LOC", "DIR", "GOL") and "ARG0" not in tags
    return not (use.object == "ARG0" or tags[use.object] in _NO_OBJECTS or is_place)


def _parse(example: Element, verb: str, roles: dict[str, str]) -> _Annotation | None:
    """None if the example is of a noun or an adjective."""
    words = (example.findtext("text") or "").lower().split()
    relation = example.find("propbank/rel")
    if relation is None or re.search(r"-[njl]\b|nominal|adjectiv", example.get("name", ""), re.I):
        return None
    places = [int(place) for place in relation.get("relloc", "").split() if place.isdigit()]
    at = next((place for place in places if place < len(words) and words[place] in all_forms(verb)), None)
    if at is None or words[at - 1 : at] in (["the"], ["a"], ["an"]):
        return None
    arguments = [
        _Argument(int(start), int(end), role, text)
        for argument in example.iter("arg")
        if (role := argument.get("type", "")) in roles
        and (start := argument.get("start", "")).isdigit()
        and (end := argument.get("end", "")).isdigit()
        and (text := (argument.text or "").lower().split())
    ]
    return _Annotation(words, at, sorted(arguments))


def _example_uses(example: _Annotation, verb: str, particle: str, roles: dict[str, str]) -> Iterator[Use]:
    words, at, arguments = example
    before = [
        argument for argument in arguments if argument.end < at and argument.words[0] not in PREPOSITIONS
    ]
    after = [argument for argument in arguments if argument.start > at]
    objects: list[_Argument] = []
    for argument in after:
        gap = words[(objects[-1].end if objects else at) + 1 : argument.start]
        if not argument.is_noun_phrase or not set(gap) <= set(particle.split()):
            break
        objects.append(argument)

    auxiliary = any(_BE_OR_GET.fullmatch(word) for word in words[max(0, at - 2) : at])
    agents = [argument.role for argument in after if argument.words[0] == "by"]
    if words[at] == verb_forms(verb)["participle"] and (auxiliary or agents):
        agent = min(agents or roles)
        if before and before[-1].role != agent:
            yield Use("transitive", agent, before[-1].role)
        return

    unexpressed = sorted(set(roles) - {argument.role for argument in after})
    subject = min((argument.role for argument in before), default=unexpressed[0] if unexpressed else "")
    if not subject:
        return
    fronted = [argument for argument in before if argument.role != subject and argument.is_noun_phrase]
    if any(argument.is_clause and argument.words[0] not in PREPOSITIONS for argument in after[:2]):
        yield Use("that-clause", subject)
    elif len(objects) == 2 and objects[0].role > objects[1].role > subject and not particle:
        yield Use("ditransitive", subject, objects[1].role)
        yield Use("transitive", subject, objects[1].role)
    elif objects and objects[0].role != subject:
        yield Use("transitive", subject, objects[0].role)
    elif not after and subject == "ARG0" and fronted and _is_fronted_object(fronted[0], before[-1]):
        next_word = words[at + 1] if at + 1 < len(words) else ""
        if next_word not in PREPOSITIONS - {particle}:  # "The book that she read", but not "looked at".
            yield Use("transitive", subject, "ARG1")
    elif before and not fronted and all(argument.words[0] in PREPOSITIONS - {"to"} for argument in after):
        yield Use("intransitive", subject)


def _is_fronted_object(argument: _Argument, last_before_verb: _Argument) -> bool:
    return argument.role == "ARG1" and argument.start < last_before_verb.start
