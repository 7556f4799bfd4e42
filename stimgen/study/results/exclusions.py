"""Which sittings of a study count."""

import logging
from collections import Counter
from collections.abc import Collection

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.study.tasks import MIDPOINT
from stimgen.tables.numbers import numbers

log = logging.getLogger(__name__)


def after_exclusions(
    trials: pd.DataFrame, keep: Collection[str]
) -> tuple[pd.DataFrame, list[tuple[str, str]]]:
    """The ratings that stay, and who was dropped for what."""
    sittings = [sitting for _, sitting in trials.groupby("session", sort=False)]
    sittings.sort(key=lambda sitting: sitting["started"].iloc[0])
    dropped, kept = [], []
    turns_used = set()  # A person has one turn at each task.
    for sitting in sittings:
        person = sitting["participant"].iloc[0]
        turn = person, sitting["task"].max()
        rated = sitting.dropna(subset="rating")
        rated_after_practice = rated["kind"].ne("practice").sum()
        applies = {
            "preview": sitting["preview"].any(),
            "repeated": turn in turns_used and not rated.empty,
            "failed-practice": _failed_practice(rated),
            "unfinished": rated.empty or rated_after_practice < numbers(sitting["list_length"]).max(),
        }
        # A false start, given up before the end of the practice, does not use up a person's turn.
        if not applies["preview"] and (applies["failed-practice"] or rated_after_practice):
            turns_used.add(turn)
        if reasons := [reason for reason in applies if applies[reason] and reason not in keep]:
            log.info("Dropped %s: %s.", person, reasons[0])
            dropped.append((person, reasons[0]))
        elif not rated.empty:
            kept.append(rated)
    if not kept:
        by_reason = Counter(reason for _, reason in dropped)
        counts = ", ".join(f"{count} {reason}" for reason, count in by_reason.items())
        raise StimgenError(
            f"No participant is left ({counts or 'no ratings'}). --keep turns an exclusion off."
        )
    return pd.concat(kept).sort_index().reset_index(drop=True), dropped


def _failed_practice(rated: pd.DataFrame) -> bool:
    """Only the last attempt at each item counts."""
    practice = rated[rated["kind"] == "practice"].drop_duplicates("id", keep="last")
    too_low = (practice["expected"] == "high") & (practice["rating"] <= MIDPOINT)
    too_high = (practice["expected"] == "low") & (practice["rating"] >= MIDPOINT)
    return bool((too_low | too_high).any())
