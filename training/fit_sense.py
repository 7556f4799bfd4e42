"""Fit the weights of sense fit on the English Web Treebank's gold rolesets, and test them on its dev split.

Usage: python training/fit_sense.py VERB_SENSES.csv.gz    (needs PropBank)

The table has the columns split, lemma, roleset, nsubj and obj. Each row becomes "The N V-ed the N."
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from sense_choice import Case, accuracy, fit_choice, save_weights
from stimgen.english.nouns import lexicon
from stimgen.judge.sense_fit import EVIDENCE, LIKENESSES, SenseComparer, unglossed
from stimgen.lexicon.frames import misfit
from stimgen.lexicon.propbank import load_propbank
from stimgen.lexicon.sense import Sense
from stimgen.models.embedding import load_embedder
from stimgen.models.protocol import WordInText
from stimgen.progress import track

MOST_OF_A_SENSE = 8


def usable_rows(table_file: str) -> list[tuple[list[Sense], pd.DataFrame]]:
    """The verbs that the training split has in several transitive senses."""
    table = pd.read_csv(table_file, keep_default_na=False)
    table = table[table["obj"].isin(lexicon())].drop_duplicates(["split", "roleset", "obj"])
    propbank, found = load_propbank(), []
    for verb, rows in table.groupby(["split", "roleset"]).head(MOST_OF_A_SENSE).groupby("lemma"):
        senses = [
            each for each in propbank.senses(verb) if not each.particle and not misfit(each, "transitive", {})
        ]
        rows = rows[rows["roleset"].isin([sense.id for sense in senses])]
        if rows[rows["split"] == "train"]["roleset"].nunique() >= 2:
            found.append((senses, rows))
    return found


def cases(comparer: SenseComparer, senses: list[Sense], rows: pd.DataFrame) -> list[Case]:
    past, ids = senses[0].forms()["past"], [sense.id for sense in senses]
    subjects = [f"The {subject} " if subject in lexicon() else "They " for subject in rows["nsubj"]]
    places = [
        WordInText(f"{subject}{past} the {object}.", len(subject))
        for subject, object in zip(subjects, rows["obj"], strict=True)
    ]
    # Users ask for rare senses far more often than texts use them, so common ones count for less.
    weights = rows.groupby(["split", "roleset"])["obj"].transform("size") ** -0.5
    golds = [ids.index(roleset) for roleset in rows["roleset"]]
    return list(map(Case, rows["split"], comparer.evidence(senses, places), golds, weights))


def against_no_gloss(some: list[Case]) -> tuple[np.ndarray, ...]:
    """Each sense against the last, which has no gloss. Right and wrong senses weigh the same."""
    rows = [
        (
            (row - case.evidence[-1])[: len(LIKENESSES)],
            at == case.gold,
            case.weight / (1 if at == case.gold else len(case.evidence) - 2),
        )
        for case in some
        for at, row in enumerate(case.evidence[:-1])
    ]
    return tuple(map(np.array, zip(*rows, strict=True)))


def main(table_file: str) -> None:
    comparer, full, bare = SenseComparer(load_embedder()), [], []
    for senses, rows in track(usable_rows(table_file), "Judging", "verb"):
        full += cases(comparer, senses, rows)
        glosses = [replace(sense, roles={}, examples=(), example_count=0) for sense in senses]
        bare += cases(comparer, [*glosses, unglossed(senses[0])], rows)

    def part(some: list[Case], split: str) -> list[Case]:
        return [case for case in some if case.split == split]

    weights = fit_choice(part(full, "train"))
    alone = LogisticRegression(C=10).fit(*against_no_gloss(part(bare, "train")))
    for split in ("train", "dev"):
        differences, labels, _ = against_no_gloss(part(bare, split))
        glosses_only = [case._replace(evidence=case.evidence[:-1]) for case in part(bare, split)]
        print(
            f"{split}: {len(glosses_only)} sentences, {accuracy(part(full, split), weights):.1%} right; "
            f"from glosses alone {accuracy(glosses_only, weights):.1%}; "
            f"always the first sense {np.mean([case.gold == 0 for case in glosses_only]):.1%}; "
            f"with no rivals, AUC {roc_auc_score(labels, alone.decision_function(differences)):.2f}"
        )
    save_weights("rivals", EVIDENCE, weights)
    save_weights("alone", [*LIKENESSES, "intercept"], np.append(alone.coef_, alone.intercept_))


if __name__ == "__main__":
    main(sys.argv[1])
