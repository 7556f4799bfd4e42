"""How good a judge is: on one example of each test sense, with the negatives of the paper's appendices."""

import logging
import random
from typing import TYPE_CHECKING

import pandas as pd
from sklearn.metrics import f1_score

from stimgen.examples.data.prepare import Dataset
from stimgen.examples.evaluation.negatives import SAME_WORD, TRUE, CaseMaker

if TYPE_CHECKING:
    from stimgen.examples.evaluation.judges import Judge

log = logging.getLogger(__name__)

JUDGED_SENSES = 2_000


def judge_accuracy(what: str, judge: "Judge", dataset: Dataset, seed: int) -> dict[str, float]:
    known = [*dataset.train, *dataset.validation, *dataset.test]
    maker, randomness = CaseMaker(what, known), random.Random(seed)
    examples = [randomness.choice(own) for own in dataset.test_senses()][:JUDGED_SENSES]
    pairs = [(example, case) for example in examples for case in maker.cases(example, dataset.test, seed)]
    accepted = pd.Series(judge.verdicts([case for _, case in pairs], maker.claims_of))
    kinds, senses = pd.Series([case.kind for _, case in pairs]), {each.sense for each in known}
    same_pos = pd.Series([(example.lemma, example.pos, case.claim) in senses for example, case in pairs])
    recall = accepted[kinds == TRUE].mean()
    accuracy = {"macro_f1": f1_score(kinds == TRUE, accepted, average="macro"), "true_accepted": recall}
    for name, rivals in {
        "same_word": kinds == SAME_WORD,
        "same_word_and_pos": (kinds == SAME_WORD) & same_pos,
    }.items():
        if rivals.any():
            accuracy[f"{name}_balanced_accuracy"] = (recall + 1 - accepted[rivals].mean()) / 2
    report = {"senses": len(examples)} | {name: round(float(value), 3) for name, value in accuracy.items()}
    log.info("The %s: %s.", what, ", ".join(f"{name} {value}" for name, value in report.items()))
    return report
