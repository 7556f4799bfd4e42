"""A user's table with the scores of its sentences beside its own columns."""

import logging

import pandas as pd

from stimgen.tables.cells import cell_for
from stimgen.tables.columns import renaming_note, set_apart
from stimgen.tables.stimuli import NO_VERB, SCORE_COLUMNS, SCORE_FLAGS, SEPARATOR, Row, flags_of, with_numbers
from stimgen.tables.workbook_writing import are_plain_numbers

log = logging.getLogger(__name__)

WORD_COLUMNS = ("word_position", "word", "word_surprisal")


def with_scores(
    original: pd.DataFrame, text: pd.DataFrame, scores: dict[int, Row], by_word: bool
) -> pd.DataFrame:
    """`text` is the table as `table_from` gave it, and `scores` are by its row numbers.

    `original` is the caller's DataFrame, which keeps its index and types. For a file, it is `text` itself.
    """
    is_file = original is text
    row_numbers = list(text.index) if is_file else list(range(1, len(original) + 1))
    result = with_numbers(text).reset_index(drop=True) if is_file else _with_text_marked(original)
    result = _with_room(result, by_word)
    found = [scores.get(number, {}) for number in row_numbers]
    for column in SCORE_COLUMNS:
        result[column] = pd.Series([row.get(column) for row in found], dtype=float).to_numpy()
    old_flags = text.get("flags", {})
    result["flags"] = [
        _renewed(old_flags.get(number, ""), str(row.get("flags", "")))
        for number, row in zip(row_numbers, found, strict=True)
    ]
    if not by_word:
        return result
    words = [_words(text["sentence"].get(number, "")) for number in row_numbers]
    result = result.assign(
        word_position=[list(range(1, len(each) + 1)) for each in words],
        word=words,
        word_surprisal=[row.get("words", []) for row in found],
    )
    exploded = result.explode(list(WORD_COLUMNS), ignore_index=is_file)
    return exploded.astype({"word_position": "Int64", "word_surprisal": float})


def _with_text_marked(table: pd.DataFrame) -> pd.DataFrame:
    """A copy in which text such as "101" is known to be text, so that a workbook gets it as such."""
    result = table.copy()
    for position, (_, values) in enumerate(table.items()):
        if are_plain_numbers(values):
            cells = [cell_for(value, dtype=values.dtype) for value in values]
            result.isetitem(position, pd.Series(cells, table.index, dtype=object))
    return result


def _with_room(table: pd.DataFrame, by_word: bool) -> pd.DataFrame:
    """Rename the user's columns that scoring would overwrite. A full set of scores is an earlier run's."""
    taken: list[str] = list(WORD_COLUMNS) if by_word else []
    if not all(column in table for column in SCORE_COLUMNS):
        taken += SCORE_COLUMNS
    if clashing := set_apart(table.columns, taken):
        log.warning(renaming_note(clashing))
    return table.rename(columns=clashing)


def _words(sentence: str) -> list[str]:
    """Split at ASCII spaces only, as word surprisal is."""
    return [word.decode() for word in sentence.encode().split()]


def _renewed(old_flags: str, new_flags: str) -> str:
    kept = [flag for flag in flags_of(old_flags) if flag not in (*SCORE_FLAGS, NO_VERB)]
    return SEPARATOR.join(filter(None, [*kept, new_flags]))
