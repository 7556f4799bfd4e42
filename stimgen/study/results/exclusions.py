"""Which sittings of a study count."""

import logging
from collections import Counter
from collections.abc import Collection

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.study.tasks import MIDPOINT
from stimgen.tables.reading import numbers

log = logging.getLogger(__name__)


def after_exclusions(
    trials: pd.DataFrame, keep: Collection[str]
) -> tuple[pd.DataFrame, list[tuple[str, str]]]:
    """The ratings that stay, and who was dropped for what."""
    sessions = [own for _, own in trials.groupby("session", sort=False)]
    dropped, kept, seen = [], [], set()
    for own in sorted(sessions, key=lambda own: own["started"].iloc[0]):
        person, rated = own["participant"].iloc[0], own.dropna(subset="rating")
        practice = rated[(rated["kind"] == "practice") & (rated["expected"] != "")].drop_duplicates(
            "id", keep="last"
        )
        side = practice["expected"].map({"high": 1, "low": -1}).astype(float)
        sitting = person, own["task"].max()
        reasons = {
            "preview": own["preview"].any(),
            "repeated": sitting in seen and not rated.empty,
            "failed-practice": ((practice["rating"] - MIDPOINT) * side <= 0).any(),
            "unfinished": rated.empty
            or rated["kind"].ne("practice").sum() < numbers(own["list_length"]).max(),
        }
        # A false start, given up before the end of the practice, does not use up a person's turn.
        if not reasons["preview"] and (reasons["failed-practice"] or rated["kind"].ne("practice").any()):
            seen.add(sitting)
        if reason := next(
            (reason for reason, holds in reasons.items() if holds and reason not in keep), None
        ):
            log.info("Dropped %s: %s.", person, reason)
            dropped.append((person, reason))
        elif not rated.empty:
            kept.append(rated)
    if not kept:
        counts = ", ".join(f"{count} {reason}" for reason, count in Counter(r for _, r in dropped).items())
        raise StimgenError(
            f"No participant is left ({counts or 'no ratings'}). --keep turns an exclusion off."
        )
    return pd.concat(kept).sort_index().reset_index(drop=True), dropped
