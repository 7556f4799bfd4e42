"""Reading numbers from text, where a comma may mark decimals or thousands."""

import re

import pandas as pd

from stimgen.errors import StimgenError

# These never reach a thousand, so a comma in them marks decimals.
SMALL_COLUMNS = ("rating", "z", "surprisal", "naturalness", "typicality", "sense_fit")

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_WITH_COMMA = re.compile(r"[+-]?\d*,\d+")


class AmbiguousNumber(StimgenError):
    pass


def numbers(cells: pd.Series) -> pd.Series:
    """Anything that is no number is missing. The column as a whole decides what its commas mark."""
    text = cells.astype(object).fillna("").astype(str)
    if cells.name not in SMALL_COLUMNS and _commas_mark_thousands(text):
        text = text.map(lambda cell: cell.replace(",", "") if _GROUPED.fullmatch(cell) else cell)
    else:
        text = text.str.replace(",", ".")
    values = pd.to_numeric(text, errors="coerce").astype(float)
    return values.where(values.abs() < float("inf"))


def are_numbers(cells: pd.Series) -> bool:
    """Whatever their commas mark."""
    return bool(numbers(cells.map(lambda cell: cell.replace(",", ""))).notna().all())


def _commas_mark_thousands(text: pd.Series) -> bool:
    with_comma = [cell for cell in text if "," in cell]
    ambiguous = [cell for cell in with_comma if _AMBIGUOUS.fullmatch(cell)]
    clear = [cell for cell in with_comma if not _AMBIGUOUS.fullmatch(cell)]
    thousands = any(map(_GROUPED.fullmatch, clear))  # 1,204,500 or 1,204.5
    decimals = any(map(_WITH_COMMA.fullmatch, clear))  # 82,9 or 0,125
    if ambiguous and thousands == decimals:
        cell = ambiguous[0]
        raise AmbiguousNumber(
            f"In the column {text.name}, '{cell}' could be {cell.replace(',', '')} or "
            f"{cell.replace(',', '.')}. Write its numbers with no thousands separator, and a decimal point."
        )
    return thousands
