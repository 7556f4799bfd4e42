"""`calibrate`: fitting the rating models for a language model, on human ratings."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from stimgen.defaults import DEFAULT_MODEL
from stimgen.english.words import straight
from stimgen.errors import StimgenError
from stimgen.grammar.sentence import parse_sentence
from stimgen.judge.calibration import CALIBRATION_FORMAT, SCALES, predict, shipped_calibration
from stimgen.judge.signals import (
    GENERAL_SIGNALS,
    SHARED_SIGNAL_COUNT,
    Probes,
    SignalReader,
    prompt_stem,
    with_embeddings,
)
from stimgen.models.store import ModelFile
from stimgen.resources import PathLike, write_json
from stimgen.runner import Runner, in_batches
from stimgen.tables.numbers import numbers
from stimgen.tables.reading import check_sentences, table_from

PROBE_COUNTS = (400, 400)
PROBE_SCALE = 0.1  # Against a general signal's 1, so that the many probes are penalized more.
EMBEDDING_SCALE = 4.0  # Of the vector, whose length is 1.
PENALTY = 30.0
FOLDS = 10
LEAST_SENTENCES = 50
SENTENCES_AT_ONCE = 50


def calibrate(
    ratings: PathLike | pd.DataFrame,
    *,
    output: PathLike,
    scale: tuple[float, float] = (0, 100),
    model: PathLike = DEFAULT_MODEL,
    threads: int | None = None,
    gpu_layers: int | None = None,
) -> pd.DataFrame:
    """Fit on results, or on a table with `sentence` and `typicality`, `naturalness` or both; save as JSON.

    Returns each scale's Spearman correlation, cross-validated by `verb` if there is such a column.
    """
    runner = Runner(model, threads=threads, gpu_layers=gpu_layers, output=output, suffixes=(".json",))
    table, name, source = table_from(
        ratings, required="sentence", known=("verb", "rating", "task", "kind", *SCALES)
    )
    means = mean_ratings(_by_task(table, name) if "rating" in table else table, name, scale)
    runner.protect(source)
    file = runner.model_file
    runner.resume(file.sha256)
    shipped = shipped_calibration(file)
    texts = list(map(straight, means.index))
    probes, signals = read_signals(runner, texts, shipped.probes if shipped.complete else None)

    # A scale with no ratings keeps its shipped weights.
    weights = {
        each: np.pad(old, (0, 1 + signals.shape[1] - len(old))) for each, old in shipped.weights.items()
    }
    report = []
    for each in means.columns.intersection(SCALES):
        rated = means[each].notna().to_numpy()
        weights[each] = fit(signals[rated], means[each][rated])
        held_out = cross_validated(signals[rated], means[each][rated], means["verb"][rated])
        report.append((each, rated.sum(), round(held_out.corr(means[each][rated], method="spearman"), 3)))
    complete = shipped.complete or len(report) == len(SCALES)
    write_calibration(Path(output).expanduser(), file, probes, weights, complete=complete)
    runner.finish()
    return pd.DataFrame(report, columns=["scale", "sentences", "spearman"])


def _by_task(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """From a table of results, where the columns typicality and naturalness are predictions."""
    tasks = table.get("task", pd.Series("", table.index)).str.lower()
    rated = table[tasks.isin(SCALES) & (table.get("kind", "") != "practice")]
    if rated.empty:
        raise StimgenError(
            f"{name} has a column rating, so it needs a column task that says {' or '.join(SCALES)}."
        )
    return rated.drop(columns=list(SCALES), errors="ignore").assign(
        **{task: rated["rating"].where(tasks == task, "") for task in tasks[rated.index].unique()}
    )


def mean_ratings(table: pd.DataFrame, name: str, scale: tuple[float, float]) -> pd.DataFrame:
    """A row for each sentence, with its verb and its mean ratings from 0 to 100."""
    check_sentences(table, name)
    table = table[table["sentence"] != ""]
    low, high = scale
    if not low < high:
        raise StimgenError("The scale's first number must be below its second.")
    columns = {}
    for column in table.columns.intersection(SCALES):
        cells = table[column][~table[column].isin(["", "NA"])]
        values = numbers(cells)
        for row in values.index[~values.between(low, high)][:1]:
            raise StimgenError(
                f"{name}, row {row}: {column} is '{cells[row]}', not a number from {low:g} to {high:g}."
            )
        columns[column] = (values.groupby(table["sentence"]).mean() - low) * 100 / (high - low)
        if len(columns[column]) < LEAST_SENTENCES:
            raise StimgenError(f"{name} rates the {column} of fewer than {LEAST_SENTENCES} sentences.")
        if columns[column].max() <= 10:
            raise StimgenError(
                f"No {column} in {name} is above {values.max():g}. Give its scale, as in --scale 1 7."
            )
    if not columns:
        raise StimgenError(f"{name} needs a column named typicality or naturalness.")
    means = pd.DataFrame(columns)
    verbs = table.groupby("sentence")["verb"].first() if "verb" in table else None
    return means.assign(verb=verbs if verbs is not None and verbs.nunique() >= FOLDS else means.index)


def read_signals(
    runner: Runner, texts: Sequence[str], probes: Probes | None = None
) -> tuple[Probes, np.ndarray]:
    reader = SignalReader(runner.model)
    runner.keep_stem(prompt_stem)
    with runner.request():
        chosen = probes or reader.likeliest_probes(texts[:: max(1, len(texts) // 16)], PROBE_COUNTS)

    def read(batch: Sequence[str]) -> list[dict[str, list[float]]]:
        with runner.request():
            return [{"signals": row} for row in reader.read(batch, chosen).round(4).tolist()]

    batches = in_batches(texts, SENTENCES_AT_ONCE)
    saved = runner.batches(batches, read, key=lambda batch: [chosen, batch], label="Reading sentences")
    signals = np.array([row["signals"] for _, rows in saved for row in rows])
    return chosen, with_embeddings(signals, [parse_sentence(text) for text in texts], runner.embedder)


def fit(signals: np.ndarray, ratings: pd.Series) -> np.ndarray:
    """Ridge regression. The intercept comes first, and the weights apply to raw signals."""
    from sklearn.linear_model import Ridge

    spread = signals.std(axis=0)
    scales = 1 / np.where(spread > 0, spread, 1)
    scales[len(GENERAL_SIGNALS) : SHARED_SIGNAL_COUNT] = EMBEDDING_SCALE
    scales[SHARED_SIGNAL_COUNT:] *= PROBE_SCALE
    ridge = Ridge(PENALTY).fit(signals * scales, ratings)
    return np.append(ridge.intercept_, ridge.coef_ * scales)


def cross_validated(signals: np.ndarray, ratings: pd.Series, groups: pd.Series) -> pd.Series:
    """Each sentence's prediction from a fit that saw nothing of its group."""
    from sklearn.model_selection import GroupKFold

    predicted = pd.Series(0.0, ratings.index)
    for train, test in GroupKFold(min(FOLDS, groups.nunique())).split(signals, groups=groups):
        predicted.iloc[test] = predict(fit(signals[train], ratings.iloc[train]), signals[test])
    return predicted


def write_calibration(
    path: Path, model: ModelFile | None, probes: Probes, weights: Mapping[str, np.ndarray], *, complete: bool
) -> None:
    fitted = {
        "format_version": CALIBRATION_FORMAT,
        "sha256": model and model.sha256,
        "repository": model and model.repository,
        "complete": complete,
        "signals": ["intercept", *GENERAL_SIGNALS],
        "probes": probes,
        "weights": {
            scale: [float(f"{weight:.5g}") for weight in values] for scale, values in weights.items()
        },
    }
    write_json(path, fitted, indent=None)
