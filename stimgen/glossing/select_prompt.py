"""`select_prompt`: the prompt whose sense counts come nearest PropBank's (Cao et al., section 3.4.2)."""

import logging
import re
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from stimgen.defaults import DEFAULT_MODEL, SELECTION_TEMPERATURES
from stimgen.errors import StimgenError, check_range
from stimgen.glossing.gloss_writer import VERBS_AT_ONCE, GlossWriter
from stimgen.glossing.glosses import NAMES_VERB, gloss_prompt
from stimgen.glossing.reference import bare_verbs, drawn_verbs
from stimgen.lexicon.propbank import load_propbank
from stimgen.models.embedding import load_embedder
from stimgen.models.loading import check_hardware, load_model
from stimgen.models.prompt import Prompt
from stimgen.models.store import find_model
from stimgen.progress import track
from stimgen.resources import PathLike, digest, write_text
from stimgen.tables.checkpoint import Checkpoint
from stimgen.tables.writing import check_output

log = logging.getLogger(__name__)

MOST_OPTIONAL_PARTS = 8
RESAMPLES = 10_000
LEAST_ZIPF = 2.5  # Of the past tense. Rarer verbs make no stimuli.
_OPTIONAL = re.compile(r"(?i)\s*\[optional\]\s*")


def select_prompt(
    parts: PathLike = "glosses-parts",
    *,
    output: PathLike,
    temperatures: Sequence[float] = SELECTION_TEMPERATURES,
    count: int = 12,
    seed: int = 0,
    model: PathLike = DEFAULT_MODEL,
    threads: int | None = None,
    gpu_layers: int | None = None,
) -> pd.DataFrame:
    """Try each combination of a prompt's optional parts at each temperature, on `count` polysemous verbs.

    The winning prompt is saved as text. Returns a row for each combination, the winner first.
    """
    check_range("count", count, 2, 2_000, whole=True)
    check_range("the number of temperatures", len(temperatures), 1, 20)
    for temperature in temperatures:
        check_range("temperature", temperature, 0, 100)
    check_hardware(threads, gpu_layers)
    source = gloss_prompt(parts)
    prompts = combinations_of(source)
    check_output(target := Path(output).expanduser(), [source.path], suffixes=(".txt",))
    gold = drawn_verbs(load_propbank(), count, polysemous=True, seed=seed, least_zipf=LEAST_ZIPF)
    file = find_model(model)
    checkpoint = Checkpoint(target, [file.sha256, seed, gpu_layers])
    loaded, embedder = load_model(file, threads=threads, gpu_layers=gpu_layers), load_embedder(threads)

    trials = list(product(prompts, sorted(set(temperatures))))
    batches = [list(gold)[start : start + VERBS_AT_ONCE] for start in range(0, count, VERBS_AT_ONCE)]
    counts: list[int] = []
    for (name, temperature), batch in track(list(product(trials, batches)), "Trying prompts", "batch"):
        if (part := digest([prompts[name].text, temperature, batch])) not in checkpoint.parts:
            writer = GlossWriter(loaded, embedder, prompts[name], temperature, seed)
            written = writer.write(bare_verbs(batch), [False] * len(batch))
            checkpoint.save(part, [0 if each.flag else len(each.entries) for each in written])
        counts += checkpoint.parts[part]

    table = pd.DataFrame(
        [(name, len(prompts[name].text), temperature) for name, temperature in trials],
        columns=["parts", "characters", "temperature"],
    )
    table = ranked(table, np.abs(np.reshape(counts, (len(trials), count)) - [*gold.values()]), seed)
    write_text(target, prompts[table["parts"][0]].text + "\n")
    checkpoint.remove()
    log.info("Use the winner with --prompt %s --temperature %g.", output, table["temperature"][0])
    return table


def combinations_of(source: Prompt) -> dict[str, Prompt]:
    """Named by the numbers of their optional parts, which are the paragraphs that begin with [optional]."""
    paragraphs = re.split(r"\n\s*\n", source.text)
    optional = [at for at, text in enumerate(paragraphs) if _OPTIONAL.match(text)]
    if len(optional) > MOST_OPTIONAL_PARTS:
        raise StimgenError(f"{source.path} may have {MOST_OPTIONAL_PARTS} optional parts at most.")
    if not any(NAMES_VERB.search(text) for at, text in enumerate(paragraphs) if at not in optional):
        raise StimgenError(f"{source.path} needs {{phrase}} or {{verb}} in a paragraph that is not optional.")
    prompts = {}
    for choice in product((False, True), repeat=len(optional)):
        taken = dict(zip(optional, choice, strict=True))
        texts = [
            _OPTIONAL.sub("", text, count=1) for at, text in enumerate(paragraphs) if taken.get(at, True)
        ]
        name = " + ".join(["base", *(str(number) for number, on in enumerate(choice, 1) if on)])
        prompts[name] = Prompt(source.path, "\n\n".join(texts))
    return prompts


def ranked(trials: pd.DataFrame, errors: np.ndarray, seed: int) -> pd.DataFrame:
    """`errors` has a row for each trial and a column for each verb.

    A trial is tied for best if the 95% interval of its difference from the best, over resampled verbs,
    reaches 0. Of those, the shortest prompt wins, and then the coolest.
    """
    differences = errors - errors[errors.mean(axis=1).argmin()]
    verbs = errors.shape[1]
    resamples = np.random.default_rng(abs(seed)).multinomial(verbs, np.full(verbs, 1 / verbs), RESAMPLES)
    low, high = np.percentile(differences @ resamples.T / verbs, [2.5, 97.5], axis=1)
    table = trials.assign(
        error=errors.mean(axis=1), difference=differences.mean(axis=1), low=low, high=high, tied=low <= 0
    )
    order = ["tied", "characters", "temperature", "error"]
    return table.sort_values(order, ascending=[False, True, True, True], ignore_index=True).round(3)
