"""Fit the shipped naturalness and typicality models on the ratings of Cao et al., and report on them.

Usage: python training/fit_ratings.py RATINGS_FOLDER [PRESET ...]

The folder is `ratings/` of github.com/SuperMereo/generating-event-descriptions. Signals are kept in
the cache, so a second run only refits. With no preset, it fits the SmolLM2 ones, and from them the fallback.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from stimgen.judge.calibrate import cross_validated, fit, read_signals, write_calibration
from stimgen.judge.calibration import FALLBACK_FILE, FITTED, SCALES
from stimgen.judge.signals import SHARED_SIGNAL_COUNT
from stimgen.resources import cache_folder
from stimgen.runner import Runner

PRESETS = ("smollm2-135m", "smollm2-360m", "smollm2-1.7b")
SETS = ("manual", "reddit", "llama-propbanksenses")


def mean_ratings(folder: Path) -> pd.DataFrame:
    """`reported` marks the five-word Reddit and Llama sentences, on which figures are given."""
    ratings = pd.concat(
        pd.read_csv(folder / f"{scale}_{name}.csv.gz").assign(scale=scale, set=name)
        for scale in SCALES
        for name in SETS
    )
    ratings["generated"] = (ratings["set"] != "manual") & (ratings["sentence_type"] == "target")
    means = ratings.pivot_table("rating", "sentence", "scale")
    about = ratings.groupby("sentence").agg(verb=("verb", "first"), reported=("generated", "any"))
    about["reported"] &= about.index.str.split().str.len() == 5
    return means.join(about).dropna()


def report(label: str, signals: np.ndarray, means: pd.DataFrame) -> None:
    figures = [
        cross_validated(signals, means[scale], means["verb"])[means["reported"]].corr(
            means[scale], method="spearman"
        )
        for scale in SCALES
    ]
    print(
        f"{label}: Spearman on {means['reported'].sum()} sentences:",
        dict(zip(SCALES, np.round(figures, 3).tolist(), strict=True)),
        flush=True,
    )


def main(folder: Path, presets: list[str]) -> None:
    means, general = mean_ratings(folder), []
    for preset in presets or PRESETS:
        runner = Runner(
            preset, output=cache_folder("signals", f"{preset}.csv")
        )  # Only its checkpoint is written.
        file = runner.model_file
        runner.resume(file.sha256)
        probes, signals = read_signals(runner, list(means.index))
        weights = {scale: fit(signals, means[scale]) for scale in SCALES}
        write_calibration(FITTED / f"ratings-{preset}.json", file, probes, weights, complete=True)
        general.append(signals[:, :SHARED_SIGNAL_COUNT])
        report(preset, signals, means)
        report(f"{preset}, without probes", general[-1], means)
    if presets:
        return
    pooled = {scale: fit(np.vstack(general), pd.concat([means[scale]] * len(general))) for scale in SCALES}
    write_calibration(FALLBACK_FILE, None, ([], []), pooled, complete=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
