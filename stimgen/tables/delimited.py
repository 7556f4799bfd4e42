"""Reading CSV and its kin, as spreadsheets, R, scripts and word processors write them."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from stimgen.errors import StimgenError
from stimgen.tables.formulas import unguard
from stimgen.tables.header import Line, Required, header_at, names_in

SEPARATORS = ",\t;|"

_QUOTED_CELL = re.compile(r'\s*"((?:[^"]|"")*)"\s*')
# In prose, a comma has a space after it, unless it is inside a number.
_NOT_PROSE = re.compile(r"(?<!\d),\w|\t")


class _BadQuotes(StimgenError):
    pass


def delimited_lines(text: str, path: Path, required: Required) -> list[Line]:
    """The separator is the one that makes a header. If only straightening its quotes does, all are curly."""
    separators = "\t" + SEPARATORS if ".tsv" in path.name.lower() else SEPARATORS  # For a single column.
    rows = [row + "\n" for row in text.replace("\r\n", "\n").replace("\r", "\n").split("\n")]
    for straighten in (False, True):
        if straighten:
            rows = [re.sub("[“”]", '"', row) for row in rows]
        for separator in separators:
            start = header_at(_parsed(rows, path, separator, skipinitialspace=True), required)
            if start is not None:
                return _with_header(rows, path, separator, start)
    return list(_parsed(text.splitlines(keepends=True), path, ",", skipinitialspace=True, strict=True))


def _with_header(rows: list[str], path: Path, separator: str, start: int) -> list[Line]:
    top = list(islice(_parsed(rows, path, separator, skipinitialspace=True), start + 1))
    header = top[start]
    header_row, body = rows[header.number - 1], rows[header.number :]
    rows = list(_with_typed_quotes(rows, separator))
    # Whoever types spaces around the names means nothing by those around the cells.
    is_padded = any(name != name.strip() for name in header_row.rstrip("\n").split(separator))
    skip_spaces = is_padded or _has_space_before_quoted_cell(rows, separator)
    is_one_column = len(header.cells) == 1 and names_in(header) == {"sentence"}
    try:
        lines = list(_parsed(rows, path, separator, skipinitialspace=skip_spaces, strict=True))
    except _BadQuotes:
        if is_one_column:
            return [*top, *_whole_lines(body, header.number + 1)]
        lines = list(_parsed(rows, path, separator, quoting=csv.QUOTE_NONE))
        if '"' in header_row or not (separator == "\t" or _quotes_are_text(lines)):
            raise
    if _has_row_names(lines[start + 1 :], len(header.cells), body, separator):
        lines[start] = Line(header.number, ["", *header.cells])
    elif is_one_column and _is_cut_prose(lines[start + 1 :], rows):
        return [*top, *_whole_lines(rows[header.number :], header.number + 1)]
    if is_padded:
        return [Line(line.number, [cell.strip() for cell in line.cells]) for line in lines]
    return lines


def _parsed(rows: Iterable[str], path: Path, separator: str, **dialect: Any) -> Iterator[Line]:
    reader = csv.reader(rows, delimiter=separator, **dialect)
    finished = 0
    try:
        for cells in reader:
            finished = reader.line_num
            yield Line(finished, [unguard(cell) for cell in cells])
    except csv.Error as error:
        place = f"{path}, row {finished + 1}"
        if "field limit" in str(error) and reader.line_num == finished + 1:
            raise StimgenError(
                f"{place}: a cell may have {csv.field_size_limit():,} characters at most."
            ) from None
        raise _BadQuotes(
            f"{place}: a quoted cell is not closed, or has text after its closing quote. "
            "Put quotes around the whole cell, and double those inside it."
        ) from None


def _quotes_are_text(lines: list[Line]) -> bool:
    """No cell is wrapped in quotes, and none is cut between two."""
    return not any(
        cell.count('"') % 2 or _QUOTED_CELL.fullmatch(cell) for line in lines for cell in line.cells
    )


def _is_cut_prose(lines: list[Line], rows: list[str]) -> bool:
    """Whether the commas in a list of sentences are punctuation."""
    cut = [rows[line.number - 1] for line in lines if any(line.cells[1:])]
    return bool(cut) and not any(map(_NOT_PROSE.search, cut))


def _whole_lines(rows: list[str], first_number: int) -> Iterator[Line]:
    for number, row in enumerate(rows, first_number):
        quoted = _QUOTED_CELL.fullmatch(row)
        yield Line(number, [unguard(quoted[1].replace('""', '"') if quoted else row.strip())])


def _with_typed_quotes(rows: list[str], separator: str) -> Iterator[str]:
    """Curly quotes around a cell such as “strike, hard” were meant as straight ones. Others are text."""
    mark = re.escape(separator)
    whole_cell = re.compile(f"(?<![^{mark}]) *“([^“”]*)” *(?![^{mark}\n])")
    straight_quotes = 0  # While this is odd, a quoted cell runs on over several rows.
    for row in rows:
        if "“" in row and '"' not in row and straight_quotes % 2 == 0:
            row = whole_cell.sub(lambda cell: f'"{cell[1]}"' if f"{separator} " in cell[1] else cell[0], row)
        straight_quotes += row.count('"')
        yield row


def _has_space_before_quoted_cell(rows: list[str], separator: str) -> bool:
    before_opening_quotes = "".join(rows).split('"')[:-1:2]
    return any(
        text.endswith(" ") and text.rstrip(" ").endswith((separator, "\n")) for text in before_opening_quotes
    )


def _has_row_names(lines: list[Line], width: int, body: list[str], separator: str) -> bool:
    """R's `write.table` numbers the rows, and leaves that column out of the header."""
    filled = [line.cells for line in lines if any(line.cells)]
    if not filled or not all(len(cells) == width + 1 and cells[0].isdecimal() for cells in filled):
        return False
    # Unquoted, they could as well be item numbers, in rows that each have a stray comma.
    quoted = any(row.startswith(f'"{filled[0][0]}"{separator}') for row in body)
    return quoted or (separator == "\t" and any(cells[-1] for cells in filled))
