"""What a reviewer is given: the stimuli, doubtful ones first, as a sheet or a web page."""

from pathlib import Path

import pandas as pd

from stimgen.resources import digest
from stimgen.study.items import Item, by_sense, is_spare
from stimgen.study.pages import render
from stimgen.tables.cells import table_of
from stimgen.tables.stimuli import with_numbers

SHEET_COLUMNS = ("id", "verb", "sense", "gloss", "sentence", "decision", "flags", "typicality", "sense_fit")


def review_sheet(rows: list[Item]) -> pd.DataFrame:
    sheet = table_of([row for sense in _doubtful_first(rows) for row in sense]).assign(decision="")
    return with_numbers(sheet[[column for column in SHEET_COLUMNS if column in sheet]])


def review_page(rows: list[Item], path: Path) -> str:
    senses = [
        [{column: row.get(column, "") for column in SHEET_COLUMNS} for row in sense]
        for sense in _doubtful_first(rows)
    ]
    storage_key = digest(sorted((row["id"], row["sentence"]) for row in rows))[:16]
    return render("review.html", senses=senses, key=storage_key, name=path.stem)


def _doubtful_first(rows: list[Item]) -> list[list[Item]]:
    senses = sorted(by_sense(rows), key=_share_flagged, reverse=True)
    return [sorted(sense, key=_place_in_sense) for sense in senses]


def _share_flagged(sense: list[Item]) -> float:
    chosen = [row for row in sense if not is_spare(row)]
    return sum(bool(row.get("flags")) for row in chosen) / max(1, len(chosen))


def _place_in_sense(row: Item) -> int:
    """Flagged sentences, then the others, then the spares."""
    if is_spare(row):
        return 2
    return 0 if row.get("flags") else 1
