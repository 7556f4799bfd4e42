"""Telling a file's platform from its content."""

import re
from pathlib import Path

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.resources import PathLike
from stimgen.study.items import KNOWN, SENTENCE_COLUMNS
from stimgen.study.list_table import LIST_COLUMNS, PREFIX, Study
from stimgen.study.results.readers.exported import NoRatings
from stimgen.study.results.readers.jspsych import json_records, jspsych_trials
from stimgen.study.results.readers.paper import paper_trials
from stimgen.study.results.readers.pcibex import pcibex_trials
from stimgen.study.results.readers.plain import plain_trials
from stimgen.study.results.readers.psychopy import psychopy_trials
from stimgen.study.results.readers.qualtrics import qualtrics_trials
from stimgen.tables.files import table_text
from stimgen.tables.reading import table_from

HEADERS = ("rating", f"{PREFIX}id", "responseid", "v1", "psychopyversion", "trial_type")
PLAIN = "table"
PAPER = "Cao et al."
_OTHER_COLUMNS = ("participant", "prolific_pid", "z", "rater_id", *KNOWN, *LIST_COLUMNS)


def read_trials(source: PathLike | pd.DataFrame, study: Study | None) -> tuple[str, pd.DataFrame]:
    """The platform's name, and the trials."""
    if not isinstance(source, pd.DataFrame) and _may_be_any_text(Path(source)):
        text = table_text(Path(source).expanduser()).strip()
        if not text:
            raise NoRatings(f"{source} is empty.")
        if re.match(r"\[\s*[{\]]", text):
            return "jsPsych", jspsych_trials(json_records(text, str(source)), str(source))
        if text.startswith("#") and re.search(r"(?m)^# 1\. ", text):
            return "PCIbex", pcibex_trials(text, str(source))
    table, name, _ = table_from(
        source, required=HEADERS, known=_OTHER_COLUMNS, preferred=("participant", "rating", *SENTENCE_COLUMNS)
    )
    if "trial_type" in table and "rating" not in table:
        return "jsPsych", jspsych_trials(table, name)
    if {"responseid", "v1"} & set(table) and "rating" not in table:
        return "Qualtrics", qualtrics_trials(table, name, study)
    if {f"{PREFIX}id", "psychopyversion"} & set(table):
        return "PsychoPy", psychopy_trials(table, name)
    if "rater_id" in table and {"sentence_type", "pair_type"} & set(table):
        return PAPER, paper_trials(table, name)
    if "participant" not in table or not set(SENTENCE_COLUMNS) & set(table):
        raise StimgenError(
            f"{name} is from no known platform, and lacks the columns participant and sentence."
        )
    return PLAIN, plain_trials(table, name)


def _may_be_any_text(path: Path) -> bool:
    """JATOS and PCIbex name their files .txt or .csv, whatever is in them."""
    return {".xlsx", ".jsonl"}.isdisjoint(suffix.lower() for suffix in path.suffixes)
