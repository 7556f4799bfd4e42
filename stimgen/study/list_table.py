"""A table of lists, checked, as the exporters and the readers of results need it."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from stimgen.defaults import TASKS
from stimgen.errors import StimgenError
from stimgen.resources import PathLike
from stimgen.study.items import PAIR, Item, fault_for_task, read_items

LIST_COLUMNS = ("list", "position", "kind", "block", "task", "expected", "feedback")
KINDS = ("target", "calibration", "practice")
# On every platform, our columns carry this. It keeps them apart from the platform's own, such as `item`.
PREFIX = "stim_"


class Study(NamedTuple):
    task: str
    lists: dict[int, list[Item]]  # Each in its order.
    path: Path | None


def read_study(source: PathLike | pd.DataFrame) -> Study:
    items = read_items(source, LIST_COLUMNS)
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
        if not all(item[column].isdecimal() and len(item[column]) < 9 for column in ("list", "position")):
            problem = "list and position must be whole numbers"
        elif item["kind"] not in KINDS:
            problem = f"kind must be {' or '.join(KINDS)}"
        elif fault := fault_for_task(item, task):
            problem = fault
        elif lists.setdefault(int(item["list"]), {}).setdefault(int(item["position"]), item) is not item:
            problem = f"list {item['list']} has position {item['position']} twice"
        else:
            continue
        raise StimgenError(f"{items.name}, row {row}: {problem}.")
    ordered = {}
    for number, own in sorted(lists.items()):
        length = str(sum(item["kind"] != "practice" for item in own.values()))
        positions = sorted(own, key=lambda at: (own[at]["kind"] != "practice", at))
        ordered[number] = [own[at] | {"list_length": length} for at in positions]
    return Study(task, ordered, items.path)


def sentences_of(item: Item) -> list[str]:
    return [item[column] for column in PAIR] if item.get(PAIR[0]) else [item["sentence"]]
