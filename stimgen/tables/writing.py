"""Writing a table, in the format that its name asks for, with its manifest."""

import os
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.resources import atomic, file_sha256, write_json
from stimgen.tables.cells import Cell
from stimgen.tables.formulas import guard
from stimgen.tables.json_lines import json_lines_text
from stimgen.tables.manifest import manifest_header, manifest_path
from stimgen.tables.workbook_writing import workbook_bytes

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")


def check_output(path: Path, inputs: Iterable[object] = (), *, suffixes: tuple[str, ...] = SUFFIXES) -> None:
    """Fail before the work, not after it. Inputs that are no files are passed over."""
    if path.suffix.lower() not in suffixes:
        raise StimgenError(f"The name of the output, {path}, must end in {' or '.join(suffixes)}.")
    if path.is_dir():
        raise StimgenError(f"The output, {path}, is a folder.")
    files = [os.path.expanduser(each) for each in inputs if isinstance(each, str | os.PathLike)]
    for written in filter(os.path.exists, (path, manifest_path(path))):
        if any(os.path.exists(file) and written.samefile(file) for file in files):
            raise StimgenError(f"The output, {written}, is also an input. Choose another name.")
        try:
            written.open("r+b").close()
        except PermissionError:  # Windows can't replace a file that Excel has open.
            raise StimgenError(f"{written} is read-only, or open in another program.") from None
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise StimgenError(f"Can't write {path}: {folder} is not a folder that you may write in.")


def write_table(table: pd.DataFrame, path: Path, manifest: Mapping[str, object]) -> None:
    suffix = path.suffix.lower()
    # Neither replaces its old file until both are written.
    with atomic(manifest_path(path)) as beside, atomic(path) as temporary:
        if suffix == ".xlsx":
            temporary.write_bytes(workbook_bytes(table))
        elif suffix == ".jsonl":
            temporary.write_bytes(json_lines_text(table).encode())
        else:
            # Excel takes a file for UTF-8 only if it has a byte-order mark.
            guarded(table).to_csv(
                temporary, sep="\t" if suffix == ".tsv" else ",", index=False, encoding="utf-8-sig"
            )
        written = {"file": path.name, "rows": len(table), "sha256": file_sha256(temporary)}
        write_json(beside, {**manifest_header(), "output": written, **manifest})


def guarded(table: pd.DataFrame) -> pd.DataFrame:
    """The table for a CSV file: a user's cells as they were, but none that a spreadsheet would run."""
    result = table.copy()
    for position, (_, cells) in enumerate(table.items()):
        if cells.dtype.kind == "O":
            result.isetitem(position, pd.Series([_as_csv(cell) for cell in cells], table.index, dtype=object))
    return result.rename(columns=_as_csv)


def _as_csv(cell: object) -> object:
    if isinstance(cell, Cell):
        if isinstance(cell.value, str):
            return guard(str(cell.value))
        if isinstance(cell.value, datetime) and "h" not in cell.number_format.lower():
            return cell.removesuffix(" 00:00:00")  # Workbooks and pandas keep a date as its midnight.
    return guard(str(cell)) if isinstance(cell, str) else cell
