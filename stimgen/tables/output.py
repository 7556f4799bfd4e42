"""Where a command's table goes: checked before the work, resumed during it, and written after it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from stimgen.resources import PathLike
from stimgen.tables.checkpoint import Checkpoint
from stimgen.tables.values import as_values
from stimgen.tables.writing import SUFFIXES, check_output, write_table


class Output:
    """With no name, nothing is stored."""

    def __init__(
        self, name: PathLike | None, inputs: Iterable[object] = (), *, suffixes: tuple[str, ...] = SUFFIXES
    ) -> None:
        self.path = None if name is None else Path(name).expanduser()
        self.checkpoint = Checkpoint(None, None)
        if self.path:
            check_output(self.path, inputs, suffixes=suffixes)

    def resume(self, settings: object) -> None:
        self.checkpoint = Checkpoint(self.path, settings)

    def deliver(self, table: pd.DataFrame, manifest: dict[str, Any]) -> pd.DataFrame:
        if self.checkpoint.other_versions:
            manifest = manifest | {"resumed_from": self.checkpoint.other_versions}
        if self.path:
            write_table(table, self.path, manifest)
            self.checkpoint.remove()
        result = as_values(table)
        result.attrs["manifest"] = manifest
        return result
