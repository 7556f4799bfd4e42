"""A table of lists, checked, as the exporters and the readers of results need it."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from stimgen.defaults import TASKS
from stimgen.errors import StimgenError
from stimgen.resources import PathLike
from stimgen.study.items import PAIR, Item, fault_for_task, is_pair, read_items

LIST_COLUMNS = ("list", "position", "kind", "block", "task", "expected", "feedback")
KINDS = ("target", "calibration", "practice")
# On every platform, our columns carry this. It keeps them apart from the platform's own, such as `item`.
PREFIX = "stim_"


class Study(NamedTuple):
    task: str
    lists: dict[int, list[Item]]  # Each in its order.
    path: Path | None

    def items(self) -> list[Item]:
        """Of all the lists."""
        return [item for items in self.lists.values() for item in items]


def read_study(source: PathLike | pd.DataFrame) -> Study:
    items = read_items(source, LIST_COLUMNS, preferred=LIST_COLUMNS)
    first = next(iter(items.rows.values()))
    if not {"list", "position", "kind"} <= set(first):
        raise StimgenError(
            f"{items.name} lacks the columns list, position and kind. `stimgen lists` adds them."
        )
    task = first.get("task", "").lower()
    if task not in TASKS:
        raise StimgenError(f"{items.name} needs a column task that says {' or '.join(TASKS)}.")
    lists: dict[int, dict[int, Item]] = {}
    for row, item in items.rows.items():
        item |= {"kind": item["kind"].lower(), "expected": item.get("expected", "").lower(), "task": task}
        if fault := _fault(item):
            raise StimgenError(f"{items.name}, row {row}: {fault}.")
        by_position, position = lists.setdefault(int(item["list"]), {}), int(item["position"])
        if position in by_position:
            raise StimgenError(f"{items.name}, row {row}: list {item['list']} has position {position} twice.")
        by_position[position] = item
    return Study(task, {number: _in_order(lists[number]) for number in sorted(lists)}, items.path)


def _fault(item: Item) -> str | None:
    if not all(item[column].isdecimal() and len(item[column]) < 9 for column in ("list", "position")):
        return "list and position must be whole numbers"
    if item["kind"] not in KINDS:
        return f"kind must be {' or '.join(KINDS)}"
    return fault_for_task(item, item["task"])


def _in_order(by_position: dict[int, Item]) -> list[Item]:
    """Practice comes first, and does not count towards the list's length."""
    items = [by_position[position] for position in sorted(by_position)]
    practice = [item for item in items if item["kind"] == "practice"]
    rated = [item for item in items if item["kind"] != "practice"]
    return [item | {"list_length": str(len(rated))} for item in practice + rated]


def sentences_of(item: Item) -> list[str]:
    return [item[column] for column in PAIR] if is_pair(item) else [item["sentence"]]
