"""The trials of several files, checked and in one layout."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.study.items import SENTENCE_COLUMNS, identified
from stimgen.study.list_table import Study
from stimgen.study.results.columns import COLUMNS, WORKING_COLUMNS
from stimgen.study.results.readers.detection import PAPER, PLAIN, read_trials
from stimgen.study.results.readers.exported import NoRatings
from stimgen.study.results.sources import Source
from stimgen.tables.numbers import numbers

log = logging.getLogger(__name__)


class TrialFile(NamedTuple):
    source: Source
    platform: str
    trials: pd.DataFrame
    is_from_results: bool  # It has the columns that `results` writes.


def read_trial_files(sources: Sequence[Source], study: Study | None) -> list[TrialFile]:
    """Without the files that have no ratings, or that only repeat the others."""
    if not sources:
        raise StimgenError("Give at least one file of results.")
    files: list[TrialFile] = []
    for number, source in enumerate(sources, 1):
        try:
            platform, trials = read_trials(source, study)
        except NoRatings as error:  # A run that was broken off at once leaves such a file.
            if not files and number == len(sources):
                raise
            log.warning("%s It is skipped.", error)
            continue
        is_from_results = platform == PLAIN and set(COLUMNS) <= set(trials)
        files.append(TrialFile(source, platform, _checked(trials, _name(source), study), is_from_results))
    return _without_copies(files)


def joined(files: Sequence[TrialFile]) -> pd.DataFrame:
    """One table, in which `session` tells the sittings apart."""
    tables = []
    seen: set[str] = set()
    for number, file in enumerate(files, 1):
        # Platforms give each sitting its own name. Other tables only tell their own participants apart.
        origin = f"{file.platform} {number}" if file.platform in (PLAIN, PAPER) else file.platform
        trials = file.trials.assign(session=f"{origin} " + file.trials["session"])
        if file.platform == PLAIN and len(files) > 1:  # Each table has its own p001.
            trials["participant"] = f"{number}-" + trials["participant"]
        # A later download from the platform holds the earlier sittings again.
        tables.append(trials[~trials["session"].isin(seen)])
        seen.update(trials["session"])
    table = pd.concat(tables, ignore_index=True)
    return table.fillna(dict.fromkeys(table.columns.drop("rating"), ""))


def _name(source: Source) -> str:
    return "The table" if isinstance(source, pd.DataFrame) else str(source)


def _without_copies(files: list[TrialFile]) -> list[TrialFile]:
    """`results` renames the participants, so a table that it wrote is recognized by its ratings."""
    kept = list(files)
    for file in reversed(files):
        if file.is_from_results and len(kept) > 1:
            others = [other for other in kept if other is not file]
            if _sittings(file) <= {sitting for other in others for sitting in _sittings(other)}:
                log.warning("%s only repeats ratings of the other files. It is skipped.", _name(file.source))
                kept = others
    return kept


def _sittings(file: TrialFile) -> set[tuple[tuple[str, float], ...]]:
    rated = file.trials.dropna(subset="rating")
    return {
        tuple(sorted(zip(sitting["id"], sitting["rating"], strict=True)))
        for _, sitting in rated.groupby("session")
    }


def _checked(trials: pd.DataFrame, name: str, study: Study | None) -> pd.DataFrame:
    """With every fixed column, and ratings as numbers."""
    columns = list(dict.fromkeys([*COLUMNS, *WORKING_COLUMNS, *trials.columns]))
    trials = trials.reindex(columns=columns, fill_value="").astype(object)
    ratings = numbers(trials["rating"])
    is_rated = ~trials["rating"].isin(["", "NA"])
    if len(off_scale := trials[is_rated & ~ratings.between(0, 100)]):
        row, cell = off_scale.index[0], off_scale["rating"].iloc[0]
        raise StimgenError(f"{name}, row {row}: the rating '{cell[:30]}' is not a number from 0 to 100.")
    if len(anonymous := trials[is_rated & (trials["participant"] == "")]):
        raise StimgenError(f"{name}, row {anonymous.index[0]} has no participant.")
    names_no_item = (trials.reindex(columns=["id", *SENTENCE_COLUMNS], fill_value="") == "").all(axis=1)
    if len(unnamed := trials[is_rated & names_no_item]):
        raise StimgenError(f"{name}, row {unnamed.index[0]} has a rating, but no sentence or id.")
    if is_rated.sum() > 20 and ratings.max() <= 10:
        log.warning(
            "No rating in %s is above %g, but the scale is taken to run from 0 to 100.", name, ratings.max()
        )
    trials = identified(trials, name)
    if study:
        ids = {item["id"] for item in study.items()}
        if len(foreign := trials[is_rated & ~trials["id"].isin(ids)]):
            row, id = foreign.index[0], foreign["id"].iloc[0]
            raise StimgenError(f"{name}, row {row}: the lists have no item {id}. Are they this study's?")
        trials = _with_cells_of_lists(trials, study)
    kinds = trials["kind"].str.lower().replace("", "target")
    return trials.assign(rating=ratings, kind=kinds, task=trials["task"].str.lower())


def _with_cells_of_lists(trials: pd.DataFrame, study: Study) -> pd.DataFrame:
    """A platform returns a user's cells as text. The lists still have their types."""
    items = {item["id"]: item for item in study.items()}
    trials = trials.copy()
    for column in trials.columns.intersection(list(study.items()[0])):
        cells = []
        for id, returned in zip(trials["id"], trials[column], strict=True):
            original = items.get(id, {}).get(column)
            cells.append(original if type(returned) is str and original == returned else returned)
        trials[column] = pd.Series(cells, trials.index, dtype=object)
    return trials
