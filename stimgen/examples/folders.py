"""Prepared data and trained models each lie in a folder, with a JSON record of how they were made."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from stimgen.errors import StimgenError
from stimgen.tables.writing import check_output


def read_record(path: Path, format_version: int, command: str) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        newer = record["format_version"] > format_version
    except (OSError, ValueError, KeyError, TypeError):
        raise StimgenError(
            f"{path.parent} has no sound {path.name}. `{command}` makes such a folder."
        ) from None
    if newer:
        raise StimgenError(f"{path.parent} was made by a newer stimgen. Upgrade to use it.")
    return record


def check_own_folder(folder: Path, record: str, files: Iterable[str], inputs: Sequence[Path] = ()) -> None:
    """Only a folder with our record may have its files replaced."""
    if (folder / record).exists():
        try:
            json.loads((folder / record).read_bytes())["stimgen_version"]
        except (ValueError, KeyError, TypeError):
            raise StimgenError(
                f"{folder} already has a {record}, from something else. Choose another folder."
            ) from None
    for name in files:
        check_output(folder / name, inputs, suffixes=(Path(name).suffix,))
        if (folder / name).exists() and not (folder / record).exists():
            raise StimgenError(f"{folder} already has a {name}, from something else. Choose another folder.")
