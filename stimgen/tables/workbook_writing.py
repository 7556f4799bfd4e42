"""Writing a table as an Excel workbook, with each of a user's cells as it was."""

import datetime
import io
import math
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from stimgen.errors import StimgenError
from stimgen.tables.cells import GENERAL, Cell, SheetError, is_missing, text_of, value_of
from stimgen.tables.stimuli import LEADING_COLUMNS

# Excel's own limits.
MAX_CELL_LENGTH = 32_767
MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384

_PLAIN_NUMBER = re.compile(r"(-?(0|[1-9][0-9]{0,8})(\.(0|(?!0000)[0-9]{0,5}[1-9]))?)?")


def workbook_bytes(table: pd.DataFrame) -> bytes:
    """Built in memory, since openpyxl leaves its file open when the disk is full."""
    import openpyxl

    if len(table) >= MAX_ROWS or len(table.columns) > MAX_COLUMNS:
        raise StimgenError(f"A workbook holds {MAX_ROWS:,} rows of {MAX_COLUMNS:,} cells. Write a .csv file.")
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title, sheet.freeze_panes = "Sheet1", "A2"
    for column, (name, cells) in enumerate(table.items(), 1):
        if name not in LEADING_COLUMNS and are_plain_numbers(cells):
            cells = [float(cell) if cell else None for cell in cells]
        for row, cell in enumerate([name, *cells], 1):
            _put(cell, sheet.cell(row, column))
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def are_plain_numbers(cells: Iterable[object]) -> bool:
    """Text with no type, as from a CSV file, that Excel should be able to sum. 007 and 1.10 stay text."""
    return all(type(cell) is str and _PLAIN_NUMBER.fullmatch(cell) for cell in cells)


def _put(cell: object, target: Any) -> None:
    value = value_of(cell)
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if is_missing(value) or (isinstance(value, str) and not value):
        return
    if isinstance(value, bool | SheetError) or _is_local_time(value):
        target.value = value
    elif isinstance(value, int | float | Decimal) and math.isfinite(value):
        # Given a number, openpyxl would round it to 16 digits.
        target.value, target.data_type = str(value).removesuffix(".0"), "n"
    else:
        _put_text(text_of(value), target)
    if isinstance(cell, Cell) and cell.number_format != GENERAL:
        target.number_format = cell.number_format


def _is_local_time(value: object) -> bool:
    """Excel has no time zones."""
    is_time = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
    return is_time and getattr(value, "tzinfo", None) is None


def _put_text(text: str, target: Any) -> None:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(text) > MAX_CELL_LENGTH:
        raise StimgenError(
            f"Row {target.row} of the output has a cell of {len(text):,} characters, and a workbook holds "
            f"{MAX_CELL_LENGTH:,} at most. Write a .csv file."
        )
    target.value = ILLEGAL_CHARACTERS_RE.sub(" ", text)
    target.data_type = "s"  # openpyxl takes "=..." for a formula and "#N/A" for an error.
