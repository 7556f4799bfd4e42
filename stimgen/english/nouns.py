"""The nouns that may fill a slot. `scripts/build_nouns.py` builds the shipped lexicon."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from stimgen.defaults import Nouns
from stimgen.english.offensive import is_offensive
from stimgen.english.words import zipf
from stimgen.errors import StimgenError
from stimgen.resources import PathLike
from stimgen.tables.reading import read_words

LEXICON_FILE = Path(__file__).with_name("nouns.tsv")
COMPOUNDS_FILE = LEXICON_FILE.with_name("compounds.txt")
MAX_NOUN_LENGTH = 60

# Number by spelling alone, for open slots and for nouns that the lexicon lacks.
PLURAL = (
    "[a-z]*(?:[a-hj-rtv-z]s|children|people|(?:[b-df-hj-np-tv-z]|wo|fire|police|gentle)men)"
    "|men|police|cattle|feet|teeth|geese|mice|lice|oxen|taxis|skis|menus|criteria|phenomena"
)
SINGULAR_IN_S = "news|gas|lens|canvas|atlas|bias|alias|chaos|cosmos|pancreas|rhinoceros|series|physics"


class Noun(NamedTuple):
    text: str
    lemma: str
    plural: bool
    animate: bool
    offensive: bool
    zipf: float


@cache
def lexicon() -> dict[str, Noun]:
    rows = (line.split("\t") for line in LEXICON_FILE.read_text(encoding="utf-8").splitlines()[1:])
    return {
        text: Noun(text, lemma, plural == "1", animate == "1", offensive == "1", float(frequency))
        for text, lemma, plural, animate, offensive, frequency in rows
    }


def is_fixed_compound(modifier: str, head: str) -> bool:
    """True for *ice cream* and *hot dogs*, which are no cream and no dogs."""
    return f"{modifier} {lemma_of(head)}" in _compounds()


@cache
def _compounds() -> frozenset[str]:
    return frozenset(COMPOUNDS_FILE.read_text(encoding="utf-8").splitlines())


def looks_plural(word: str) -> bool:
    return bool(re.fullmatch(PLURAL, word)) and not re.fullmatch(SINGULAR_IN_S, word)


def noun(text: str) -> Noun:
    """The lexicon's entry, or a guess for a word or compound that it lacks."""
    if text in lexicon():
        return lexicon()[text]
    head = text.lower().split()[-1]
    plural = lexicon()[head].plural if head in lexicon() else looks_plural(head)
    return Noun(text, lemma_of(text), plural, animate=False, offensive=False, zipf=zipf(text))


def lemma_of(word: str) -> str:
    word = word.lower()
    return lexicon()[word].lemma if word in lexicon() else word.removesuffix("s" * looks_plural(word))


def clean_noun(text: str) -> str:
    """A noun as a user typed it: "The Dog" is "dog", and "DJ" stays."""
    text = re.sub(r"(?i)^the\s+", "", " ".join(text.split()))
    if len(text) > MAX_NOUN_LENGTH or not text.isprintable():
        raise StimgenError(
            f"{text[:30]!r} is no noun, which has {MAX_NOUN_LENGTH} printable characters at most."
        )
    return text.lower() if text.lower() in lexicon() else text


@dataclass(frozen=True)
class NounPool:
    """What `Nouns` comes to."""

    settings: Nouns
    excluded: frozenset[str]  # Lemmas.
    listed: tuple[Noun, ...]  # The user's own nouns, if any.

    @cached_property
    def nouns(self) -> tuple[Noun, ...]:
        """None at all if the slots are open."""
        if self.settings.words == "open":
            return ()
        return tuple(
            each
            for each in (lexicon().values() if self.settings.words is None else self.listed)
            if each.zipf >= self.settings.min_frequency
            and each.lemma not in self.excluded
            and (self.listed or self.settings.allow_offensive or not each.offensive)
        )

    def allows(self, word: str) -> bool:
        """For a word that an open slot let through."""
        parts = [noun(part) for part in re.split("['’-]", word) if part]
        offensive = any(part.offensive or is_offensive(part.text) for part in parts)
        return (
            (self.settings.allow_offensive or not offensive)
            and self.excluded.isdisjoint(part.lemma for part in parts)
            and zipf(word) >= self.settings.min_frequency
        )


def noun_pool(settings: Nouns) -> NounPool:
    listed = [] if settings.words is None or settings.words == "open" else _words(settings.words)
    excluded = frozenset(map(lemma_of, _words(settings.exclude or ())))
    pool = NounPool(settings, excluded, tuple(map(noun, dict.fromkeys(listed))))
    if settings != Nouns() and settings.words != "open" and not pool.nouns:
        raise StimgenError("No noun is left: the list is empty, or all of it is excluded or too rare.")
    return pool


def list_file(source: PathLike | Iterable[str] | None) -> Path | None:
    """The file that a list of words names, if it names one."""
    if not isinstance(source, str | os.PathLike) or source == "open":
        return None
    path = Path(source).expanduser()
    return path if os.path.isfile(path) or re.search(r"[/\\]|\.\w+$", str(source)) else None


def _words(source: PathLike | Iterable[str]) -> list[str]:
    """From a file, from words with commas between them, or from a list."""
    if path := list_file(source):
        words: Iterable[str] = read_words(path, column="noun")
    else:
        words = str(source).split(",") if isinstance(source, str | os.PathLike) else source
    return [cleaned for word in words if (cleaned := clean_noun(word))]
