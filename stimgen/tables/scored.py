"""A user's table with the scores of its sentences beside its own columns."""

import logging

import pandas as pd

from stimgen.tables.columns import renaming_note, set_apart
from stimgen.tables.stimuli import NO_VERB, SCORE_COLUMNS, SCORE_FLAGS, SEPARATOR, Row, flags_of, with_numbers

log = logging.getLogger(__name__)

WORD_COLUMNS = ("word_position", "word", "word_surprisal")


def with_scores(
    original: pd.DataFrame, text: pd.DataFrame, scores: dict[int, Row], by_word: bool
) -> pd.DataFrame:
    """A caller's DataFrame keeps its index and types. Its rows are numbered from 1 in `text`."""
    numbers = list(text.index) if original is text else range(1, len(original) + 1)
    result = with_numbers(original).reset_index(drop=True) if original is text else original.copy()
    found = [scores.get(number, {}) for number in numbers]
    scored_before = all(column in result for column in SCORE_COLUMNS)
    taken = [*(() if scored_before else SCORE_COLUMNS), *(WORD_COLUMNS if by_word else ())]
    if clashing := set_apart(result.columns, taken):
        log.warning(renaming_note(clashing))
        result = result.rename(columns=clashing)
    for column in SCORE_COLUMNS:
        result[column] = pd.Series([row.get(column) for row in found], dtype=float).to_numpy()
    old_flags = text.get("flags", {})
    result["flags"] = [
        _renewed(old_flags.get(number, ""), str(row.get("flags", "")))
        for number, row in zip(numbers, found, strict=True)
    ]
    if not by_word:
        return result
    words = [
        [word.decode() for word in text["sentence"].get(number, "").encode().split()] for number in numbers
    ]
    result = result.assign(
        word_position=[list(range(1, len(each) + 1)) for each in words],
        word=words,
        word_surprisal=[row.get("words", []) for row in found],
    )
    exploded = result.explode(list(WORD_COLUMNS), ignore_index=original is text)
    return exploded.astype({"word_position": "Int64", "word_surprisal": float})


def _renewed(old_flags: str, new_flags: str) -> str:
    kept = [flag for flag in flags_of(old_flags) if flag not in (*SCORE_FLAGS, NO_VERB)]
    return SEPARATOR.join(filter(None, [*kept, new_flags]))
