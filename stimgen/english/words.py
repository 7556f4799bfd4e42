"""The words of a sentence, as far as they can be told without a parser."""

import re
from collections.abc import Sequence
from functools import cache

from stimgen.english.inflection import PARTICLES

DETERMINERS = frozenset(
    "a an the this that these those my your his her its our their some any each every no".split()
)
PREPOSITIONS = PARTICLES | set(
    "above against among as at before below beneath beside between beyond during from inside like near of "
    "onto outside past toward towards under until via within without".split()
)
BE = frozenset("am is are was were be been being".split())
AUXILIARIES = BE | set("has have had do does did will would could should shall might must not".split())
PRONOUNS = frozenset("i you he she it we they me him us them who whom which what there here".split())
CONJUNCTIONS = frozenset("and or but because so if when while where why how than then".split())
_ALSO_NOUNS = {"will", "back", "past"}
FUNCTION_WORDS = (DETERMINERS | PREPOSITIONS | AUXILIARIES | PRONOUNS | CONJUNCTIONS) - _ALSO_NOUNS

WORD = re.compile(r"\w+(?:['’-]\w+)*")

_CURLY_QUOTES = str.maketrans("‘’“”", "''\"\"")
_ENDINGS = "s es ed er ers or ors ing ings ion ions ation ations ment ments al als".split()


def straight(text: str) -> str:
    """With a keyboard's quotes for a word processor's, which surprise a model."""
    return text.translate(_CURLY_QUOTES)


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower())


def window(words: Sequence[str], at: int) -> tuple[str, int]:
    """The stretch of a sentence that says most about one word's sense, and where that word starts in it."""
    before = "".join(f"{word} " for word in words[max(0, at - 6) : at])
    return before + " ".join(words[at : at + 9]), len(before)


def zipf(word: str) -> float:
    """The logarithm, to base ten, of a word's count in a billion words."""
    from wordfreq import zipf_frequency

    return float(zipf_frequency(word, "en"))


def share_stem(first: str, second: str) -> bool:
    """True for *shape* and *shaped*, or *writer* and *write*; false for *car* and *carry*."""
    return not _stems(first).isdisjoint(_stems(second))


@cache
def _stems(word: str) -> frozenset[str]:
    stems = {word}
    for ending in _ENDINGS:
        stem = word.removesuffix(ending)
        if stem == word or len(stem) < 3:
            continue
        stems.add(stem)
        stems.add(re.sub(r"(.)\1$", r"\1", stem))  # Runner, run.
        stems.add(re.sub("i$", "y", stem))  # Carrier, carry.
        if ending[0] in "aeio":
            stems.add(stem + "e")  # Writer, write.
    return frozenset(stems)
