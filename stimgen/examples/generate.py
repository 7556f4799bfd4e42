"""`examples generate`: from entries to a table of examples, with resuming and a manifest."""

import logging
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from stimgen.defaults import (
    COMPLEXITIES,
    DEFAULT_MODEL,
    ENGINE_BEAMS,
    EXAMPLE_BEAMS,
    EXAMPLE_COMPLEXITY,
    EXAMPLE_LENGTH,
    EXAMPLE_REPEAT_PENALTY,
    EXAMPLE_STEERING,
    LENGTHS,
)
from stimgen.errors import StimgenError, check_range
from stimgen.examples.entries import Request, checked_entry, clean_pos, find_word
from stimgen.examples.generators.batching import generate_all
from stimgen.examples.generators.loading import load_bart, load_engine
from stimgen.examples.generators.protocol import BartDecoding, GeneratedExample
from stimgen.lexicon.inventory import Inventory
from stimgen.lexicon.verbset import sense_from_row
from stimgen.resources import PathLike
from stimgen.runner import Runner
from stimgen.tables.cells import table_of
from stimgen.tables.columns import renamed
from stimgen.tables.reading import table_from
from stimgen.tables.stimuli import stimulus_id

log = logging.getLogger(__name__)

MOST_BEAMS = 40
ENTRY_COLUMNS = ("word", "pos", "definition", "length", "complexity")


class _EntryRow(NamedTuple):
    cells: dict[str, str]
    place: str = ""  # Its table and row, for messages.


def examples_generate(
    word: str | None = None,
    pos: str | None = None,
    definition: str | None = None,
    *,
    sense: str | None = None,
    entries: PathLike | pd.DataFrame | None = None,
    length: int = EXAMPLE_LENGTH,
    complexity: int = EXAMPLE_COMPLEXITY,
    n: int | None = None,
    checkpoint: PathLike | None = None,
    beams: int | None = None,
    repeat_penalty: float = EXAMPLE_REPEAT_PENALTY,
    steering: float = EXAMPLE_STEERING,
    seed: int = 0,
    model: PathLike = DEFAULT_MODEL,
    threads: int | None = None,
    gpu_layers: int | None = None,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """Write dictionary examples, best first, for one entry, a PropBank `sense`, or a table of `entries`.

    With `checkpoint`, a fine-tuned BART writes them; without, the GGUF `model`. `beams=1` decodes greedily.
    """
    count = min(3, beams or 3) if n is None else n
    beams = max(EXAMPLE_BEAMS if checkpoint else ENGINE_BEAMS, count) if beams is None else beams
    check_range("n", count, 1, MOST_BEAMS, whole=True)
    check_range("beams", beams, count, MOST_BEAMS, whole=True)
    check_range("repeat_penalty", repeat_penalty, 0.01, 100)
    check_range("steering", steering, 0, 10)
    runner = Runner(model, threads=threads, gpu_layers=gpu_layers, output=output)
    _check_controls(length, complexity)
    flags = {"word": word, "pos": pos, "definition": definition, "sense": sense}
    given = {name: value for name, value in flags.items() if value is not None}
    if entries is None:
        rows = [_row_from_flags(given)]
    elif given:
        raise StimgenError(f"Give either a table of entries or a {next(iter(given))}, not both.")
    else:
        rows, path = _read_entries(entries)
        runner.add_inputs({"entries": path})
    requests = [_request(row, length, complexity) for row in rows]

    if checkpoint is None:
        generator, record = load_engine(runner, beams, seed)
    else:
        generator, record = load_bart(runner, checkpoint, BartDecoding(beams, repeat_penalty, steering))
    runner.resume((record, count))
    examples = generate_all(runner, generator, requests, count, "Writing examples").examples

    source = "engine" if checkpoint is None else "bart"
    results = [
        _result_row(row, request, example, source, rank)
        for row, request in zip(rows, requests, strict=True)
        for rank, example in enumerate(examples[request], 1)
    ]
    table = table_of(results)
    if lacking := table["flags"].ne("").sum():
        log.warning("%d of %d examples lack their word, and are flagged no-word.", lacking, len(table))
    options = flags | {"length": length, "complexity": complexity, "n": count}
    return runner.deliver(table, "examples generate", options, **record)


def _result_row(
    row: _EntryRow, request: Request, example: GeneratedExample, source: str, rank: int
) -> dict[str, object]:
    result = {
        "id": stimulus_id(request.entry.word, request.entry.definition, example.sentence),
        **example.cells(request),
        "source": source,
        "rank": rank,
        "flags": "" if find_word(request.entry.word, example.sentence) else "no-word",
    }
    users_cells = {name: cell for name, cell in row.cells.items() if name not in ENTRY_COLUMNS}
    return result | renamed(users_cells, result)


def _read_entries(entries: PathLike | pd.DataFrame) -> tuple[list[_EntryRow], Path | None]:
    table, name, path = table_from(entries, required="definition", known=ENTRY_COLUMNS)
    if table.empty or not {"word", "pos"} <= set(table):
        raise StimgenError(f"{name} needs rows under the columns word, pos and definition.")
    return [_EntryRow(cells, f"{name}, row {line}") for line, cells in table.to_dict("index").items()], path


def _row_from_flags(given: dict[str, str]) -> _EntryRow:
    if "sense" in given:
        if clean_pos(given.get("pos", "verb")) != "verb" or "." not in given["sense"]:
            raise StimgenError("A sense is PropBank's id for a verb, such as hit.01.")
        found = Inventory().resolve(sense_from_row({"sense": given["sense"]}))[0]
        given = {"word": found.phrase, "pos": "verb", "definition": found.gloss} | given
        given |= {"verb": found.verb, "sense": found.id}
    if not {"word", "pos", "definition"} <= set(given):
        raise StimgenError("Give --word, --pos and --definition; or --sense; or --entries.")
    return _EntryRow(given)


def _request(row: _EntryRow, default_length: int, default_complexity: int) -> Request:
    entry = checked_entry(row.cells["word"], row.cells["pos"], row.cells["definition"], row.place)
    length = _whole_number(row, "length", default_length)
    complexity = _whole_number(row, "complexity", default_complexity)
    _check_controls(length, complexity, f"{row.place}: the ")
    return Request(entry, length, complexity)


def _whole_number(row: _EntryRow, column: str, default: int) -> int:
    cell = row.cells.get(column, "").replace(",", ".").removesuffix(".0")
    if cell and not (cell.isdecimal() and len(cell) < 9):
        raise StimgenError(f"{row.place}: the {column} must be a whole number, not '{cell[:20]}'.")
    return int(cell or default)


def _check_controls(length: int, complexity: int, prefix: str = "") -> None:
    check_range(f"{prefix}length", length, LENGTHS[0], LENGTHS[-1], whole=True)
    check_range(f"{prefix}complexity", complexity, COMPLEXITIES[0], COMPLEXITIES[-1], whole=True)
