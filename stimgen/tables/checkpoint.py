"""Finished parts of a long run, kept beside its output until that is written."""

import glob
import json
import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from stimgen.resources import digest

log = logging.getLogger(__name__)

CHECKPOINT_FORMAT = 1


class Checkpoint:
    """One JSON line a part. The file is named for the settings, so runs that differ are never mixed."""

    def __init__(self, output: Path | None, settings: object) -> None:
        self.parts: dict[str, list[Any]] = {}
        self._path = output and output.with_name(f"{output.name}.{digest(settings)[:10]}.partial")
        if not output or not self._path:
            return
        if self._path.exists():
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, KeyError, TypeError):  # A kill can cut a line short.
                    record = json.loads(line)
                    self.parts[record["part"]] = record["rows"]
        elif others := sorted(output.parent.glob(f"{glob.escape(output.name)}.*.partial")):
            log.warning(
                "%s is an unfinished run with other settings. It is kept; this run starts anew.", others[0]
            )

    def save(self, part: str, rows: list[Any]) -> None:
        self.parts[part] = rows
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                # The line break comes first, to close any line that was cut short.
                file.write("\n" + json.dumps({"format": CHECKPOINT_FORMAT, "part": part, "rows": rows}))
                file.flush()
                os.fsync(file.fileno())

    def remove(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)
