"""Fitting a softmax over a verb's senses, for the scripts that do so."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from stimgen.judge.sense_fit import WEIGHTS_FILE
from stimgen.resources import write_json

PENALTY = 3.0


class Case(NamedTuple):
    split: str
    evidence: np.ndarray  # A row for each sense.
    gold: int
    weight: float = 1.0


def fit_choice(cases: list[Case]) -> np.ndarray:
    """No weight is negative: each kind of evidence speaks for a sense."""
    scale = np.concatenate([case.evidence - case.evidence.mean(axis=0) for case in cases]).std(axis=0) + 1e-9

    def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        loss, slope = PENALTY * weights @ weights, 2 * PENALTY * weights
        for case in cases:
            scores = (rows := case.evidence / scale) @ weights
            loss += case.weight * (logsumexp(scores) - scores[case.gold])
            slope += case.weight * (softmax(scores) @ rows - rows[case.gold])
        return loss, slope

    return minimize(loss_and_slope, np.zeros(len(scale)), jac=True, bounds=[(0, None)] * len(scale)).x / scale


def accuracy(cases: list[Case], weights: np.ndarray) -> float:
    return float(np.mean([np.argmax(case.evidence @ weights) == case.gold for case in cases]))


def save_weights(name: str, evidence: Sequence[str], weights: np.ndarray) -> None:
    fitted = json.loads(WEIGHTS_FILE.read_bytes())
    write_json(WEIGHTS_FILE, fitted | {name: dict(zip(evidence, weights.round(4).tolist(), strict=True))})
