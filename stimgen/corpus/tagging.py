"""The sense of a verb in a corpus: sense fit's evidence for its context and its edit, and its syntax.

`training/fit_tagger.py` fits the weights and counts the senses.
"""

import csv
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from stimgen.judge.sense_fit import EVIDENCE, LIKENESSES, WEIGHTS_FILE, SenseComparer, fitted_weights
from stimgen.lexicon.sense import Sense
from stimgen.models.protocol import WordInText

COUNTS_FILE = WEIGHTS_FILE.with_name("sense_counts.tsv")
TAGGER_EVIDENCE = (
    *EVIDENCE,
    *(f"edited_{name}" for name in LIKENESSES),
    "count",
    "count_in_frame",
    "particle",
    "has_particle",
    "frame",
)

# For a verb and a sense: how often it was seen in each frame.
Counts = dict[tuple[str, str], Counter[str]]


class Occurrence(NamedTuple):
    context: WordInText
    edited: WordInText | None  # Only a use with an object has one.
    frame: str
    particle: str


def sense_probabilities(
    comparer: SenseComparer, senses: Sequence[Sense], uses: Sequence[Occurrence]
) -> np.ndarray:
    """A row for each use, and a column for each sense."""
    if len(senses) == 1:
        return np.ones((len(uses), 1))
    evidence = [
        likenesses(comparer, senses, uses),
        np.array([syntax(senses, use, shipped_counts()) for use in uses]),
    ]
    return softmax(np.concatenate(evidence, axis=2) @ fitted_weights("tagger", TAGGER_EVIDENCE), axis=1)


def likenesses(comparer: SenseComparer, senses: Sequence[Sense], uses: Sequence[Occurrence]) -> np.ndarray:
    places = [*(use.context for use in uses), *(use.edited or use.context for use in uses)]
    contexts, edits = np.split(comparer.evidence(senses, places), 2)
    return np.concatenate([contexts, edits[:, :, : len(LIKENESSES)]], axis=2)


def syntax(senses: Sequence[Sense], use: Occurrence, counts: Counts) -> np.ndarray:
    parts = use.frame.split()
    frame = (
        "transitive"
        if {"obj", "passive"} & {*parts}
        else "that-clause"
        if "ccomp" in parts
        else "intransitive"
    )
    return np.array(
        [
            (
                np.log(seen.total() + 1),
                np.log(seen[use.frame] + 0.5),
                sense.particle == use.particle,
                bool(sense.particle),
                frame in (sense.frames or [each.frame for each in sense.uses] or [frame]),
            )
            for sense in senses
            for seen in [counts.get((sense.verb, sense.id), Counter[str]())]
        ]
    )


@cache
def shipped_counts() -> Counts:
    counts: Counts = defaultdict(Counter)
    with COUNTS_FILE.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            counts[row["verb"], row["sense"]][row["frame"]] = int(row["count"])
    return dict(counts)
