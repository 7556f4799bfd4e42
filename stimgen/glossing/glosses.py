"""`glosses`: from verbs to a verb set of the model's own senses, with resuming and a manifest."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from stimgen.defaults import DEFAULT_MODEL, GLOSS_TEMPERATURE
from stimgen.errors import StimgenError, check_range
from stimgen.glossing.classifier import classifier_for
from stimgen.glossing.gloss_writer import VERBS_AT_ONCE, Glossed, GlossWriter
from stimgen.glossing.sifting import Entry
from stimgen.glossing.verb_signals import VerbReader, word_signals
from stimgen.lexicon.sense import Sense
from stimgen.lexicon.verbset import gloss_id, requested_rows, verbset_file
from stimgen.models.embedding import embedder_record, load_embedder
from stimgen.models.loading import check_hardware, load_model
from stimgen.models.prompt import Prompt, load_prompt
from stimgen.models.store import find_model
from stimgen.progress import track
from stimgen.resources import PathLike, digest
from stimgen.tables.manifest import describe_files
from stimgen.tables.output import Output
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
    check_hardware(threads, gpu_layers)
    instruction = gloss_prompt(prompt)
    verbs = distinct_verbs(requested_rows(verbset, verb=verb, past=past))
    inputs = {"prompt": instruction.path, **verbset_file(verbset)}
    target = Output(output, [*inputs.values(), classifier])
    file = find_model(model)
    fitted = classifier_for(file, classifier)
    described = describe_files(inputs | {"classifier": fitted.path})
    settings = {"temperature": temperature, "seed": seed, "gpu_layers": gpu_layers}
    hashes = [file.sha256, *(described[role]["sha256"] for role in ("prompt", "classifier"))]
    checkpoint = target.checkpoint(settings, hashes)
    loaded, embedder = load_model(file, threads=threads, gpu_layers=gpu_layers), load_embedder(threads)

    def parts(label: str) -> Iterator[tuple[str, list[Sense]]]:
        for start in track(range(0, len(verbs), VERBS_AT_ONCE), label, "batch"):
            batch = verbs[start : start + VERBS_AT_ONCE]
            yield digest([label, [each.forms() for each in batch]]), batch

    # In two passes, so that each keeps its prompts in the engine's cache.
    reader = VerbReader(loaded, embedder, fitted.questions) if fitted.questions else None
    margins: dict[str, float] = {}
    for part, batch in parts("Counting senses"):
        if part not in checkpoint.parts:
            signals = reader.read(batch) if reader else list(map(word_signals, batch))
            checkpoint.save(part, fitted.margins(signals).tolist())
        margins.update(zip((each.phrase for each in batch), checkpoint.parts[part], strict=True))
    writer = GlossWriter(loaded, embedder, instruction, temperature, seed)
    rows: list[Row] = []
    for part, batch in parts("Writing glosses"):
        if part not in checkpoint.parts:
            checkpoint.save(part, writer.write(batch, [margins[each.phrase] > 0 for each in batch]))
        for each, (listed, flag) in zip(batch, checkpoint.parts[part], strict=True):
            rows += _rows(each, Glossed([Entry(*entry) for entry in listed], flag), margins[each.phrase])
    if not rows:
        raise StimgenError("The model finished no gloss. Try another --prompt or --model.")

    table = pd.DataFrame(rows).fillna("")
    manifest = {
        "command": "glosses",
        "seed": seed,
        "options": {"verb": verb, "past": past, **settings, "threads": loaded.threads},
        "model": file.record(),
        "embedder": embedder_record(),
        "inputs": described,
        "prompt_text": instruction.text,
    }
    return target.deliver(table, manifest)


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


def _rows(verb: Sense, glossed: Glossed, margin: float) -> Iterator[Row]:
    if glossed.flag:
        log.warning("'%s' got no sound gloss (%s). Write one yourself.", verb.phrase, glossed.flag)
    for entry in glossed.entries:
        own = (verb.phrase, gloss_id(verb.phrase, entry.gloss), *entry, round(margin, 2), glossed.flag)
        forms = {name: form for name, form in verb.own_forms().items() if name != "particle"}
        yield dict(zip(COLUMNS, own, strict=True)) | forms | verb.columns
