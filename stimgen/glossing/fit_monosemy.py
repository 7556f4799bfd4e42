"""`fit_monosemy`: fitting the classifier for a language model, as in section 3.4.1 of Cao et al."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stimgen.defaults import DEFAULT_MODEL
from stimgen.errors import check_range
from stimgen.glossing.classifier import CLASSIFIER_FORMAT
from stimgen.glossing.propbank_counts import bare_verbs, drawn_verbs
from stimgen.glossing.verb_signals import (
    WORD_SIGNALS,
    VerbSignalReader,
    question_signals,
    questions_in,
    signal_names,
)
from stimgen.lexicon.propbank import load_propbank
from stimgen.models.prompt import Prompt, load_prompt
from stimgen.models.store import ModelFile
from stimgen.resources import PathLike, write_json
from stimgen.runner import Runner, in_batches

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
    runner = Runner(model, threads=threads, gpu_layers=gpu_layers, output=output, suffixes=(".json",))
    prompt = load_prompt(questions, ["verb"])
    asked = questions_in(prompt)
    runner.protect(prompt.path)
    sense_counts = balanced_verbs(count, seed)
    runner.resume((runner.model_file.sha256, [question.text for question in asked]))
    signals = read_signals(runner, asked, list(sense_counts))
    monosemous = np.array([senses == 1 for senses in sense_counts.values()])
    fit_and_save(Path(output).expanduser(), runner.model_file, asked, signals, monosemous)
    runner.finish()
    rows = [
        (name, len(sense_counts), round(nested_accuracy(signals[columns], monosemous), 3))
        for name, columns in signal_sets(len(asked)).items()
    ]
    return pd.DataFrame(rows, columns=["signals", "verbs", "accuracy"])


def balanced_verbs(count: int, seed: int) -> dict[str, int]:
    """Verbs with their numbers of transitive senses. Half of them have one."""
    propbank = load_propbank()
    monosemous = drawn_verbs(propbank, count - count // 2, polysemous=False, seed=seed)
    return monosemous | drawn_verbs(propbank, count // 2, polysemous=True, seed=seed)


def signal_sets(questions: int) -> dict[str, list[str]]:
    return {
        "all": signal_names(questions),
        "the questions alone": question_signals(questions),
        "frequency and length alone": list(WORD_SIGNALS),
    }


def read_signals(runner: Runner, questions: Sequence[Prompt], verbs: Sequence[str]) -> pd.DataFrame:
    """A row for each verb, and a column for each signal."""
    reader = VerbSignalReader(runner.model, runner.embedder, questions)
    batches = runner.batches(
        in_batches(verbs, VERBS_AT_ONCE),
        lambda batch: reader.read(bare_verbs(batch)),
        key=list,
        label="Reading verbs",
    )
    return pd.DataFrame([row for _, rows in batches for row in rows], index=verbs)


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


def fit_and_save(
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
    rounded = {name: np.round(values, 6).tolist() for name, values in numbers.items()}
    write_json(path, fitted | rounded, indent=None)
