"""`results`: the platforms' files as one long table, after the stated exclusions."""

import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from stimgen.defaults import EXCLUSIONS
from stimgen.errors import StimgenError, check_choice
from stimgen.resources import PathLike
from stimgen.study.items import SENTENCE_COLUMNS, identified
from stimgen.study.list_table import Study, read_study
from stimgen.study.results.exclusions import after_exclusions
from stimgen.study.results.result_files import PLAIN, NoRatings, read_trials
from stimgen.tables.manifest import describe_files, history_of
from stimgen.tables.output import Output
from stimgen.tables.reading import numbers
from stimgen.tables.stimuli import with_numbers

log = logging.getLogger(__name__)

Sources: TypeAlias = PathLike | pd.DataFrame | Sequence[PathLike | pd.DataFrame]

COLUMNS = ("participant", "id", "verb", "sense", "sentence", "kind", "rating", "z", "task")
_DATA_FILE = re.compile(r"(?i)(?<!manifest)\.(json|csv|txt|xlsx)(\.gz)?$")
_PROLIFIC_COLUMNS = ("prolific_pid", "session_id")
WORKING_COLUMNS = ("session", "started", "preview", "list_length", "expected", "feedback")


def results(
    files: Sources,
    *,
    lists: PathLike | pd.DataFrame | None = None,
    keep: str | Sequence[str] = (),
    keep_ids: bool = False,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """One row a rating, with z-scores by participant. `attrs["dropped"]` says who was dropped, and why.

    `keep` names exclusions not to apply. Participants become p001, p002 and so on, unless `keep_ids`.
    """
    kept_reasons = [keep] if isinstance(keep, str) else list(keep)
    for reason in kept_reasons:
        check_choice("exclusion", reason, EXCLUSIONS)
    sources = as_list(files)
    study = None if lists is None else read_study(lists)
    trials, platforms = _all_trials(sources, study)
    paths = {
        f"results {at}": Path(each).expanduser()
        for at, each in enumerate(sources, 1)
        if not isinstance(each, pd.DataFrame)
    }
    paths |= {"lists": study.path} if study and study.path else {}
    target = Output(output, paths.values())

    people = list(dict.fromkeys(trials["participant"]))
    aliases = {person: person if keep_ids else f"p{at:03}" for at, person in enumerate(people, 1)}
    table, dropped = after_exclusions(trials, kept_reasons)
    table = _finished(table.assign(participant=table["participant"].map(aliases), z=""))
    if not keep_ids:
        table = table.drop(columns=[column for column in table if column.lower() in _PROLIFIC_COLUMNS])
    _warn_of_thin_lists(table, study)
    table.attrs["dropped"] = [
        {"participant": aliases[person], "reason": reason} for person, reason in dropped
    ]
    inputs = describe_files(paths)
    for role, described in inputs.items():
        if role != "lists" and not keep_ids:
            del described["file"]  # PsychoPy names a file after its participant.
    manifest = {
        "command": "results",
        "options": {"keep": kept_reasons, "keep_ids": keep_ids},
        "inputs": inputs,
        "platforms": platforms,
        "summary": {"sessions": trials["session"].nunique(), "participants": table["participant"].nunique()},
        "dropped": table.attrs["dropped"],
        "history": [] if lists is None else history_of(lists),
    }
    return target.deliver(table, manifest)


def as_list(sources: Sources) -> list[PathLike | pd.DataFrame]:
    """A folder stands for the data files in it."""
    listed: list[PathLike | pd.DataFrame] = []
    for each in [sources] if isinstance(sources, str | os.PathLike | pd.DataFrame) else sources:
        if isinstance(each, pd.DataFrame) or not (folder := Path(each).expanduser()).is_dir():
            listed.append(each)
            continue
        files = [file for file in sorted(folder.glob("[!.]*")) if _DATA_FILE.search(file.name)]
        if not files:
            raise StimgenError(f"{folder} has no .json, .csv, .txt or .xlsx files.")
        listed += files
    return listed


def read_ratings(sources: Sources) -> pd.DataFrame:
    """Tables that `results` wrote, or files that it reads. Two tables never share a participant."""
    read = [(source, *_read_if_plain(source)) for source in as_list(sources)]
    tables = [
        _finished(_checked(trials, source, None).dropna(subset="rating"))
        for source, platform, trials in read
        if platform == PLAIN
    ]
    if raw := [source for source, platform, _ in read if platform != PLAIN]:
        tables.append(results(raw))
    if not tables or all(table.empty for table in tables):
        raise StimgenError("There are no ratings.")
    if len(tables) > 1:
        tables = [
            table.assign(participant=f"{at}-" + table["participant"]) for at, table in enumerate(tables, 1)
        ]
    stacked = pd.concat(tables, ignore_index=True)
    stacked = stacked.fillna(dict.fromkeys(stacked.select_dtypes(exclude="number"), ""))
    stacked.attrs["histories"] = [history_of(source) for source, platform, _ in read if platform == PLAIN]
    stacked.attrs["histories"] += [history_of(tables[-1])] if raw else []
    return stacked


def _read_if_plain(source: PathLike | pd.DataFrame) -> tuple[str, pd.DataFrame]:
    try:
        return read_trials(source, None)
    except NoRatings:
        return "", pd.DataFrame()  # `results` decides whether that matters.


def _all_trials(
    sources: list[PathLike | pd.DataFrame], study: Study | None
) -> tuple[pd.DataFrame, list[str]]:
    if not sources:
        raise StimgenError("Give at least one file of results.")
    tables: list[pd.DataFrame] = []
    platforms, seen = [], set[str]()
    for at, source in enumerate(sources):
        try:
            platform, trials = read_trials(source, study)
        except NoRatings as error:  # A run that was broken off at once leaves such a file.
            if not tables and at == len(sources) - 1:
                raise
            log.warning("%s It is skipped.", error)
            continue
        trials = _checked(trials, source, study)
        if platform in (PLAIN, "Cao et al."):
            trials["session"] = f"{at} " + trials["session"]
        if platform == PLAIN and len(sources) > 1:  # Each table has its own p001.
            trials["participant"] = f"{at + 1}-" + trials["participant"]
        # A later download from the platform holds the earlier sittings again.
        trials["session"] = f"{platform} " + trials["session"]
        tables.append(trials[~trials["session"].isin(seen)])
        seen.update(trials["session"])
        platforms.append(platform)
    trials = pd.concat(tables, ignore_index=True)
    trials = trials.fillna(dict.fromkeys(trials.columns.drop("rating"), ""))
    return trials, sorted(set(platforms))


def _checked(trials: pd.DataFrame, source: PathLike | pd.DataFrame, study: Study | None) -> pd.DataFrame:
    """With every fixed column, and ratings as numbers."""
    name = "The table" if isinstance(source, pd.DataFrame) else str(source)
    needed = [*COLUMNS, *WORKING_COLUMNS]
    trials = trials.reindex(columns=list(dict.fromkeys([*needed, *trials.columns])), fill_value="").astype(
        object
    )
    ratings, given = numbers(trials["rating"]), ~trials["rating"].isin(["", "NA"])
    for row, cell in trials["rating"][given & ~ratings.between(0, 100)].head(1).items():
        raise StimgenError(f"{name}, row {row}: the rating '{cell[:30]}' is not a number from 0 to 100.")
    for row in trials.index[given & (trials["participant"] == "")][:1]:
        raise StimgenError(f"{name}, row {row} has no participant.")
    naming = trials.reindex(columns=["id", *SENTENCE_COLUMNS], fill_value="")
    for row in trials.index[given & (naming == "").all(axis=1)][:1]:
        raise StimgenError(f"{name}, row {row} has a rating, but no sentence or id.")
    if given.sum() > 20 and ratings.max() <= 10:
        log.warning(
            "No rating in %s is above %g, but the scale is taken to run from 0 to 100.", name, ratings.max()
        )
    trials = identified(trials, name).assign(rating=ratings)
    if study:
        ids = {item["id"] for items in study.lists.values() for item in items}
        for row, id in trials["id"][given & ~trials["id"].isin(ids)].head(1).items():
            raise StimgenError(f"{name}, row {row}: the lists have no item {id}. Are they this study's?")
    return trials.assign(
        kind=trials["kind"].str.lower().replace("", "target"), task=trials["task"].str.lower()
    )


def _warn_of_thin_lists(table: pd.DataFrame, study: Study | None) -> None:
    if "list" in table:
        raters = table.groupby("list")["participant"].nunique()
        raters = raters.reindex(list(map(str, study.lists)), fill_value=0) if study else raters
        if thin := [f"{number} ({count})" for number, count in raters.items() if 2 * count < raters.mean()]:
            log.warning("These lists have few participants: %s.", ", ".join(thin[:30]))


def _finished(table: pd.DataFrame) -> pd.DataFrame:
    """A participant's mean and deviation come from the ratings after the practice."""
    table = table.reset_index(drop=True)
    scored = table["rating"].where(table["kind"] != "practice").groupby([table["participant"], table["task"]])
    deviation = scored.transform("std")
    z = ((table["rating"] - scored.transform("mean")) / deviation.where(deviation > 0)).fillna(0).round(4)
    if numbers(table["z"]).notna().all():  # A table that has lost rows since `results` keeps its scores.
        z = numbers(table["z"])
    rest = table.drop(columns=[*COLUMNS, *WORKING_COLUMNS])
    return pd.concat([table.assign(z=z)[list(COLUMNS)], with_numbers(rest)], axis=1)
