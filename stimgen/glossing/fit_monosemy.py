"""`fit_monosemy`: fitting the classifier for a language model, as in section 3.4.1 of Cao et al."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stimgen.defaults import DEFAULT_MODEL
from stimgen.errors import check_range
from stimgen.glossing.classifier import CLASSIFIER_FORMAT
from stimgen.glossing.reference import bare_verbs, drawn_verbs
from stimgen.glossing.verb_signals import (
    WORD_SIGNALS,
    VerbReader,
    question_signals,
    questions_in,
    signal_names,
)
from stimgen.lexicon.propbank import load_propbank
from stimgen.models.embedding import load_embedder
from stimgen.models.loading import check_hardware, load_model
from stimgen.models.prompt import Prompt, load_prompt
from stimgen.models.store import ModelFile, find_model
from stimgen.progress import track
from stimgen.resources import PathLike, digest, write_json
from stimgen.tables.checkpoint import Checkpoint
from stimgen.tables.writing import check_output

GRID = {"svc__kernel": ["linear", "rbf"], "svc__C": [0.01, 0.1, 1, 2, 5, 10]}  # Footnote 19.
FOLDS = 5
VERBS_AT_ONCE = 10


def fit_monosemy(
    *,
    output: PathLike,
    count: int = 400,
    questions: PathLike = "monosemy",
    seed: int = 0,
    model: PathLike = DEFAULT_MODEL,
    threads: int | None = None,
    gpu_layers: int | None = None,
) -> pd.DataFrame:
    """Fit on `count` PropBank verbs, half of them monosemous, and save the result as JSON.

    Returns the nested cross-validated accuracy with all signals, which is what is saved, and with fewer.
    """
    check_range("count", count, 4 * FOLDS, 2_000, whole=True)
    check_hardware(threads, gpu_layers)
    asked = questions_in(load_prompt(questions, ["verb"]))
    check_output(target := Path(output).expanduser(), [asked[0].path], suffixes=(".json",))
    counts = balanced_verbs(count, seed)
    file = find_model(model)
    checkpoint = Checkpoint(target, [file.sha256, [each.text for each in asked]])
    reader = VerbReader(
        load_model(file, threads=threads, gpu_layers=gpu_layers), load_embedder(threads), asked
    )
    signals, monosemous = read_verbs(reader, list(counts), checkpoint), np.equal([*counts.values()], 1)
    write_classifier(target, file, asked, signals, monosemous)
    checkpoint.remove()
    rows = [
        (name, len(counts), round(nested_accuracy(signals[columns], monosemous), 3))
        for name, columns in signal_sets(len(asked)).items()
    ]
    return pd.DataFrame(rows, columns=["signals", "verbs", "accuracy"])


def balanced_verbs(count: int, seed: int) -> dict[str, int]:
    propbank = load_propbank()
    monosemous = drawn_verbs(propbank, count - count // 2, polysemous=False, seed=seed)
    return monosemous | drawn_verbs(propbank, count // 2, polysemous=True, seed=seed)


def signal_sets(questions: int) -> dict[str, list[str]]:
    return {
        "all": signal_names(questions),
        "the questions alone": question_signals(questions),
        "frequency and length alone": list(WORD_SIGNALS),
    }


def read_verbs(reader: VerbReader, verbs: Sequence[str], checkpoint: Checkpoint) -> pd.DataFrame:
    rows = []
    for start in track(range(0, len(verbs), VERBS_AT_ONCE), "Reading verbs", "batch"):
        if (part := digest(batch := verbs[start : start + VERBS_AT_ONCE])) not in checkpoint.parts:
            checkpoint.save(part, reader.read(bare_verbs(batch)))
        rows += checkpoint.parts[part]
    return pd.DataFrame(rows, verbs)


def grid_search(width: int) -> Any:
    from sklearn.model_selection import GridSearchCV, StratifiedKFold
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    # On standardized signals, this gamma is scikit-learn's default.
    pipeline = make_pipeline(StandardScaler(), SVC(gamma=1 / width))
    return GridSearchCV(pipeline, GRID, cv=StratifiedKFold(FOLDS, shuffle=True, random_state=0))


def nested_accuracy(signals: pd.DataFrame, monosemous: np.ndarray) -> float:
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    outer = StratifiedKFold(FOLDS, shuffle=True, random_state=1)
    predicted = cross_val_predict(grid_search(signals.shape[1]), signals.to_numpy(), monosemous, cv=outer)
    return float(np.mean(predicted == monosemous))


def write_classifier(
    path: Path,
    model: ModelFile | None,
    questions: Sequence[Prompt],
    signals: pd.DataFrame,
    monosemous: np.ndarray,
) -> None:
    names = signal_names(len(questions))
    scaler, svm = grid_search(len(names)).fit(signals[names].to_numpy(), monosemous).best_estimator_
    linear = svm.kernel == "linear"
    numbers = {
        "mean": scaler.mean_,
        "scale": scaler.scale_,
        "support": svm.coef_ if linear else svm.support_vectors_,
        "weights": np.ones(1) if linear else svm.dual_coef_[0],
        "intercept": svm.intercept_[0],
    }
    fitted = {
        "format_version": CLASSIFIER_FORMAT,
        "sha256": model and model.sha256,
        "repository": model and model.repository,
        "questions": [question.text for question in questions],
        "signals": names,
        "C": svm.C,
        "gamma": None if linear else svm.gamma,
    }
    write_json(
        path, fitted | {name: np.round(each, 6).tolist() for name, each in numbers.items()}, indent=None
    )
