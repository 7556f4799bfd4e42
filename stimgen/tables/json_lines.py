"""Reading and writing JSON Lines: one object a row."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stimgen.errors import StimgenError
from stimgen.tables.cells import cell_for
from stimgen.tables.header import Line
from stimgen.tables.values import column_values


def json_lines(text: str, path: Path) -> list[Line]:
    records = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                records[number] = {**json.loads(line)}
            except (ValueError, TypeError, RecursionError):
                raise StimgenError(f"{path}, line {number}: each line must be one JSON object.") from None
    header = list(dict.fromkeys(key for record in records.values() for key in record))
    lines = [Line(0, header)]
    for number, record in records.items():
        lines.append(Line(number, [cell_for(record.get(key)) for key in header]))
    return lines


def json_lines_text(table: pd.DataFrame) -> str:
    names = [str(name) for name in table.columns]
    columns = [[_finite(value) for value in column_values(cells)] for _, cells in table.items()]
    records = (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
    return "".join(
        json.dumps(record, ensure_ascii=False, separators=(",", ":"), default=_plain) + "\n"
        for record in records
    )


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and math.isinf(value) else value


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
