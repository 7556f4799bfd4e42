"""A dictionary entry, and finding its word in a sentence."""

import re
from typing import NamedTuple

from stimgen.defaults import PARTS_OF_SPEECH
from stimgen.english.words import straight
from stimgen.errors import StimgenError

MAX_WORD_LENGTH = 60
MAX_DEFINITION_LENGTH = 1_000
_ABBREVIATIONS = {
    "n": "noun",
    "nn": "noun",
    "v": "verb",
    "vb": "verb",
    "vt": "verb",
    "vi": "verb",
    "a": "adjective",
    "s": "adjective",  # WordNet's satellite.
    "adj": "adjective",
    "jj": "adjective",
    "r": "adverb",
    "rb": "adverb",
    "adv": "adverb",
}


class Entry(NamedTuple):
    word: str  # The form that the example must hold.
    pos: str
    definition: str


class Request(NamedTuple):
    entry: Entry
    length: int
    complexity: int


class Example(NamedTuple):
    """A row of the prepared data. Its labels are 0 until it is measured."""

    lemma: str
    word: str
    pos: str
    definition: str
    sentence: str
    length: int = 0
    complexity: int = 0

    @property
    def sense(self) -> tuple[str, str, str]:
        return self.lemma, self.pos, self.definition

    @property
    def entry(self) -> Entry:
        return Entry(self.word, self.pos, self.definition)


def clean_pos(text: str) -> str:
    """ "adjective" for "Adj." too. A name that is not known comes back in lower case."""
    name = re.sub(r"\.|\b(in)?transitive\b", "", text.lower()).strip()
    return _ABBREVIATIONS.get(name, name)


def one_line(text: str) -> str:
    return " ".join(straight(text).split())


def checked_entry(word: str, pos: str, definition: str, place: str = "") -> Entry:
    entry = Entry(one_line(word), clean_pos(pos), one_line(definition))
    if not re.search(r"\w", entry.word) or len(entry.word) > MAX_WORD_LENGTH or not entry.word.isprintable():
        problem = f"The word must have a letter, and {MAX_WORD_LENGTH} characters at most."
    elif entry.pos not in PARTS_OF_SPEECH:
        problem = f"The part of speech must be one of {', '.join(PARTS_OF_SPEECH)}, not '{pos[:30]}'."
    elif not 0 < len(entry.definition) <= MAX_DEFINITION_LENGTH:
        problem = f"The definition must have 1 to {MAX_DEFINITION_LENGTH:,} characters."
    else:
        return entry
    raise StimgenError(f"{place}: {problem}" if place else problem)


def find_word(word: str, sentence: str) -> tuple[int, int] | None:
    """Where this very form first stands as a word of its own, in any letter case."""
    text, form = sentence.lower(), word.lower()
    start = -1
    while form and (start := text.find(form, start + 1)) >= 0:
        end = start + len(form)
        if (
            not text[start - 1 : start].isalnum()
            and not text[end : end + 1].isalnum()
            and text[end : end + 2] != "'t"
        ):
            return start, end
    return None
