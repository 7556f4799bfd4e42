"""How good a judge is: on one example of each test sense, with the negatives of the paper's appendices."""

import logging
import random
from typing import TYPE_CHECKING

import pandas as pd
from sklearn.metrics import f1_score

from stimgen.examples.data.dataset import Dataset
from stimgen.examples.evaluation.negatives import SAME_WORD, TRUE, CaseMaker

if TYPE_CHECKING:
    from stimgen.examples.evaluation.judges import ClaimJudge

log = logging.getLogger(__name__)

JUDGED_SENSES = 2_000


def judge_accuracy(what: str, judge: "ClaimJudge", dataset: Dataset, seed: int) -> dict[str, float]:
    maker = CaseMaker(what, dataset.all_examples())
    randomness = random.Random(seed)
    examples = [randomness.choice(of_sense) for of_sense in dataset.test_senses()][:JUDGED_SENSES]
    pairs = [(example, case) for example in examples for case in maker.cases(example, dataset.test, seed)]
    accepted = pd.Series(judge.verdicts([case for _, case in pairs], maker.claims_of))
    kinds = pd.Series([case.kind for _, case in pairs])
    senses = {each.sense for each in dataset.all_examples()}
    same_pos = pd.Series([(example.lemma, example.pos, case.claim) in senses for example, case in pairs])
    recall = accepted[kinds == TRUE].mean()
    accuracy = {"macro_f1": f1_score(kinds == TRUE, accepted, average="macro"), "true_accepted": recall}
    hard_negatives = {"same_word": kinds == SAME_WORD, "same_word_and_pos": (kinds == SAME_WORD) & same_pos}
    for name, selected in hard_negatives.items():
        if selected.any():
            accuracy[f"{name}_balanced_accuracy"] = (recall + 1 - accepted[selected].mean()) / 2
    report = {"senses": len(examples)} | {name: round(float(value), 3) for name, value in accuracy.items()}
    log.info("The %s: %s.", what, ", ".join(f"{name} {value}" for name, value in report.items()))
    return report
