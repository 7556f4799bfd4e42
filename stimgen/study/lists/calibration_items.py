"""Practice and calibration items: from an item set, or selected from pilot ratings."""

import logging
from collections.abc import Sequence

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.resources import PathLike, resolve
from stimgen.study.items import PAIR, Item, Items, check_distinct, fault_for_task, read_items, verb_of

log = logging.getLogger(__name__)

LEAST_GAP = 0.5  # Between two sentences of a verb, in standard deviations of a participant's ratings.
ITEM_COLUMNS = ("id", "verb", "sense", "sentence", *PAIR, "comparison")


def read_item_set(source: PathLike | pd.DataFrame, task: str) -> Items:
    items = read_items(
        source if isinstance(source, pd.DataFrame) else resolve("item set", source),
        ("kind", "expected", "feedback"),
    )
    check_distinct(items)
    for row, item in items.rows.items():
        item["kind"], item["expected"] = item.get("kind", "").lower(), item.get("expected", "").lower()
        if item["kind"] not in ("practice", "calibration"):
            raise StimgenError(f"{items.name}, row {row}: the column kind must say practice or calibration.")
        if fault := fault_for_task(item, task):
            raise StimgenError(f"{items.name}, row {row}: {fault}.")
    return items


def selected(pilot: pd.DataFrame, task: str, count: int, per_verb: int) -> list[Item]:
    """Section 4.2.3 of Cao et al. In the order of selection."""
    rated = pilot[pilot["task"].isin([task, ""]) & (pilot["kind"] != "practice")]
    if rated.empty or (PAIR[0] in rated and rated[PAIR[0]].ne("").all()) != (task == "difference"):
        raise StimgenError(f"The pilot has no {task} ratings of items that are not among the targets.")
    scores = rated.groupby("sentence")["z"].mean()
    about = rated.drop_duplicates("sentence")[rated.columns.intersection(ITEM_COLUMNS)].to_dict("records")
    chosen = _balanced([(scores[item["sentence"]] - scores.mean(), item) for item in about], count, per_verb)
    if len(chosen) < count:
        log.warning(
            "The pilot gives only %d of %d calibration items that meet the criteria.", len(chosen), count
        )
    return [item | {"kind": "calibration", "pilot_z": f"{scores[item['sentence']]:.3f}"} for item in chosen]


def _balanced(candidates: Sequence[tuple[float, Item]], count: int, per_verb: int) -> list[Item]:
    """Outwards from the mean, always the nearest that draws the chosen ones' mean back towards it.

    Ratings crowd at the two ends of the scale, so going outwards is what spreads them evenly.
    """
    waiting = sorted(candidates, key=lambda pair: (abs(pair[0]), pair[1]["sentence"]))
    chosen: list[Item] = []
    taken: dict[str, list[float]] = {}
    drift = 0.0
    while waiting and len(chosen) < count:
        offset, item = waiting.pop(
            next((at for at, (offset, _) in enumerate(waiting) if offset * drift <= 0), 0)
        )
        own = taken.setdefault(verb_of(item), [])
        if len(own) < per_verb and all(abs(offset - other) >= LEAST_GAP for other in own):
            own.append(offset)
            chosen.append(item)
            drift += offset
    return chosen
