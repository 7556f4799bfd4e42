"""The stimulus table: one row a sentence."""

import re
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from stimgen.resources import digest
from stimgen.tables.reading import as_displayed, numbers

Row = dict[str, object]

LEADING_COLUMNS = ("id", "verb", "sense", "gloss", "sentence")
SLOT_COLUMNS = ("subject", "object")
SCORE_COLUMNS = ("surprisal", "naturalness", "typicality", "sense_fit")
TRAILING_COLUMNS = ("source", "rank", *SCORE_COLUMNS, "flags")
RESERVED_COLUMNS = frozenset(
    [*LEADING_COLUMNS, *TRAILING_COLUMNS, "prompt_surprisal", "original", "location"]
)
_OTHER_NUMBERS = ("rank", "prompt_surprisal", "sense_confidence", "subject_frequency", "object_frequency")

# The flags that scoring sets, and so replaces when a table is scored again.
SCORE_FLAGS = ("unnatural", "atypical", "doubtful-sense", "uncalibrated")
NO_VERB = "verb-not-found"
SEPARATOR = "; "


def stimulus_id(verb: str, sense: str, sentence: str) -> str:
    # The verb in front keeps a spreadsheet from reading an id such as 12e34567 as a number.
    return f"{verb or 'item'}-{digest([verb, sense, as_displayed(sentence)])[:10]}"


def is_stimulus_id(text: str) -> bool:
    return bool(re.search(r"-[0-9a-f]{10}$", text))


def stimulus_table(
    rows: Sequence[Mapping[str, object]], slots: Iterable[str], added: Iterable[str] = ()
) -> pd.DataFrame:
    """The fixed columns in their order, then any others. A score that is not known is missing."""
    columns = [
        *LEADING_COLUMNS,
        *SLOT_COLUMNS,
        *slots,
        *TRAILING_COLUMNS,
        *added,
        *(key for row in rows for key in row),
    ]
    table = pd.DataFrame(list(rows), columns=list(dict.fromkeys(columns)))
    table = table.astype({**dict.fromkeys(SCORE_COLUMNS, float), "rank": int})
    for column in (*SLOT_COLUMNS, "flags"):
        table[column] = table[column].astype(object).where(table[column].notna(), "").astype(str)
    return table


def flags_of(cell: str) -> list[str]:
    return [flag for flag in map(str.strip, cell.split(";")) if flag]


def with_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """A table of text with stimgen's own numeric columns as numbers again, unless they hold other text."""
    result = table.fillna("")
    for column in table.columns.intersection([*SCORE_COLUMNS, *_OTHER_NUMBERS]):
        values = numbers(result[column])
        if (values.notna() | result[column].isin(["", "NA"])).all():
            whole = column == "rank" and (values.dropna() % 1 == 0).all() and not (values.abs() > 1e9).any()
            result[column] = values.astype("Int64") if whole else values
    return result
