"""A sentence that knows its sense, its verb's place and its slots."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from stimgen.english.clause import Span, find_verb, guess_verb, head_of, parse_clause
from stimgen.lexicon.rivals import UNKNOWN_RIVALS, Rivals
from stimgen.lexicon.sense import Sense, split_verb


@dataclass(frozen=True)
class Sentence:
    text: str
    verb: Span | None  # None if the text lacks its verb.
    slots: Mapping[str, str] = field(default_factory=dict)
    frame: str | None = None
    sense: Sense | None = None
    rivals: Rivals = UNKNOWN_RIVALS


def verb_span(text: str, sense: Sense) -> Span | None:
    forms = frozenset(sense.forms(with_particle=False).values()) - {sense.particle}
    return find_verb(text, sense.verb, forms)


def parse_sentence(text: str, sense: Sense | None = None, verb: str = "") -> Sentence:
    """A user's own sentence. Its verb is guessed only if neither a sense nor a verb is given."""
    lemma, particle = (sense.verb, sense.particle) if sense else split_verb(verb)
    if sense:
        span = verb_span(text, sense)
    else:
        # A table may give the verb as it stands in the sentence, or may use the column for something else.
        span = (find_verb(text, lemma, frozenset([lemma])) if lemma else None) or guess_verb(text)
    if span is None:
        return Sentence(text, None, sense=sense)
    clause = parse_clause(text, span, particle)
    slots = {
        slot: " ".join(words) if slot == "clause" else head_of(words)
        for slot, words in clause.phrases.items()
    }
    return Sentence(text, span, slots, clause.frame, sense)
