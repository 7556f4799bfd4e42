"""A table with a row a rating: a user's own, or one that `results` wrote."""

import logging

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.study.results.columns import COLUMNS
from stimgen.tables.columns import renaming_note, set_apart
from stimgen.tables.stimuli import is_stimulus_id

log = logging.getLogger(__name__)


def plain_trials(table: pd.DataFrame, name: str) -> pd.DataFrame:
    if "id" in table:
        with_own_id = table[(table["id"] != "") & ~table["id"].map(is_stimulus_id).astype(bool)]
        sentences = with_own_id.groupby("id")["sentence" if "sentence" in table else "sentence1"].nunique()
        if len(shared := sentences[sentences > 1]):
            raise StimgenError(
                f"{name}: the id {shared.index[0]} has several sentences, but an id names one item. "
                "Rename that column."
            )
    taken = ["session", "started", "preview", "list_length", "feedback"]
    if "z" in table and not set(COLUMNS) <= set(table):  # It is not from `results`.
        taken.append("z")
    clashing = set_apart(table.columns, taken)
    if clashing:
        log.warning(renaming_note(clashing))
    # `analyze` goes by a table's own z-scores, so that column stays as well.
    kept_z = {"z": table["z"]} if "z" in clashing else {}
    return table.rename(columns=clashing).assign(session=table["participant"], **kept_z)
