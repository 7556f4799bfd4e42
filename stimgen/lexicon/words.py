"""The words of a sentence, as far as they can be told without a parser."""

import re
from functools import cache
from typing import NamedTuple

from stimgen.lexicon.inflection import PARTICLES, all_forms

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
FUNCTION_WORDS = (DETERMINERS | PREPOSITIONS | AUXILIARIES | PRONOUNS | CONJUNCTIONS) - {
    "will",
    "back",
    "past",
}

_ENDINGS = "s es ed er ers or ors ing ings ion ions ation ations ment ments al als".split()


class Arguments(NamedTuple):
    """Head words. A passive is read as its active."""

    subject: str
    object: str


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+(?:['’-]\w+)*", text.lower())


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
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) >= 3:
            undoubled = re.sub(r"(.)\1$", r"\1", stem)
            stems |= {stem, undoubled, re.sub("i$", "y", stem), stem + "e" * (ending[0] in "aeio")}
    return frozenset(stems)


def arguments(
    sentence: str, verb: str, particle: str = "", forms: frozenset[str] = frozenset()
) -> Arguments | None:
    """The words around the verb in a simple clause, or None if the verb is not there."""
    words = words_of(sentence)
    places = [at for at, word in enumerate(words) if word in all_forms(verb) or word in forms]
    if not places:
        return None
    at = next((at for at in places if at and words[at - 1] not in DETERMINERS), places[0])
    before = [word for word in words[:at] if word not in AUXILIARIES and not word.endswith("ly")] or words[
        :at
    ]
    subject = before[-1] if before else ""
    after = [word for word in words[at + 1 :] if word not in particle.split()]
    if BE & set(words[max(0, at - 2) : at]) and not words[at].endswith("ing"):
        return Arguments(_head(after[after.index("by") + 1 :]) if "by" in after else "", subject)
    return Arguments(subject, "" if after[:2] == ["that", "the"] else _head(after))


def _head(words: list[str]) -> str:
    """The last word of the noun phrases that `words` begins with: of two objects, the direct one."""
    head = ""
    for word in words:
        if word in FUNCTION_WORDS and word not in DETERMINERS:
            break
        head = head if word in DETERMINERS else word
    return head
