"""A user's dictionary: one row an example, or one JSON line a sense with a list of examples."""

import json
import logging
from pathlib import Path

import pandas as pd

from stimgen.defaults import PARTS_OF_SPEECH
from stimgen.english.inflection import forms_of_any_word
from stimgen.errors import StimgenError
from stimgen.examples.entries import MAX_DEFINITION_LENGTH, DictionaryExample, clean_pos, find_word, one_line
from stimgen.resources import PathLike
from stimgen.tables.reading import table_from

log = logging.getLogger(__name__)

EXAMPLE_COLUMNS = ("example", "examples", "sentence")


def read_dictionary(source: PathLike | pd.DataFrame) -> tuple[list[DictionaryExample], Path | None]:
    known = ["word", "lemma", "pos", *EXAMPLE_COLUMNS]
    table, name, path = table_from(source, required="definition", known=known)
    columns = [column for column in EXAMPLE_COLUMNS if column in table]
    if not columns or "pos" not in table or not {"word", "lemma"} & set(table):
        raise StimgenError(f"{name} needs the columns word, pos, definition and example.")
    examples, incomplete = [], 0
    for row in table.to_dict("records"):
        word = one_line(row.get("word", ""))
        pos = clean_pos(row["pos"])
        definition = one_line(row["definition"])
        lemma = one_line(row.get("lemma", "")) or word
        if not (lemma and pos and 0 < len(definition) <= MAX_DEFINITION_LENGTH):
            incomplete += 1
            continue
        listed = [text for column in columns if row[column] for text in _listed(row[column], name)]
        for sentence in map(one_line, listed):
            form = form_in(sentence, word or lemma, pos)
            examples.append(DictionaryExample(lemma.lower(), form, pos, definition, sentence))
    if incomplete:
        log.warning(
            "%s: skipped %d rows that lack a word, a pos or a definition of up to %d characters.",
            name,
            incomplete,
            MAX_DEFINITION_LENGTH,
        )
    if others := sorted({each.pos for each in examples} - set(PARTS_OF_SPEECH)):
        log.warning("%s: these are no noun, verb, adjective or adverb: %s.", name, ", ".join(others[:20]))
    return examples, path


def form_in(sentence: str, word: str, pos: str) -> str:
    """The form of `word` that the sentence has, since dictionaries list headwords; else `word` itself."""
    if find_word(word, sentence):
        return word
    return next((form for form in forms_of_any_word(word, pos) if find_word(form, sentence)), word)


def _listed(cell: str, name: str) -> list[str]:
    """A cell holds one example, or a JSON list of them."""
    try:
        listed = json.loads(cell) if cell.startswith("[") else [cell]
    except (ValueError, RecursionError):
        return [cell]
    texts = [each.get("text") if isinstance(each, dict) else each for each in listed]
    if not all(isinstance(text, str) for text in texts):
        raise StimgenError(f"{name}: a list of examples must hold sentences, not {cell[:60]}")
    return list(map(str, texts))
