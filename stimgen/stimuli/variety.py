"""Choosing each sense's sentences, so that they differ from each other and from the other senses'."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

EVEN_ODDS_TYPICALITY = 80  # Where half of the sentences were rated 70 or more by a model-labelled panel.
NEAR_COPY = 0.9  # Cosine of two sentences' embeddings.


@dataclass(frozen=True, eq=False)
class Candidate:
    sentence: str
    slots: dict[str, str]
    lemmas: frozenset[str]  # Of the nouns that the search chose, and not the user.
    head_start: float  # In merit, for what is known of it besides its scores.
    vector: np.ndarray
    naturalness: float
    typicality: float
    sense_fit: float

    @property
    def merit(self) -> float:
        """Roughly the logarithm of the chance that it is both typical and in its sense."""
        typical = 1 / (1 + math.exp((EVEN_ODDS_TYPICALITY - self.typicality) / 8))
        fit = 1.0 if math.isnan(self.sense_fit) else max(self.sense_fit, 1e-4)
        return math.log(typical) + math.log(fit) + self.head_start


class Pick(NamedTuple):
    candidate: Candidate
    flags: list[str]


def choose_sets(pools: Sequence[Sequence[Candidate]], n: int, spare: int) -> list[list[Pick]]:
    """For each sense of one verb, `n` sentences, best first, and then the spares.

    The senses choose together, best sentence first, so one that two senses want goes to the one it suits.
    """
    sets: list[list[Pick]] = [[] for _ in pools]
    everything = sorted(
        ((each, at) for at, pool in enumerate(pools) for each in pool), key=lambda pair: -pair[0].merit
    )

    def clashes(candidate: Candidate, at: int) -> list[str]:
        taken = [(pick.candidate, place) for place, picks in enumerate(sets) for pick in picks]
        shares = any(place == at and other.lemmas & candidate.lemmas for other, place in taken)
        copies = any(_near_copies(candidate, other) for other, _ in taken)
        return ["shared-noun"] * shares + ["near-copy"] * copies

    for size, marks in ((n, []), (n + spare, ["spare"])):
        for tolerated in (0, 1, 2):  # Only a sense that would fall short takes a sentence that clashes.
            for candidate, at in everything:
                repeated = any(pick.candidate.sentence == candidate.sentence for pick in sets[at])
                if (
                    len(sets[at]) < size
                    and not repeated
                    and len(flags := clashes(candidate, at)) <= tolerated
                ):
                    sets[at].append(Pick(candidate, marks + flags))
    return sets


def _near_copies(first: Candidate, second: Candidate) -> bool:
    same_nouns = bool(first.lemmas) and first.lemmas == second.lemmas
    return same_nouns or float(first.vector @ second.vector) > NEAR_COPY
