"""Selecting calibration items from pilot ratings (Cao et al., section 4.2.3)."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.study.items import PAIR, Item, verb_of

log = logging.getLogger(__name__)

LEAST_GAP = 0.5  # Between two sentences of a verb, in standard deviations of a participant's ratings.
ITEM_COLUMNS = ("id", "verb", "sense", "sentence", *PAIR, "comparison")


class Candidate(NamedTuple):
    item: Item
    offset: float  # Its mean z-score, less that of all the candidates.


def selected_from_pilot(pilot: pd.DataFrame, task: str, count: int, per_verb: int) -> list[Item]:
    """In the order of selection."""
    rated = pilot[pilot["task"].isin([task, ""]) & (pilot["kind"] != "practice")]
    are_pairs = "sentence1" in rated and rated["sentence1"].ne("").all()
    if rated.empty or are_pairs != (task == "difference"):
        raise StimgenError(f"The pilot has no {task} ratings of items that are not among the targets.")
    scores = rated.groupby("sentence")["z"].mean()
    items = rated.drop_duplicates("sentence")[rated.columns.intersection(ITEM_COLUMNS)].to_dict("records")
    candidates = [Candidate(item, scores[item["sentence"]] - scores.mean()) for item in items]
    chosen = _balanced(candidates, count, per_verb)
    if len(chosen) < count:
        log.warning(
            "The pilot gives only %d of %d calibration items that meet the criteria.", len(chosen), count
        )
    return [item | {"kind": "calibration", "pilot_z": f"{scores[item['sentence']]:.3f}"} for item in chosen]


def _balanced(candidates: Sequence[Candidate], count: int, per_verb: int) -> list[Item]:
    """Outwards from the mean, always the nearest that draws the chosen ones' mean back towards it.

    Ratings crowd at the two ends of the scale, so going outwards is what spreads them evenly.
    """
    waiting = sorted(candidates, key=lambda each: (abs(each.offset), each.item["sentence"]))
    chosen: list[Item] = []
    offsets_by_verb: dict[str, list[float]] = {}
    drift = 0.0
    while waiting and len(chosen) < count:
        drawing_back = (at for at, each in enumerate(waiting) if each.offset * drift <= 0)
        item, offset = waiting.pop(next(drawing_back, 0))
        same_verb = offsets_by_verb.setdefault(verb_of(item), [])
        if len(same_verb) < per_verb and all(abs(offset - other) >= LEAST_GAP for other in same_verb):
            same_verb.append(offset)
            chosen.append(item)
            drift += offset
    return chosen
