"""Ratings with their z-scores, as the analysis and the lists read them."""

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.study.results.readers.detection import PLAIN
from stimgen.study.results.results import results, results_layout, z_scores
from stimgen.study.results.sources import Sources, listed_sources
from stimgen.study.results.trials import read_trial_files
from stimgen.tables.cells import text_of
from stimgen.tables.manifest import history_of
from stimgen.tables.numbers import numbers


def read_ratings(sources: Sources) -> pd.DataFrame:
    """Tables that `results` wrote, or files that it reads. Two tables never share a participant.

    `rating` and `z` are numbers, and all else is text. `attrs["histories"]` has each table's manifests.
    """
    listed = listed_sources(sources)
    files = read_trial_files(listed, None) if listed else []
    tables = [_with_z(file.trials) for file in files if file.platform == PLAIN]
    histories = [history_of(file.source) for file in files if file.platform == PLAIN]
    if from_platforms := [file.source for file in files if file.platform != PLAIN]:
        tables.append(results(from_platforms))
        histories.append(history_of(tables[-1]))
    if all(table.empty for table in tables):
        raise StimgenError("There are no ratings.")
    if len(tables) > 1:
        tables = [
            table.assign(participant=f"{number}-" + table["participant"])
            for number, table in enumerate(tables, 1)
        ]
    ratings = pd.concat([table.astype(object) for table in tables], ignore_index=True)
    for column in ratings:
        is_number = column in ("rating", "z")
        ratings[column] = ratings[column].astype(float) if is_number else ratings[column].map(text_of)
    ratings.attrs["histories"] = histories
    return ratings


def _with_z(trials: pd.DataFrame) -> pd.DataFrame:
    """A table that has lost rows since `results` keeps its z-scores."""
    rated = trials.dropna(subset="rating")
    stored = numbers(rated["z"])
    return results_layout(rated.assign(z=stored if stored.notna().all() else z_scores(rated)))
