"""`glosses`: from verbs to a verb set of the model's own senses, with resuming and a manifest."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from stimgen.defaults import DEFAULT_MODEL, GLOSS_TEMPERATURE
from stimgen.english.inflection import FORMS
from stimgen.errors import StimgenError, check_range
from stimgen.glossing.classifier import Classifier, classifier_for
from stimgen.glossing.gloss_generator import VERBS_AT_ONCE, GlossGenerator, VerbGlosses
from stimgen.glossing.sifting import Gloss
from stimgen.glossing.verb_signals import VerbSignalReader, word_signals
from stimgen.lexicon.sense import Sense
from stimgen.lexicon.verbset import gloss_id, requested_rows, verbset_file
from stimgen.models.prompt import Prompt, load_prompt
from stimgen.resources import PathLike
from stimgen.runner import Runner, in_batches
from stimgen.tables.cells import table_of
from stimgen.tables.stimuli import Row

log = logging.getLogger(__name__)

COLUMNS = ("verb", "sense", "gloss", "example", "monosemy", "gloss_flags")
NAMES_VERB = re.compile(r"\{(?:verb|phrase)\}")
_VERB = re.compile(r"(?=.{1,60}$)[^\W\d_]+(?:['’ -][^\W\d_]+)*")


def glosses(
    verb: str | None = None,
    *,
    past: str | None = None,
    verbset: PathLike | pd.DataFrame | None = None,
    prompt: PathLike = "glosses",
    temperature: float = GLOSS_TEMPERATURE,
    seed: int = 0,
    classifier: PathLike | None = None,
    model: PathLike = DEFAULT_MODEL,
    threads: int | None = None,
    gpu_layers: int | None = None,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """Write the transitive senses of a verb, or of each verb of a verb set, as a verb set.

    With `output`, the table and its manifest are saved, and an interrupted run resumes.
    """
    check_range("temperature", temperature, 0, 100)
    runner = Runner(model, threads=threads, gpu_layers=gpu_layers, output=output)
    instruction = gloss_prompt(prompt)
    verbs = distinct_verbs(requested_rows(verbset, verb=verb, past=past))
    runner.add_inputs({"prompt": instruction.path, **verbset_file(verbset)})
    runner.protect(classifier)
    monosemy = classifier_for(runner.model_file, classifier)
    runner.add_inputs({"classifier": monosemy.path})
    settings = {"temperature": temperature, "seed": seed, "gpu_layers": runner.gpu_layers}
    hashes = [runner.model_file.sha256, runner.hash_of("prompt"), runner.hash_of("classifier")]
    runner.resume((settings, hashes))

    # In two passes, so that each keeps its prompts in the engine's cache.
    margins = _monosemy_margins(runner, verbs, monosemy)
    generator = GlossGenerator(runner.model, runner.embedder, instruction, temperature, seed)

    def generate(batch: Sequence[Sense]) -> list[VerbGlosses]:
        return generator.generate(batch, monosemous=[margins[each.phrase] > 0 for each in batch])

    rows: list[Row] = []
    for each, (saved_glosses, flag) in _for_each_verb(runner, verbs, generate, "Writing glosses"):
        result = VerbGlosses([Gloss(text, example) for text, example in saved_glosses], flag)
        rows += _rows(each, result, margins[each.phrase])
    if not rows:
        raise StimgenError("The model finished no gloss. Try another --prompt or --model.")
    table = table_of(rows).fillna("")
    options = {"verb": verb, "past": past, **settings}
    return runner.deliver(table, "glosses", options, seed=seed, prompt_text=instruction.text)


def _monosemy_margins(runner: Runner, verbs: list[Sense], classifier: Classifier) -> dict[str, float]:
    """The classifier's margin for each verb's phrase. It is above 0 for a verb with one sense."""
    reader = (
        VerbSignalReader(runner.model, runner.embedder, classifier.questions)
        if classifier.questions
        else None
    )

    def classify(batch: Sequence[Sense]) -> list[float]:
        signals = reader.read(batch) if reader else [word_signals(verb) for verb in batch]
        return [float(margin) for margin in classifier.margins(signals)]

    return {
        verb.phrase: margin for verb, margin in _for_each_verb(runner, verbs, classify, "Counting senses")
    }


def _for_each_verb(
    runner: Runner, verbs: list[Sense], work: Callable[[Sequence[Sense]], list[Any]], label: str
) -> Iterator[tuple[Sense, Any]]:
    """Each verb with its result. The label is part of the resume key, so rewording it loses saved work."""

    def key(batch: Sequence[Sense]) -> object:
        return [label, [{name: verb.forms()[name] for name in FORMS} for verb in batch]]

    for batch, results in runner.batches(in_batches(verbs, VERBS_AT_ONCE), work, key=key, label=label):
        yield from zip(batch, results, strict=True)


def gloss_prompt(name_or_file: PathLike) -> Prompt:
    prompt = load_prompt(name_or_file, ["verb", "phrase"])
    if not NAMES_VERB.search(prompt.text):
        raise StimgenError(f"The prompt {prompt.path} needs the placeholder {{phrase}} or {{verb}}.")
    return prompt


def distinct_verbs(rows: list[Sense]) -> list[Sense]:
    """One for each verb, without its senses. A column is kept if it never differs between a verb's rows."""
    groups: dict[str, list[Sense]] = {}
    for row in rows:
        if not _VERB.fullmatch(row.phrase):
            raise StimgenError(f"{row.phrase[:70]!r} is no verb. Give one dictionary form, such as hit.")
        groups.setdefault(row.phrase, []).append(row)
    shared = [
        name
        for name in rows[0].columns
        if name not in (*COLUMNS, "roles", "propbank_gloss")
        and all(len({row.columns[name] for row in group}) == 1 for group in groups.values())
    ]
    return [
        replace(first, id="", gloss="", frames=(), columns={name: first.columns[name] for name in shared})
        for first, *_ in groups.values()
    ]


def _rows(verb: Sense, result: VerbGlosses, margin: float) -> Iterator[Row]:
    if result.flag:
        log.warning("'%s' got no sound gloss (%s). Write one yourself.", verb.phrase, result.flag)
    given_forms = {name: form for name, form in verb.own_forms().items() if name != "particle"}
    for gloss in result.glosses:
        yield {
            "verb": verb.phrase,
            "sense": gloss_id(verb.phrase, gloss.text),
            "gloss": gloss.text,
            "example": gloss.example,
            "monosemy": round(margin, 2),
            "gloss_flags": result.flag,
            **given_forms,
            **verb.columns,
        }
