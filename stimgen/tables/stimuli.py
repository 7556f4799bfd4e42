"""The stimulus table: one row a sentence."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from stimgen.resources import digest
from stimgen.tables.cells import Cell, as_displayed, cell_for, table_of
from stimgen.tables.numbers import AmbiguousNumber, numbers

Row = dict[str, object]

LEADING_COLUMNS = ("id", "verb", "sense", "gloss", "sentence")
SLOT_COLUMNS = ("subject", "object")
SCORE_COLUMNS = ("surprisal", "naturalness", "typicality", "sense_fit")
TRAILING_COLUMNS = ("source", "rank", *SCORE_COLUMNS, "flags")
RESERVED_COLUMNS = frozenset(
    [*LEADING_COLUMNS, *TRAILING_COLUMNS, "prompt_surprisal", "original", "location"]
)
_OTHER_NUMBERS = ("rank", "prompt_surprisal", "sense_confidence", "subject_frequency", "object_frequency")

# The flags that scoring sets, and so replaces when a table is scored again.
SCORE_FLAGS = (
    "unnatural",
    "atypical",
    "doubtful-sense",
    "possible-idiom",
    "possibly-upsetting",
    "uncalibrated",
)
NO_VERB = "verb-not-found"
SEPARATOR = "; "


def stimulus_id(verb: str, sense: str, sentence: str) -> str:
    # The verb in front keeps a spreadsheet from reading an id such as 12e34567 as a number.
    return f"{verb or 'item'}-{digest([verb, sense, as_displayed(sentence)])[:10]}"


def is_stimulus_id(text: str) -> bool:
    return bool(re.search(r"-[0-9a-f]{10}$", text))


def stimulus_table(
    rows: Sequence[Mapping[str, object]], slots: Iterable[str], added: Iterable[str] = ()
) -> pd.DataFrame:
    """The fixed columns in their order, then any others. A score that is not known is missing."""
    columns = [
        *LEADING_COLUMNS,
        *SLOT_COLUMNS,
        *slots,
        *TRAILING_COLUMNS,
        *added,
        *(key for row in rows for key in row),
    ]
    table = table_of(rows, columns)
    table = table.astype({**dict.fromkeys(SCORE_COLUMNS, float), "rank": int})
    for column in (*SLOT_COLUMNS, "flags"):
        table[column] = table[column].astype(object).where(table[column].notna(), "").astype(str)
    return table


def flags_of(cell: str) -> list[str]:
    return [flag for flag in map(str.strip, cell.split(";")) if flag]


def with_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """Mark the text in stimgen's own numeric columns as numbers, for Python, JSON and workbooks.

    A CSV file still gets the text as it was. A column that holds anything but clear numbers is left alone.
    """
    result = table.fillna("")
    for column in table.columns.intersection([*SCORE_COLUMNS, *_OTHER_NUMBERS]):
        cells = result[column]
        try:
            values = numbers(cells)
        except AmbiguousNumber:
            continue
        is_code = cells.astype(str).str.match(r"0\d")
        if is_code.any() or not (values.notna() | cells.isin(["", "NA"])).all():
            continue
        is_whole = column not in SCORE_COLUMNS and cells.astype(str).str.fullmatch(r"-?\d{1,15}|NA|").all()
        marked = [_as_number(cell, value, is_whole) for cell, value in zip(cells, values, strict=True)]
        if column in SCORE_COLUMNS:
            marked = [_as_score(cell) for cell in marked]
        result[column] = pd.Series(marked, table.index, dtype=object)
    return result


def _as_number(cell: object, value: float, is_whole: bool) -> object:
    if type(cell) is not str:  # It has its type already.
        return cell
    number = None if pd.isna(value) else int(value) if is_whole else value
    return Cell(cell, number, dtype=pd.Int64Dtype() if is_whole else np.dtype(float))


def _as_score(cell: object) -> object:
    """A workbook does not tell 40.0 from 40."""
    if isinstance(cell, Cell) and type(cell.value) is int and cell.dtype is None:
        return cell_for(float(cell.value), cell.number_format)
    return cell
