"""Writing a table, in the format that its name asks for, with its manifest."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.resources import atomic
from stimgen.tables.formulas import guard
from stimgen.tables.manifest import write_manifest

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")


def check_output(path: Path, inputs: Iterable[Path] = (), *, suffixes: tuple[str, ...] = SUFFIXES) -> None:
    """Fail before the work, not after it."""
    if path.suffix.lower() not in suffixes:
        raise StimgenError(f"The name of the output, {path}, must end in {' or '.join(suffixes)}.")
    if path.is_dir():
        raise StimgenError(f"The output, {path}, is a folder.")
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise StimgenError(f"The output, {path}, is also an input. Choose another name.")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise StimgenError(f"Can't write {path}: {folder} is not a folder that you may write in.")


def write_table(table: pd.DataFrame, path: Path, manifest: Mapping[str, object]) -> None:
    suffix = path.suffix.lower()
    with atomic(path) as temporary:
        if suffix == ".xlsx":
            _write_sheet(table, temporary)
        elif suffix == ".jsonl":
            table.to_json(temporary, orient="records", lines=True, force_ascii=False)
        else:
            # Excel takes a file for UTF-8 only if it has a byte-order mark.
            guarded(table).to_csv(
                temporary, sep="\t" if suffix == ".tsv" else ",", index=False, encoding="utf-8-sig"
            )
    write_manifest(path, len(table), manifest)


def guarded(table: pd.DataFrame) -> pd.DataFrame:
    """The table with no cell that a spreadsheet would take for a formula."""
    return table.map(lambda cell: guard(cell) if isinstance(cell, str) else cell).rename(columns=guard)


def _write_sheet(table: pd.DataFrame, path: Path) -> None:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        table.replace(ILLEGAL_CHARACTERS_RE, " ", regex=True).to_excel(
            writer, index=False, freeze_panes=(1, 0)
        )
        for row in writer.book.active.iter_rows():
            for cell in row:
                if cell.data_type in (
                    "f",
                    "e",
                ):  # openpyxl takes "=..." for a formula and "#N/A" for an error.
                    cell.data_type = "s"
