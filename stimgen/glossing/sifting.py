"""Dropping glosses that are circular, intransitive or unlikely, and merging those that say the same."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from stimgen.english.inflection import all_forms
from stimgen.english.words import PREPOSITIONS
from stimgen.lexicon.sense import Sense
from stimgen.models.protocol import Embedder, WordInText

_NO_OBJECT = frozenset("be become seem appear happen occur exist arrive".split())
_WORD_IN_VERB_POSITION = re.compile(r"(?=(?:^|, |\b(?:to|or|and|by|be) )([\w-]+))")


class Gloss(NamedTuple):
    text: str
    example: str  # The phrase that it defines, which begins with the verb.


def sift_glosses(verb: Sense, candidates: Sequence[Gloss], embedder: Embedder, most: int) -> list[Gloss]:
    """The gloss likeliest to be a real sense, and then each that has even odds of being real and new."""
    sound = [gloss for gloss in candidates if not flaw_of(verb, gloss.text)]
    if not sound:
        return []
    definitions = _embed([gloss.text for gloss in sound], embedder)
    examples = _embed([gloss.example for gloss in sound], embedder)
    real = _chance_of_being_real(definitions, examples)
    same = _chance_of_same_sense(definitions, examples)
    kept = [int(real.argmax())]
    while len(kept) < most:
        real_and_new = real * (1 - same[kept].max(axis=0))
        kept_texts = {sound[index].text for index in kept}
        real_and_new[[gloss.text in kept_texts for gloss in sound]] = 0
        if real_and_new.max() < 0.5:
            break
        kept.append(int(real_and_new.argmax()))
    return [sound[index] for index in kept]


def flaw_of(verb: Sense, gloss: str) -> str:
    """Either "circular", "intransitive" or nothing. The noun in *fasten with a button* is not circular."""
    if not all_forms(verb.verb).isdisjoint(_WORD_IN_VERB_POSITION.findall(gloss)):
        return "circular"
    first, *rest = gloss.split()
    return "intransitive" if first in _NO_OBJECT and PREPOSITIONS.isdisjoint(rest) else ""


class _Vectors(NamedTuple):
    """The embedder's views of some verb phrases, with a row for each phrase."""

    verb_in_middle_layer: np.ndarray
    verb_in_last_layer: np.ndarray
    whole: np.ndarray


def _embed(phrases: list[str], embedder: Embedder) -> _Vectors:
    vectors = embedder.embed([WordInText(f"to {phrase}", len("to ")) for phrase in phrases])
    return _Vectors(*vectors.swapaxes(0, 1))


# The weights of both logistic models were fitted on model-labelled glosses (docs/quality.md).


def _chance_of_being_real(definitions: _Vectors, examples: _Vectors) -> np.ndarray:
    like_its_example = (definitions.verb_in_middle_layer * examples.verb_in_middle_layer).sum(axis=1)
    like_the_other_glosses = _cosines(definitions.whole).mean(axis=1)
    return expit(4.4 * like_its_example + 6.65 * like_the_other_glosses - 3.75)


def _chance_of_same_sense(definitions: _Vectors, examples: _Vectors) -> np.ndarray:
    """For each pair of glosses."""
    return expit(
        3.2 * _cosines(definitions.verb_in_last_layer)
        + 4.8 * _cosines(definitions.whole)
        + 8.4 * _cosines(examples.verb_in_middle_layer)
        - 11.2
    )


def _cosines(unit_vectors: np.ndarray) -> np.ndarray:
    """Between each pair, in double precision."""
    return (unit_vectors @ unit_vectors.T).astype(float)
