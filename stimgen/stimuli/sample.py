"""`sample`: from a request to a stimulus table, with resuming and a manifest."""

import logging
import os
from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from stimgen.defaults import DEFAULT_MODEL, METHODS, Nouns, Sampling
from stimgen.english.noun_pool import list_file, noun_pool
from stimgen.errors import StimgenError, check_choice, check_range
from stimgen.grammar.outline import outline
from stimgen.grammar.template import Template, load_template
from stimgen.judge.calibration import Rater, calibration_for
from stimgen.lexicon.inventory import Inventory
from stimgen.lexicon.verbset import requested_rows, verbset_file
from stimgen.models.embedding import embedder_record, load_embedder
from stimgen.models.loading import check_hardware, load_model
from stimgen.models.prompt import SENSE_PLACEHOLDERS, Prompt, load_prompt
from stimgen.models.store import find_model
from stimgen.progress import track
from stimgen.resources import PathLike, digest, shipped
from stimgen.stimuli.job import Job, Method
from stimgen.stimuli.jobs import search_jobs, select_senses
from stimgen.stimuli.paper import PaperMethod
from stimgen.stimuli.search import SearchMethod
from stimgen.tables.checkpoint import Checkpoint
from stimgen.tables.columns import renaming_note, set_apart
from stimgen.tables.manifest import describe_files
from stimgen.tables.output import Output
from stimgen.tables.stimuli import RESERVED_COLUMNS, SLOT_COLUMNS, Row, stimulus_id, stimulus_table

log = logging.getLogger(__name__)

ADVICE = {
    "paper": "--min-p 0, --top-p 1 or a higher --max-tokens may help.",
    "search": "The grammar and the nouns allow no more that the model would write.",
}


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
    spare: int = 0,
    subject: str | None = None,
    object: str | None = None,
    nouns: Nouns | PathLike | Sequence[str] | None = None,
    calibration: PathLike | None = None,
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
    check_range("n", n, 1, 100, whole=True)
    check_range("spare", spare, 0, 100, whole=True)
    check_hardware(threads, gpu_layers)
    nouns = nouns if isinstance(nouns, Nouns) else Nouns(words=nouns)
    sampling, fixed = sampling or Sampling(), {"subject": subject, "object": object}
    _check_method(
        method, sampling != Sampling(), any([spare, subject, object, calibration, nouns != Nouns()])
    )
    template = load_template(grammar)
    instruction = _load_instruction(prompt, method, template)
    noun_columns = [*SLOT_COLUMNS, "agent", *template.slots] if method == "search" else []
    rows = requested_rows(verbset, noun_columns, verb=verb, sense=sense, gloss=gloss, past=past)
    pool = noun_pool(nouns)
    files = {
        "grammar": template.path,
        "prompt": instruction.path,
        **verbset_file(verbset),
        "nouns": list_file(nouns.words),
        "exclude": list_file(nouns.exclude),
    }
    inputs = {role: path for role, path in files.items() if path}
    target = Output(output, [*inputs.values(), calibration])
    inventory = Inventory()
    senses, skipped = select_senses(rows, template, inventory, noun_columns)
    groups = (
        search_jobs(senses, template, inventory, fixed)
        if method == "search"
        else [[Job(each)] for each in senses]
    )

    model_file = find_model(model)
    loaded = load_model(model_file, threads=threads, gpu_layers=gpu_layers)
    generator: Method
    if method == "search":
        fitted = calibration_for(model_file, calibration)
        inputs["calibration"] = fitted.path
        embedder = load_embedder(threads)
        generator = SearchMethod(
            loaded, embedder, Rater(loaded, embedder, fitted), template, instruction, pool, n=n, spare=spare
        )
        settings = {
            "spare": spare,
            **{f"nouns_{name}": _plain(value) for name, value in asdict(nouns).items()},
        }
    else:
        generator = PaperMethod(loaded, template, instruction, sampling, n, seed)
        settings = asdict(sampling)
    settings = {"method": method, "n": n, "seed": seed, **settings, "gpu_layers": gpu_layers}
    described = describe_files(inputs)
    # The verb set is no part of this: a verb's rows don't depend on the other verbs, so it may be edited.
    hashes = [file["sha256"] for role, file in described.items() if role != "verbset"]
    checkpoint = target.checkpoint(settings, hashes, model_file.sha256)
    table = stimulus_table(_stimuli(_run(generator, groups, checkpoint), method, template, n), template.slots)

    named = {"verb": verb, "sense": sense, "gloss": gloss, "past": past, "grammar": str(grammar), **fixed}
    manifest = {
        "command": "sample",
        "seed": seed,
        "options": named | settings | {"threads": loaded.threads},
        "model": model_file.record(),
        "embedder": embedder_record() if method == "search" else None,
        "inputs": described,
        "prompt_text": instruction.text,
        "propbank": inventory.propbank and str(inventory.propbank.source),
        "senses": [_describe(job) for group in groups for job in group],
        "skipped": skipped,
    }
    return target.deliver(table, manifest)


