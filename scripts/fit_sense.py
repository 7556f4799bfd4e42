"""Fit the weights of sense fit on the English Web Treebank's gold rolesets, and test them on its dev split.

Usage: python scripts/fit_sense.py VERB_SENSES.csv.gz [--model M] [--verbs 40]    (needs PropBank)

The table has the columns split, lemma, roleset, nsubj and obj. Each row becomes "The N V-ed the N."
"""

import argparse
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from stimgen.defaults import DEFAULT_MODEL
from stimgen.lexicon.fit import misfit
from stimgen.lexicon.nouns import lexicon
from stimgen.lexicon.propbank import load_propbank
from stimgen.lexicon.sense import Sense
from stimgen.lm.embedding import load_embedder
from stimgen.lm.loading import load_model
from stimgen.lm.store import find_model
from stimgen.progress import track
from stimgen.rank.sense_fit import EVIDENCE, WEIGHTS_FILE, SenseJudge, unglossed
from stimgen.resources import write_json

MOST_SENSES = 6
PENALTY = 2.0


class Case(NamedTuple):
    split: str
    evidence: np.ndarray  # A row for each sense, and a last one for the verb with no gloss.
    gold: int
    weight: float


def usable_rows(table_file: str, verbs: int) -> list[tuple[list[Sense], pd.DataFrame]]:
    """The verbs with the most uses outside their commonest sense."""
    table = pd.read_csv(table_file, keep_default_na=False)
    table = table[table["obj"].isin(lexicon())].drop_duplicates(["split", "roleset", "obj"])
    propbank, found = load_propbank(), []
    for verb, rows in table.groupby("lemma"):
        senses = [
            each for each in propbank.senses(verb) if not each.particle and not misfit(each, "transitive", {})
        ]
        rows = rows[rows["roleset"].isin([sense.id for sense in senses])]
        counts = rows[rows["split"] == "train"]["roleset"].value_counts()
        if 2 <= len(senses) <= MOST_SENSES and len(counts) >= 2:
            found.append((counts.iloc[1:].sum(), senses, rows))
    return [(senses, rows) for _, senses, rows in sorted(found, key=lambda each: -each[0])[:verbs]]


def cases(judge: SenseJudge, senses: list[Sense], rows: pd.DataFrame) -> list[Case]:
    past, ids = senses[0].forms()["past"], [sense.id for sense in senses]
    subjects = [f"The {subject}" if subject in lexicon() else "They" for subject in rows["nsubj"]]
    sentences = [
        f"{subject} {past} the {object}." for subject, object in zip(subjects, rows["obj"], strict=True)
    ]
    evidence = judge.evidence([*senses, unglossed(senses[0])], sentences)
    judge.forget()
    # Users ask for rare senses far more often than texts use them, so common ones count for less.
    weights = rows.groupby(["split", "roleset"])["obj"].transform("size") ** -0.5
    return list(map(Case, rows["split"], evidence, map(ids.index, rows["roleset"]), weights))


def fit_rivals(train: list[Case]) -> np.ndarray:
    scale = (
        np.concatenate([case.evidence[:-1] - case.evidence[:-1].mean(axis=0) for case in train]).std(axis=0)
        + 1e-9
    )

    def loss(weights: np.ndarray) -> float:
        scores = [case.evidence[:-1] @ (weights / scale) for case in train]
        losses = [
            case.weight * (logsumexp(row) - row[case.gold]) for case, row in zip(train, scores, strict=True)
        ]
        return sum(losses) + PENALTY * weights @ weights

    return minimize(loss, np.zeros(len(EVIDENCE)), bounds=[(0, None)] * len(EVIDENCE)).x / scale


def against_no_gloss(some: list[Case]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sense alone, without what a user's own gloss lacks. Right and wrong senses weigh the same."""
    known = np.array([name not in ("first", "example_count") for name in EVIDENCE])
    rows = [
        (
            (row - case.evidence[-1]) * known,
            at == case.gold,
            case.weight / (1 if at == case.gold else len(case.evidence) - 2),
        )
        for case in some
        for at, row in enumerate(case.evidence[:-1])
    ]
    return tuple(map(np.array, zip(*rows, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--verbs", type=int, default=40)
    parser.add_argument(
        "--glosses-only", action="store_true", help="hide roles and examples, and save nothing"
    )
    options = parser.parse_args()
    model = load_model(find_model(options.model))
    judge, found = SenseJudge(model, load_embedder()), []
    for senses, rows in track(usable_rows(options.table, options.verbs), "Judging", "verb"):
        if options.glosses_only:
            senses = [replace(sense, uses=(), example_count=0) for sense in senses]
        with model.request([judge.stem]):
            found += cases(judge, senses, rows)
    train, dev = ([case for case in found if case.split == split] for split in ("train", "dev"))

    weights = fit_rivals(train)
    alone = LogisticRegression(C=3).fit(*against_no_gloss(train))
    for name, some in (("train", train), ("dev", dev)):
        right = np.mean([np.argmax(case.evidence[:-1] @ weights) == case.gold for case in some])
        differences, labels, _ = against_no_gloss(some)
        print(
            f"{name}: {len(some)} sentences, {right:.1%} right; always the first sense, "
            f"{np.mean([case.gold == 0 for case in some]):.1%}; "
            f"with no rivals, AUC {roc_auc_score(labels, alone.decision_function(differences)):.2f}"
        )
    fitted = {
        "model": options.model,
        "rivals": dict(zip(EVIDENCE, weights.round(4).tolist(), strict=True)),
        "alone": dict(
            zip(
                [*EVIDENCE, "intercept"],
                np.append(alone.coef_, alone.intercept_).round(4).tolist(),
                strict=True,
            )
        ),
    }
    print(fitted)
    if not options.glosses_only:
        write_json(WEIGHTS_FILE, fitted)


if __name__ == "__main__":
    main()
