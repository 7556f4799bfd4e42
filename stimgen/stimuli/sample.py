"""`sample`: from a request to a stimulus table, with resuming and a manifest."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial

import pandas as pd

from stimgen.defaults import DEFAULT_MODEL, Nouns, Sampling
from stimgen.english.noun_pool import list_file, noun_pool
from stimgen.errors import StimgenError, check_choice, check_range
from stimgen.grammar.outline import outline
from stimgen.grammar.template import Template, load_template
from stimgen.judge.judged_run import JudgedRun
from stimgen.lexicon.resume_keys import sense_fields
from stimgen.lexicon.verbset import requested_rows, verbset_file
from stimgen.models.prompt import SENSE_PLACEHOLDERS, Prompt, load_prompt
from stimgen.resources import PathLike, shipped
from stimgen.runner import Runner
from stimgen.stimuli.drafter import Job, Request
from stimgen.stimuli.generation import judged_rows, unjudged_rows
from stimgen.stimuli.jobs import jobs_by_verb, lacks_natural_sentence, select_senses
from stimgen.stimuli.methods import METHODS, Method
from stimgen.tables.columns import renaming_note, set_apart
from stimgen.tables.stimuli import (
    RESERVED_COLUMNS,
    SEPARATOR,
    SLOT_COLUMNS,
    Row,
    flags_of,
    stimulus_id,
    stimulus_table,
)

log = logging.getLogger(__name__)

INFEASIBLE = "no-natural-sentence"


def sample(
    verb: str | None = None,
    *,
    sense: str | None = None,
    gloss: str | None = None,
    past: str | None = None,
    verbset: PathLike | pd.DataFrame | None = None,
    n: int = 4,
    method: str = "search",
    grammar: PathLike = "transitive",
    prompt: PathLike | None = None,
    spare: int = 0,
    subject: str | None = None,
    object: str | None = None,
    nouns: Nouns | PathLike | Sequence[str] | None = None,
    judge: str | None = None,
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
    check_choice("method", method, METHODS)
    runner = Runner(model, threads=threads, gpu_layers=gpu_layers, output=output)
    chosen = METHODS[method]
    nouns = nouns if isinstance(nouns, Nouns) else Nouns(words=nouns)
    sampling, fixed = sampling or Sampling(), {"subject": subject, "object": object}
    if chosen.judged and sampling != Sampling():
        raise StimgenError("The sampler's settings, such as --temperature, need --method paper.")
    if not chosen.judged and any([spare, subject, object, judge, calibration, nouns != Nouns()]):
        raise StimgenError("Spares, judges, calibrations and the choice of nouns need --method search.")
    template = load_template(grammar)
    instruction = _load_prompt(prompt, chosen, template)
    noun_columns = [*SLOT_COLUMNS, "agent", *template.slots] if chosen.judged else []
    rows = requested_rows(verbset, noun_columns, verb=verb, sense=sense, gloss=gloss, past=past)
    request = Request(template, instruction, prompt is not None, noun_pool(nouns), sampling, seed, n, spare)
    runner.add_inputs({"grammar": template.path, "prompt": instruction.path, **verbset_file(verbset)})
    runner.add_inputs({"nouns": list_file(nouns.words), "exclude": list_file(nouns.exclude)})
    settings = {"method": method, "n": n, "seed": seed, **_method_settings(chosen, request)}
    settings["gpu_layers"] = gpu_layers

    # The verb set is no part of this: a verb's rows don't depend on the other verbs, so it may be edited.
    hashes = [runner.hash_of(role) for role in runner.inputs if role != "verbset"]
    run = JudgedRun(
        runner,
        lambda judge_key: (
            settings,
            [*hashes, judge_key] if chosen.judged else hashes,
            runner.model_file.sha256,
        ),
        judge=judge,
        calibration=calibration,
    )
    senses, skipped = select_senses(rows, template, run.inventory, noun_columns)
    if chosen.judged:
        groups = jobs_by_verb(senses, request, run.inventory, fixed)
        scorer = run.start()
        drafter = chosen.drafter(runner, request, scorer)
        write = partial(judged_rows, request=request, drafter=drafter, judge=scorer, runner=runner)
    else:
        groups, scorer = [[Job(each)] for each in senses], None
        run.start_unjudged()
        write = partial(unjudged_rows, drafter=chosen.drafter(runner, request, None), runner=runner)
    stimuli = _stimuli(_results(groups, write, runner), method, request)

    named = {"verb": verb, "sense": sense, "gloss": gloss, "past": past, "grammar": str(grammar), **fixed}
    return runner.deliver(
        stimulus_table(stimuli, template.slots),
        "sample",
        named | settings,
        seed=seed,
        judge=scorer and scorer.id,
        prompt_text=instruction.text,
        propbank=run.inventory.source,
        senses=[_describe(job) for group in groups for job in group],
        skipped=skipped,
    )


def _load_prompt(prompt: PathLike | None, method: Method, template: Template) -> Prompt:
    prompts = shipped("prompt")
    usual = prompts.get(f"{method.prompt}-{template.frame}") or prompts[method.prompt]
    placeholders = [*SENSE_PLACEHOLDERS, "outline", *(["phrase"] if method.judged else [])]
    loaded = load_prompt(prompt or usual, placeholders)
    return loaded.with_fixed({"outline": outline(template.grammar, template.slots)})


def _method_settings(method: Method, request: Request) -> dict[str, object]:
    if not method.judged:
        return asdict(request.sampling)
    nouns = asdict(request.nouns.settings)
    return {"spare": request.spare, **{f"nouns_{name}": _plain(value) for name, value in nouns.items()}}


def _results(
    groups: list[list[Job]], write: Callable[[list[Job]], list[list[Row]]], runner: Runner
) -> list[tuple[Job, list[Row]]]:
    total = sum(map(len, groups))
    remaining = sum(len(group) for group in groups if not runner.is_saved(_resume_key(group)))
    if remaining < total:
        log.info("Resuming: %d of %d senses remain.", remaining, total)
    unit = "verb" if total > len(groups) else "sense"
    saved = runner.batches(groups, write, key=_resume_key, label="Writing", unit=unit)
    return [result for group, rows in saved for result in zip(group, rows, strict=True)]


def _resume_key(group: list[Job]) -> object:
    """All that a group's sentences depend on. The columns that pass through are no part of that."""
    keys = []
    for job in group:
        senses = [sense_fields(sense) | {"columns": None} for sense in (job.sense, *job.rivals.senses)]
        keys.append([senses, job.fixed, not job.rivals.known])
    return keys


