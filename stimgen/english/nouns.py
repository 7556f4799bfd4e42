"""The lexicon of common nouns, which `scripts/build_nouns.py` builds, and guesses for nouns that it lacks."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from stimgen.english.words import zipf

LEXICON_FILE = Path(__file__).with_name("nouns.tsv")
COMPOUNDS_FILE = LEXICON_FILE.with_name("compounds.txt")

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
    """True for *ice cream* and *hot potatoes*, which are no cream and no potatoes."""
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
    if word in lexicon():
        return lexicon()[word].lemma
    return word.removesuffix("s") if looks_plural(word) else word