def _check_method(method: str, has_paper_options: bool, has_search_options: bool) -> None:
    check_choice("method", method, METHODS)
    if method == "search" and has_paper_options:
        raise StimgenError("The sampler's settings, such as --temperature, need --method paper.")
    if method == "paper" and has_search_options:
        raise StimgenError("Spares, calibrations and the choice of nouns need --method search.")


def _load_instruction(prompt: PathLike | None, method: str, template: Template) -> Prompt:
    own = shipped("prompt").get(f"{method}-{template.frame}") or shipped("prompt")[method]
    placeholders = [*SENSE_PLACEHOLDERS, "outline", *(["phrase"] if method == "search" else [])]
    return load_prompt(prompt or own, placeholders).with_fixed(
        {"outline": outline(template.grammar, template.slots)}
    )


def _run(generator: Method, groups: list[list[Job]], checkpoint: Checkpoint) -> list[tuple[Job, list[Row]]]:
    parts = [(digest([job.fingerprint() for job in group]), group) for group in groups]
    remaining = [(part, group) for part, group in parts if part not in checkpoint.parts]
    if len(remaining) < len(parts):
        log.info(
            "Resuming: %d of %d senses remain.",
            *(sum(len(group) for _, group in each) for each in (remaining, parts)),
        )
    for part, group in track(
        remaining, "Writing", "verb" if any(len(group) > 1 for group in groups) else "sense"
    ):
        checkpoint.save(part, generator.rows(group))
    return [result for part, group in parts for result in zip(group, checkpoint.parts[part], strict=True)]


def _stimuli(results: list[tuple[Job, list[Row]]], method: str, template: Template, n: int) -> list[Row]:
    slots = {*SLOT_COLUMNS, *template.slots}
    taken = RESERVED_COLUMNS | slots | {f"{slot}_frequency" for slot in slots}
    if clashing := set_apart(results[0][0].sense.columns, taken):
        log.warning(renaming_note(clashing))
    stimuli: list[Row] = []
    for job, found in results:
        sense = job.sense
        all_fixed = bool(job.fixed) and job.fixed.keys() >= template.slots.keys()
        if len(found) < (1 if all_fixed else n):
            log.warning("%s has only %d of %d sentences. %s", sense.id, len(found), n, ADVICE[method])
        about = {"verb": sense.verb, "sense": sense.id, "gloss": sense.gloss, "source": method}
        stimuli += [
            {
                "id": stimulus_id(sense.verb, sense.id, str(row["sentence"])),
                **about,
                "rank": rank,
                **row,
                **sense.passed_on(taken),
            }
            for rank, row in enumerate(found, 1)
        ]
    return stimuli


def _describe(job: Job) -> Row:
    sense = job.sense
    about: Row = {
        "verb": sense.phrase,
        "sense": sense.id,
        "gloss": sense.gloss,
        "past": sense.forms()["past"],
    }
    return about | {"fixed": job.fixed, "rivals": [rival.id for rival in job.rivals or ()]}


def _plain(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value
