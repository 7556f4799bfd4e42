"""The subject and object of a simple clause, told by position."""

from itertools import takewhile
from typing import NamedTuple

from stimgen.lexicon.inflection import all_forms
from stimgen.lexicon.nouns import lexicon
from stimgen.lexicon.words import AUXILIARIES, BE, DETERMINERS, FUNCTION_WORDS, words_of

_ADVERBIALS = frozenset("yesterday today tonight tomorrow last again twice once".split())


class Arguments(NamedTuple):
    """Head words. A passive is read as its active."""

    subject: str
    object: str


def arguments(
    sentence: str, verb: str, particle: str = "", forms: frozenset[str] = frozenset()
) -> Arguments | None:
    """The words around the verb in a simple clause, or None if the verb is not there."""
    words = words_of(sentence)
    places = [at for at, word in enumerate(words) if word in all_forms(verb) or word in forms]
    if not places:
        return None
    # In "the new cook cooked", the bare form is the noun.
    at = min(places, key=lambda at: (not at or words[at - 1] in DETERMINERS, words[at] == verb))
    before = [word for word in words[:at] if word not in AUXILIARIES and not word.endswith("ly")] or words[
        :at
    ]
    subject = before[-1] if before else ""
    after = [word for word in words[at + 1 :] if word not in particle.split()]
    if BE & set(words[max(0, at - 2) : at]) and not words[at].endswith("ing"):
        return Arguments(_head(after[after.index("by") + 1 :]) if "by" in after else "", subject)
    return Arguments(subject, "" if after[:2] == ["that", "the"] else _head(after))


def _head(words: list[str]) -> str:
    """The last noun of the noun phrases that `words` begins with: of two objects, the direct one."""
    phrases = takewhile(lambda word: word in DETERMINERS or word not in FUNCTION_WORDS | _ADVERBIALS, words)
    content = [word for word in phrases if word not in DETERMINERS]
    return next(reversed([word for word in content if word in lexicon()] or content), "")
