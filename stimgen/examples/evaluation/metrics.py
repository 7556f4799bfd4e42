"""The measures of quality and variety in He and Yiu's table 3. Sentences are lists of tokens."""

import warnings
from collections.abc import Sequence

import numpy as np
from nltk import ngrams
from nltk.translate.bleu_score import SmoothingFunction, corpus_bleu, sentence_bleu
from scipy.stats import spearmanr

SELF_BLEU_SENTENCES = 1_000

Sentence = list[str]


def bleu(sentences: Sequence[Sentence], references: Sequence[Sequence[Sentence]], order: int) -> float:
    with warnings.catch_warnings(action="ignore"):  # Of an order with no match, which rightly gives 0.
        return float(corpus_bleu(references, sentences, [1 / order] * order))


def self_bleu(sentences: Sequence[Sentence], order: int) -> float:
    """Each sentence against the others. It rises with their number, so compare equal numbers."""
    first = [each for each in sentences if each][:SELF_BLEU_SENTENCES]
    if len(first) < 2:
        return np.nan
    weights, smoothing = [1 / order] * order, SmoothingFunction().method1
    scores = [
        sentence_bleu(first[:at] + first[at + 1 :], each, weights, smoothing) for at, each in enumerate(first)
    ]
    return float(np.mean(scores))


def distinct(sentences: Sequence[Sentence], order: int) -> float:
    grams = [gram for each in sentences for gram in ngrams(each, order)]
    return len(set(grams)) / len(grams) if grams else np.nan


def spearman(requested: Sequence[int], real: Sequence[int]) -> float:
    if len(set(requested)) < 2 or len(set(real)) < 2:
        return np.nan
    return float(spearmanr(requested, real).statistic)