def _stimuli(results: list[tuple[Job, list[Row]]], method: str, request: Request) -> list[Row]:
    template = request.template
    slots = {*SLOT_COLUMNS, *template.slots}
    taken = RESERVED_COLUMNS | slots | {f"{slot}_frequency" for slot in slots}
    first_job, _ = results[0]
    if clashing := set_apart(first_job.sense.columns, taken):
        log.warning(renaming_note(clashing))
    stimuli: list[Row] = []
    for job, rows in results:
        sense = job.sense
        all_fixed = bool(job.fixed) and job.fixed.keys() >= template.slots.keys()
        if len(rows) < (1 if all_fixed else request.n):
            advice = METHODS[method].advice
            log.warning("%s has only %d of %d sentences. %s", sense.id, len(rows), request.n, advice)
        about = {"verb": sense.verb, "sense": sense.id, "gloss": sense.gloss, "source": method}
        for rank, row in enumerate(rows, 1):
            if lacks_natural_sentence(sense, template):
                row = row | {"flags": SEPARATOR.join([INFEASIBLE, *flags_of(str(row.get("flags", "")))])}
            id = stimulus_id(sense.verb, sense.id, str(row["sentence"]))
            stimuli.append({"id": id, **about, "rank": rank, **row, **sense.passed_on(taken)})
    return stimuli


def _describe(job: Job) -> Row:
    sense = job.sense
    about: Row = {
        "verb": sense.phrase,
        "sense": sense.id,
        "gloss": sense.gloss,
        "past": sense.forms()["past"],
    }
    return about | {"fixed": job.fixed, "rivals": [rival.id for rival in job.rivals.senses]}


def _plain(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value
