"""`results`: the platforms' files as one long table, after the stated exclusions."""

import logging
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from stimgen.defaults import EXCLUSIONS
from stimgen.errors import check_choice
from stimgen.resources import PathLike
from stimgen.study.list_table import Study, read_study
from stimgen.study.results.columns import COLUMNS, WORKING_COLUMNS
from stimgen.study.results.exclusions import after_exclusions
from stimgen.study.results.sources import Sources, listed_sources
from stimgen.study.results.trials import joined, read_trial_files
from stimgen.tables.manifest import describe_files, history_of
from stimgen.tables.output import Output
from stimgen.tables.stimuli import with_numbers

log = logging.getLogger(__name__)

_PROLIFIC_COLUMNS = ("prolific_pid", "session_id")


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
    sources = listed_sources(files)
    study = None if lists is None else read_study(lists)
    trial_files = read_trial_files(sources, study)
    trials = joined(trial_files)
    paths = {
        f"results {at}": Path(each).expanduser()
        for at, each in enumerate(sources, 1)
        if not isinstance(each, pd.DataFrame)
    }
    paths |= {"lists": study.path} if study and study.path else {}
    target = Output(output, paths.values())

    people = list(dict.fromkeys(trials["participant"]))
    aliases = {person: str(person) if keep_ids else f"p{at:03}" for at, person in enumerate(people, 1)}
    table, dropped = after_exclusions(trials, kept_reasons)
    table = with_numbers(results_layout(table.assign(z=z_scores(table))))
    if not keep_ids:
        table["participant"] = table["participant"].map(aliases)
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
        "platforms": sorted({file.platform for file in trial_files}),
        "summary": {"sessions": trials["session"].nunique(), "participants": table["participant"].nunique()},
        "dropped": table.attrs["dropped"],
        "history": [] if lists is None else history_of(lists),
    }
    return target.deliver(table, manifest)


def z_scores(ratings: pd.DataFrame) -> pd.Series:
    """A participant's mean and deviation come from their ratings at that task, after the practice."""
    after_practice = ratings["rating"].where(ratings["kind"] != "practice")
    by_participant = after_practice.groupby([ratings["participant"], ratings["task"]])
    mean, deviation = by_participant.transform("mean"), by_participant.transform("std")
    return ((ratings["rating"] - mean) / deviation.where(deviation > 0)).fillna(0).round(4)


def results_layout(trials: pd.DataFrame) -> pd.DataFrame:
    """The fixed columns, and then the others, but for the working ones."""
    working = set(WORKING_COLUMNS)
    # Ours is filled for practice items only. One with more in it is the user's own.
    if trials["expected"][trials["kind"] != "practice"].ne("").any():
        working.remove("expected")
    others = [column for column in trials if column not in COLUMNS and column not in working]
    return trials[[*COLUMNS, *others]].reset_index(drop=True)


def _warn_of_thin_lists(table: pd.DataFrame, study: Study | None) -> None:
    if "list" not in table:
        return
    raters = table.groupby("list")["participant"].nunique()
    if study:
        raters = raters.reindex([str(number) for number in study.lists], fill_value=0)
    if thin := [f"{number} ({count})" for number, count in raters.items() if count < raters.mean() / 2]:
        log.warning("These lists have few participants: %s.", ", ".join(thin[:30]))
