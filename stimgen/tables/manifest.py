"""The JSON file beside each output, which says how it was made."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import pandas as pd

from stimgen.resources import PathLike, file_sha256
from stimgen.version import __version__

MANIFEST_FORMAT = 1


def library_versions() -> dict[str, str]:
    """Of those that can change a result."""
    versions = {}
    for name in ("llama-cpp-python", "lemminflect", "numpy", "onnxruntime", "wordfreq"):
        with suppress(PackageNotFoundError):  # A GPU build may go by another name.
            versions[name] = version(name)
    return versions


def describe_files(files: Mapping[str, Path]) -> dict[str, dict[str, str]]:
    return {role: {"file": str(path), "sha256": file_sha256(path)} for role, path in files.items()}


def manifest_path(table: Path) -> Path:
    return table.with_name(f"{table.name}.manifest.json")


def history_of(source: PathLike | pd.DataFrame) -> list[dict[str, Any]]:
    """The manifests of the steps that made a table, earliest first. Empty if it came from elsewhere."""
    try:
        manifest = dict(
            source.attrs["manifest"]
            if isinstance(source, pd.DataFrame)
            else json.loads(manifest_path(Path(source).expanduser()).read_bytes())
        )
        return [*map(dict, manifest.pop("history", [])), manifest]
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return []


def command_behind(table: Path, *, unchanged: bool = False) -> str | None:
    """The command that wrote a file, going by its manifest. With `unchanged`, only if it is as written."""
    with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
        manifest = json.loads(manifest_path(table).read_bytes())
        if not unchanged or manifest["output"]["sha256"] == file_sha256(table):
            return str(manifest["command"])
    return None


def manifest_header() -> dict[str, object]:
    return {
        "format_version": MANIFEST_FORMAT,
        "stimgen_version": __version__,
        "libraries": library_versions(),
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
    }
