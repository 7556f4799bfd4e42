"""Qualtrics's export, which has a row a participant and a column for each loop of a slider question."""

import html
import re
from typing import NamedTuple

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.study.items import Item
from stimgen.study.list_table import Study

# Loop 3 of a question is 3_list1_1; in old files it is list1_1(3).
_LOOPED = re.compile(r"(?P<loop>\d{1,6})_.+|.+\((?P<old>\d{1,6})\)")
_SEEN_BUT_UNANSWERED = "-99"
_PREVIEW_STATUSES = ("1", "2", "Survey Preview", "Survey Test")


class Slider(NamedTuple):
    column: str
    item: Item | None  # None if the lists have no item in that place.


def qualtrics_trials(table: pd.DataFrame, name: str, study: Study | None) -> pd.DataFrame:
    if study is None:
        raise StimgenError(
            f"{name} is from Qualtrics, whose files lack the sentences. Give the lists with --lists."
        )
    rows = table.to_dict("index")
    second_header: dict[str, str] = next(iter(rows.values()), {})
    sliders = _sliders(table, name, study)
    _check_order(sliders, second_header, name, study)
    # In old files the first columns are V1, V2 and so on, and the second row has their names.
    names = {
        column: label if re.fullmatch(r"[vV]\d+", column) else column
        for column, label in second_header.items()
    }
    trials, row_numbers = [], []
    for number, row in rows.items():
        about = {names[column].lower(): cell for column, cell in row.items()}
        response = about.get("responseid", "")
        is_header = response.lower().replace(" ", "") == "responseid" or "ImportId" in response
        if is_header:
            continue
        sitting = {
            "session": response,
            "participant": about.get("prolific_pid") or response,
            "started": about.get("startdate", ""),
            "preview": "yes" if about.get("status") in _PREVIEW_STATUSES else "",
        }
        own = [sitting | {"rating": ""}]
        for column, item in sliders:
            if row[column] in ("", _SEEN_BUT_UNANSWERED):
                continue
            if item is None:
                raise StimgenError(f"{name} has the column {column}, but the lists have no such item.")
            own.append(item | sitting | {"rating": row[column]})
        trials += own
        row_numbers += [number] * len(own)
    return pd.DataFrame(trials, row_numbers, dtype=object).fillna("")


def _sliders(table: pd.DataFrame, name: str, study: Study) -> list[Slider]:
    sliders = []
    for column in table:
        looped, list_number = _LOOPED.fullmatch(column), _list_of(column, study)
        if looped and list_number is not None:
            items, loop = study.lists.get(list_number, []), int(looped["loop"] or looped["old"])
            sliders.append(Slider(column, items[loop - 1] if 1 <= loop <= len(items) else None))
    if not sliders:
        raise StimgenError(
            f"{name} has no column such as 1_list1_1. Name each list's slider question list1, list2…"
        )
    return sliders


def _check_order(sliders: list[Slider], second_header: dict[str, str], name: str, study: Study) -> None:
    """Under a looped column's name, Qualtrics repeats the loop's first field, which is our id."""
    ids = {item["id"] for item in study.items()}
    for column, item in sliders:
        named = ids.intersection(html.unescape(second_header.get(column, "")).split(" - "))
        if named and item and item["id"] not in named:
            raise StimgenError(f"{name}: {column} is the item {named.pop()}, but not so in these lists.")


def _list_of(column: str, study: Study) -> int | None:
    """With one list, the slider need not be renamed."""
    if named := re.search(r"(?i)(?:^|_)list(\d{1,6})(?:_1)?(?:\(|$)", column):
        return int(named[1])
    if len(study.lists) == 1 and re.search(r"Q(ID)?\d+_1(\(|$)", column):
        return next(iter(study.lists))
    return None
