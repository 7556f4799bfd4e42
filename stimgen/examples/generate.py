"""`examples generate`: from entries to a table of examples, with resuming and a manifest."""

import logging
from pathlib import Path
from typing import Any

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
from stimgen.examples.generators.loading import bart_writer, engine_writer
from stimgen.examples.generators.protocol import Decoding, write_all
from stimgen.lexicon.inventory import Inventory
from stimgen.lexicon.verbset import sense_from_row
from stimgen.models.loading import check_hardware
from stimgen.resources import PathLike
from stimgen.tables.columns import renamed
from stimgen.tables.manifest import describe_files
from stimgen.tables.output import Output
from stimgen.tables.reading import table_from
from stimgen.tables.stimuli import stimulus_id

log = logging.getLogger(__name__)

MOST_BEAMS = 40
ENTRY_COLUMNS = ("word", "pos", "definition", "length", "complexity")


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
    check_hardware(threads, gpu_layers)
    _check_controls(length, complexity)
    rows, path = _rows(entries, word=word, pos=pos, definition=definition, sense=sense)
    requests = [_request(row, place, length, complexity) for place, row in rows]
    inputs = {"entries": path} if path else {}
    target = Output(output, [path])
    writer, record = (
        engine_writer(model, beams, seed, threads, gpu_layers)
        if checkpoint is None
        else bart_writer(checkpoint, Decoding(beams, repeat_penalty, steering), threads)
    )
    written, _ = write_all(writer, requests, count, target.checkpoint(record, count), "Writing examples")

    results = []
    for (_, row), request, own in zip(rows, requests, written, strict=True):
        for rank, each in enumerate(own, 1):
            result = {
                "id": stimulus_id(request.entry.word, request.entry.definition, each.sentence),
                **request.entry._asdict(),
                **each._asdict(),
                "requested_length": request.length,
                "requested_complexity": request.complexity,
                "source": "engine" if checkpoint is None else "bart",
                "rank": rank,
                "flags": "" if find_word(request.entry.word, each.sentence) else "no-word",
            }
            kept = {name: cell for name, cell in row.items() if name not in ENTRY_COLUMNS}
            results.append(result | renamed(kept, result))
    table = pd.DataFrame(results)
    if lacking := table["flags"].ne("").sum():
        log.warning("%d of %d examples lack their word, and are flagged no-word.", lacking, len(table))
    options = {"word": word, "pos": pos, "definition": definition, "sense": sense}
    manifest = {
        "command": "examples generate",
        "options": options | {"length": length, "complexity": complexity, "n": count},
        "inputs": describe_files(inputs),
        **record,
    }
    return target.deliver(table, manifest)


def _rows(
    entries: PathLike | pd.DataFrame | None, **one: str | None
) -> tuple[list[tuple[str, dict[str, Any]]], Path | None]:
    """Each entry's cells, with its place for messages."""
    given = {name: value for name, value in one.items() if value is not None}
    if entries is not None:
        if given:
            raise StimgenError(f"Give either a table of entries or a {next(iter(given))}, not both.")
        table, name, path = table_from(entries, required="definition", known=ENTRY_COLUMNS)
        if table.empty or not {"word", "pos"} <= set(table):
            raise StimgenError(f"{name} needs rows under the columns word, pos and definition.")
        return [(f"{name}, row {at}", row) for at, row in table.to_dict("index").items()], path
    if "sense" in given:
        if clean_pos(given.get("pos", "verb")) != "verb" or "." not in given["sense"]:
            raise StimgenError("A sense is PropBank's id for a verb, such as hit.01.")
        found = Inventory().resolve(sense_from_row({"sense": given["sense"]}))[0]
        given = {"word": found.phrase, "pos": "verb", "definition": found.gloss} | given
        given |= {"verb": found.verb, "sense": found.id}
    if not {"word", "pos", "definition"} <= set(given):
        raise StimgenError("Give --word, --pos and --definition; or --sense; or --entries.")
    return [("", given)], None


def _request(row: dict[str, Any], place: str, length: int, complexity: int) -> Request:
    entry = checked_entry(row["word"], row["pos"], row["definition"], place)
    controls = []
    for name, default in (("length", length), ("complexity", complexity)):
        cell = row.get(name, "").replace(",", ".").removesuffix(".0")
        if cell and not (cell.isdecimal() and len(cell) < 9):
            raise StimgenError(f"{place}: the {name} must be a whole number, not '{cell[:20]}'.")
        controls.append(int(cell or default))
    _check_controls(controls[0], controls[1], f"{place}: the ")
    return Request(entry, *controls)


def _check_controls(length: int, complexity: int, prefix: str = "") -> None:
    check_range(f"{prefix}length", length, LENGTHS[0], LENGTHS[-1], whole=True)
    check_range(f"{prefix}complexity", complexity, COMPLEXITIES[0], COMPLEXITIES[-1], whole=True)
