"""PCIbex's results file."""

import html
import re
from urllib.parse import unquote

import pandas as pd

from stimgen.study.list_table import PREFIX
from stimgen.study.results.readers.exported import items_of, not_ours


def pcibex_trials(text: str, name: str) -> pd.DataFrame:
    """Comments declare the columns, and may declare any of them anew further down."""
    columns: dict[int, str] = {}
    trials = {}
    for number, line in enumerate(text.splitlines(), 1):
        if declared := re.fullmatch(r"# (?P<place>\d{1,4})\. (?P<name>.*?)\.?,*\s*", line):
            columns[int(declared["place"]) - 1] = declared["name"]
        elif line.strip(", ") and not line.startswith("#"):
            cells = line.split(",")
            record = {columns.get(at, ""): html.unescape(unquote(cell)) for at, cell in enumerate(cells)}
            if record.get("Parameter") == "Choice" and f"{PREFIX}id" in record:
                received, address_hash = cells[:2]
                trials[number] = _trial(record, received, address_hash)
    if not trials:
        raise not_ours(name, "PCIbex")
    table = pd.DataFrame(list(trials.values()), list(trials), dtype=object).fillna("")
    return items_of(table).assign(**table[["session", "participant", "started", "rating"]])


def _trial(record: dict[str, str], received: str, address_hash: str) -> dict[str, str]:
    sitting = f"{received}-{address_hash}"  # Results are sent once a sitting.
    participant = record.get("participant", "")
    if participant in ("", "undefined", "NULL"):
        participant = sitting
    item = {column: cell for column, cell in record.items() if column.startswith(PREFIX)}
    return item | {
        "session": sitting + participant,
        "participant": participant,
        "started": received,
        "rating": "" if record.get("Value") == "NA" else record.get("Value", ""),
    }
