"""`sample`: from a request to a stimulus table, with resuming and a manifest."""

import logging
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from stimgen.defaults import DEFAULT_MODEL, METHODS, Sampling
from stimgen.errors import StimgenError, check_range
from stimgen.generate.paper import PLACEHOLDERS, PaperMethod
from stimgen.generate.selection import requested_rows, select_senses
from stimgen.grammar.outline import outline
from stimgen.grammar.template import load_template
from stimgen.lexicon.inventory import Inventory
from stimgen.lexicon.sense import Sense
from stimgen.lm.loading import check_hardware, load_model
from stimgen.lm.prompt import load_prompt
from stimgen.lm.store import find_model
from stimgen.progress import track
from stimgen.resources import PathLike, digest, file_sha256, resolve
from stimgen.tables.checkpoint import Checkpoint
from stimgen.tables.stimuli import RESERVED_COLUMNS, SLOT_COLUMNS, Row, stimulus_id, stimulus_table
from stimgen.tables.writing import check_output, write_table
from stimgen.version import __version__

log = logging.getLogger(__name__)


def sample(
    verb: str | None = None,
    *,
    sense: str | None = None,
    gloss: str | None = None,
    past: str | None = None,
    verbset: PathLike | pd.DataFrame | None = None,
    n: int = 4,
    method: str = METHODS[0],
    grammar: PathLike = "transitive",
    prompt: PathLike | None = None,
    seed: int = 0,
    sampling: Sampling | None = None,
    model: PathLike = DEFAULT_MODEL,
    threads: int | None = None,
    gpu_layers: int | None = None,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """Write `n` ranked sentences for each sense of a verb or a verb set.

    With `output`, the table and its manifest are saved, and an interrupted run resumes.
    The manifest is also in the table's `attrs["manifest"]`.
    """
    check_range("n", n, 1, 400, whole=True)
    check_hardware(threads, gpu_layers)
    if method not in METHODS:
        raise StimgenError(f"The method must be one of: {', '.join(METHODS)}.")
    sampling = sampling or Sampling()
    template = load_template(grammar)
    instruction = load_prompt(prompt or method, PLACEHOLDERS)
    instruction = instruction.with_fixed({"outline": outline(template.grammar, template.slots)})
    rows = requested_rows(verbset, verb=verb, sense=sense, gloss=gloss, past=past)
    inputs = {"grammar": template.path, "prompt": instruction.path}
    if verbset is not None and not isinstance(verbset, pd.DataFrame):
        inputs["verbset"] = resolve("verb set", verbset)
    target = None if output is None else Path(output).expanduser()
    if target:
        check_output(target, inputs.values())
    inventory = Inventory()
    senses, skipped = select_senses(rows, template, inventory)
    taken = RESERVED_COLUMNS | {*SLOT_COLUMNS, *template.slots}
    for column in taken & rows[0].columns.keys():
        log.warning("The verb set's column '%s' is kept as 'verbset_%s'.", column, column)

    model_file = find_model(model)
    loaded = load_model(model_file, threads=threads, gpu_layers=gpu_layers)
    generator = PaperMethod(loaded, template, instruction, sampling, n, seed)
    hashes = {role: file_sha256(path) for role, path in inputs.items()}
    settings = {"method": method, "n": n, "seed": seed, **asdict(sampling)}
    libraries = {name: version(name) for name in ("llama-cpp-python", "lemminflect", "numpy")}
    # The verb set is no part of this: a sense's rows don't depend on the others, so it may be edited.
    run = [
        __version__,
        libraries,
        settings,
        hashes["grammar"],
        hashes["prompt"],
        model_file.sha256,
        gpu_layers,
    ]
    checkpoint = Checkpoint(target, run)

    parts = {digest(asdict(each) | {"columns": None}): each for each in senses}
    remaining = [part for part in parts if part not in checkpoint.parts]
    if len(remaining) < len(parts):
        log.info("Resuming: %d of %d senses are done.", len(parts) - len(remaining), len(parts))
    for part in track(remaining, "Sampling", "sense"):
        checkpoint.save(part, generator.rows(parts[part]))

    stimuli: list[Row] = []
    for part, each in parts.items():
        stimuli += _stimuli(each, checkpoint.parts[part], method, taken)
        if (found := len(checkpoint.parts[part])) < n:
            log.warning(
                "%s has only %d of %d sentences. --min-p 0, --top-p 1 or a higher --max-tokens may help.",
                *(each.id, found, n),
            )
    table = stimulus_table(stimuli, template.slots)
    named = {"verb": verb, "sense": sense, "gloss": gloss, "past": past, "grammar": str(grammar)}
    table.attrs["manifest"] = manifest = {
        "command": "sample",
        "seed": seed,
        "options": named | settings | {"threads": loaded.threads, "gpu_layers": gpu_layers},
        "model": asdict(model_file) | {"path": str(model_file.path)},
        "inputs": {role: {"file": str(path), "sha256": hashes[role]} for role, path in inputs.items()},
        "prompt_text": instruction.text,
        "propbank": inventory.propbank and str(inventory.propbank.source),
        "senses": [
            {"verb": s.phrase, "sense": s.id, "gloss": s.gloss, "past": s.forms()["past"]} for s in senses
        ],
        "skipped": skipped,
        "libraries": libraries,
    }
    if target:
        write_table(table, target, manifest)
        checkpoint.remove()
    return table


def _stimuli(sense: Sense, found: list[Row], source: str, taken: frozenset[str]) -> list[Row]:
    columns = {f"verbset_{name}" if name in taken else name: cell for name, cell in sense.columns.items()}
    return [
        {
            "id": stimulus_id(sense.verb, sense.id, str(row["sentence"])),
            "verb": sense.verb,
            "sense": sense.id,
            "gloss": sense.gloss,
            "source": source,
            "rank": rank,
            **row,
            **columns,
        }
        for rank, row in enumerate(found, 1)
    ]
