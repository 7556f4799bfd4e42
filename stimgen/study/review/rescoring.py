"""Putting an edited sentence into its row, with all that follows from it."""

import logging
from typing import Any

import pandas as pd

from stimgen.english.clause import arguments
from stimgen.english.words import words_of, zipf
from stimgen.judge.flags import SEPARATOR
from stimgen.judge.score import score
from stimgen.lexicon.verbset import COLUMNS
from stimgen.study.items import Item
from stimgen.tables.stimuli import SCORE_COLUMNS, SLOT_COLUMNS, flags_of

log = logging.getLogger(__name__)

EDITED = "edited"


def rescored(
    rows: list[Item], edits: dict[str, str], scored_here: bool, **model: Any
) -> tuple[list[Item], object]:
    """The rows, and the record of the model if one was needed.

    Unless the table was `scored_here`, by stimgen, its scores and flags are the user's own, and stay.
    """
    rows = [_edited(row, edits[row["id"]], scored_here) if row["id"] in edits else row for row in rows]
    present = [column for column in SCORE_COLUMNS if column in rows[0]]
    if not edits or not present:
        return rows, None
    if not scored_here:
        log.warning("Edited rows keep their old %s. `stimgen score` gives new scores.", ", ".join(present))
        return rows, None
    # The other rows come along with no sentence, since their senses are the rivals.
    asked = pd.DataFrame(
        {column: row.get(column, "") for column in (*COLUMNS, "flags")}
        | {"sentence": edits.get(row["id"], "")}
        for row in rows
    )
    scored = score(asked, **model)
    cells = scored[[*present, "flags"]].astype(object).fillna("").astype(str).to_dict("records")
    rows = [row | new if row["id"] in edits else row for row, new in zip(rows, cells, strict=True)]
    return rows, scored.attrs["manifest"]["model"]


def _edited(row: Item, sentence: str, scored_here: bool) -> Item:
    # Our old flags were about the old sentence.
    old = flags_of(row.get("flags", ""))
    flags = [flag for flag in old if flag == "spare" or not (scored_here or flag == EDITED)]
    new = row | {
        "sentence": sentence,
        "unedited": row.get("unedited") or row["sentence"],
        "flags": SEPARATOR.join([*flags, EDITED]),
    }
    found = arguments(sentence, row["verb"].lower()) if row.get("verb") else None
    for slot in row:
        is_slot = slot in SLOT_COLUMNS or (f"{slot}_frequency" in row and slot != "verb")
        if is_slot and row[slot] and not set(words_of(row[slot])) <= set(words_of(sentence)):
            new[slot] = getattr(found, slot, "") if slot in SLOT_COLUMNS else ""
            if f"{slot}_frequency" in row:
                new[f"{slot}_frequency"] = str(zipf(new[slot])) if new[slot] else ""
    if found and (row.get("subject"), row.get("object")) == found[::-1]:
        swapped = dict(zip(SLOT_COLUMNS, reversed(SLOT_COLUMNS), strict=True))
        for suffix in ("", "_frequency"):
            new |= {
                slot + suffix: row[other + suffix] for slot, other in swapped.items() if other + suffix in row
            }
    return new | ({"prompt_surprisal": ""} if "prompt_surprisal" in row else {})
