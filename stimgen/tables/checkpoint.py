"""Finished parts of a long run, kept beside its output until that is written."""

import glob
import json
import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from stimgen.errors import StimgenError
from stimgen.resources import digest
from stimgen.tables.manifest import library_versions
from stimgen.version import __version__

log = logging.getLogger(__name__)

CHECKPOINT_FORMAT = 1


def checkpoint_file(output: Path, settings: object) -> Path:
    return output.with_name(f"{output.name}.{digest(settings)[:10]}.partial")


def checkpoint_files(output: Path) -> list[Path]:
    return sorted(output.parent.glob(f"{glob.escape(output.name)}.*.partial"))


class Checkpoint:
    """One JSON line a part. The file is named for the settings, so runs that differ are never mixed."""

    def __init__(self, output: Path | None, settings: object) -> None:
        self.parts: dict[str, list[Any]] = {}
        self.other_versions: list[dict[str, str]] = []  # Those that made parts before an upgrade.
        self._path = output and checkpoint_file(output, settings)
        if not output or not self._path:
            return
        self._versions = {"stimgen": __version__, **library_versions()}
        if self._path.exists():
            self._read(self._path)
        elif others := checkpoint_files(output):
            log.warning(
                "%s is an unfinished run with other settings. It is kept; this run starts anew.", others[0]
            )

    def save(self, part: str, rows: list[Any]) -> None:
        self.parts[part] = rows
        if self._path:
            record = {
                "format_version": CHECKPOINT_FORMAT,
                "versions": self._versions,
                "part": part,
                "rows": rows,
            }
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps(record))  # The break comes first, to close a line cut short.
                file.flush()
                os.fsync(file.fileno())

    def remove(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)

    def _read(self, path: Path) -> None:
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, KeyError, TypeError):  # A kill can cut a line short.
                record = json.loads(line)
                if record["format_version"] > CHECKPOINT_FORMAT:
                    raise StimgenError(f"{path} was written by a later stimgen. Upgrade, or delete it.")
                if record["versions"] not in (self._versions, *self.other_versions):
                    self.other_versions.append(record["versions"])
                self.parts[record["part"]] = record["rows"]
        if self.other_versions:
            log.warning(
                "%s was begun with other versions of stimgen or its libraries. Its rows are used, and may "
                "differ from a new run's; delete it to start anew.",
                path,
            )
