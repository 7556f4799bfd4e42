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

# Logistic weights of cosines, with the intercept last, fitted on model-labelled glosses (docs/quality.md).
REAL = (4.4, 6.65, -3.75)  # The gloss's verb with the phrase's; the gloss with all of the verb's.
SAME = (3.2, 4.8, 8.4, -11.2)  # Two glosses' verbs; the whole glosses; the verb in their two phrases.
_NO_OBJECT = frozenset("be become seem appear happen occur exist arrive".split())


class Entry(NamedTuple):
    gloss: str
    example: str  # The phrase that it defines, which begins with the verb.


def sifted(verb: Sense, listed: Sequence[Entry], embedder: Embedder, most: int) -> list[Entry]:
    """The likeliest to be real, and then each that has even odds of being both real and new."""
    if not (sound := [entry for entry in listed if not fault(verb, entry.gloss)]):
        return []
    glosses, phrases = (
        embedder.embed([WordInText(f"to {text}", len("to ")) for text in texts]).swapaxes(0, 1)
        for texts in zip(*sound, strict=True)
    )
    heads, wholes, uses = (view @ view.T for view in (glosses[1], glosses[2], phrases[0]))
    real = _chance(REAL, (glosses[0] * phrases[0]).sum(axis=1), wholes.mean(axis=1))
    same = _chance(SAME, heads, wholes, uses)
    kept = [int(real.argmax())]
    while len(kept) < most:
        chances = real * (1 - same[kept].max(axis=0))
        chances[[any(entry.gloss == sound[at].gloss for at in kept) for entry in sound]] = 0
        if chances.max() < 0.5:
            break
        kept.append(int(chances.argmax()))
    return [sound[at] for at in kept]


def fault(verb: Sense, gloss: str) -> str:
    """*Fasten with a button* is not circular: the noun is another word than the verb."""
    as_verbs = re.findall(r"(?=(?:^|, |\b(?:to|or|and|by|be) )([\w-]+))", gloss)
    if not all_forms(verb.verb).isdisjoint(as_verbs):
        return "circular"
    words = gloss.split()
    return "intransitive" if words[0] in _NO_OBJECT and PREPOSITIONS.isdisjoint(words[1:]) else ""


def _chance(weights: Sequence[float], *cosines: np.ndarray) -> np.ndarray:
    return expit(np.tensordot(weights[:-1], cosines, axes=1) + weights[-1])
