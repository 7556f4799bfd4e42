"""Turning a table of cells back into the values that the user had."""

from typing import Any

import pandas as pd

from stimgen.tables.cells import Cell, has_cells, is_missing, text_of, value_of
from stimgen.tables.stimuli import LEADING_COLUMNS


def as_values(table: pd.DataFrame) -> pd.DataFrame:
    """The table for a Python caller."""
    result = table.copy()
    for position, (_, cells) in enumerate(table.items()):
        if cells.dtype == object and has_cells(cells):
            result.isetitem(position, _typed(cells).set_axis(table.index))
    return result


def column_values(cells: pd.Series) -> list[Any]:
    """Missing values are None. Rows that stimgen added are empty among text, and missing among the rest."""
    values = [None if is_missing(value) else value for value in map(value_of, cells)]
    if all(value is None or isinstance(value, str) for value in values):
        return values
    return [None if _is_blank(cell) else value for cell, value in zip(cells, values, strict=True)]


def _is_blank(cell: object) -> bool:
    return is_missing(cell) or (type(cell) is str and not cell)


def _typed(cells: pd.Series) -> pd.Series:
    values = column_values(cells)
    kinds = {type(value) for value in values if value is not None}
    if cells.name in LEADING_COLUMNS and str in kinds and len(kinds) > 1:
        # A user's numeric ids beside those of the calibration items could not be sorted.
        return pd.Series([text_of(value) for value in values])
    has_gaps = any(value is None for value in values)
    if has_gaps and kinds in ({int}, {bool}):  # NumPy's types would make floats of them.
        return pd.Series(values, dtype=object).convert_dtypes()
    dtypes = {cell.dtype if isinstance(cell, Cell) else None for cell in cells if not _is_blank(cell)}
    dtype = dtypes.pop() if len(dtypes) == 1 else None
    if isinstance(dtype, pd.CategoricalDtype):
        values = [None if _is_blank(cell) else value for cell, value in zip(cells, values, strict=True)]
    return pd.Series(values, dtype=dtype)
