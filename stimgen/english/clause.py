"""The verb, subject and object of a simple clause, told by position."""

from itertools import groupby, takewhile
from typing import NamedTuple

from stimgen.english.inflection import all_forms
from stimgen.english.nouns import lexicon
from stimgen.english.words import AUXILIARIES, BE, DETERMINERS, FUNCTION_WORDS, PRONOUNS, WORD, words_of

_ADVERBIALS = frozenset("yesterday today tonight tomorrow last again twice once".split())


class Arguments(NamedTuple):
    """Head words. A passive is read as its active."""

    subject: str
    object: str


def find_verb(sentence: str, verb: str, forms: frozenset[str] = frozenset()) -> int | None:
    """Where the verb starts, in one of its usual forms or of `forms`."""
    matches = list(WORD.finditer(sentence))
    words = [match[0].lower() for match in matches]
    places = [at for at, word in enumerate(words) if word in all_forms(verb) or word in forms]
    # In "the new cook cooked", the bare form is the noun.
    places.sort(key=lambda at: (not at or words[at - 1] in DETERMINERS, words[at] == verb))
    return matches[places[0]].start() if places else None


def guess_verb(sentence: str) -> int:
    """Where the main verb probably starts, if nothing says which verb it is."""
    runs = [
        list(run)
        for is_content, run in groupby(
            WORD.finditer(sentence), lambda word: word[0].lower() not in FUNCTION_WORDS
        )
        if is_content
    ]
    if not runs:
        return 0
    if PRONOUNS.intersection(words_of(sentence[: runs[0][0].start()])):
        return runs[0][0].start()
    return (runs[1][0] if len(runs[0]) == 1 and runs[1:] else runs[0][-1]).start()


def arguments(sentence: str, verb: str, particle: str = "") -> Arguments | None:
    """The words around the verb in a simple clause, or None if the verb is not there."""
    start = find_verb(sentence, verb)
    if start is None:
        return None
    words, at = words_of(sentence), len(words_of(sentence[:start]))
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
