"""`examples evaluate`: He and Yiu's table 3, with the control errors, on the test senses."""

import logging
import os
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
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
    default_threads,
)
from stimgen.errors import StimgenError, check_range
from stimgen.examples.complexity import tokens_of
from stimgen.examples.data.prepare import Dataset, load_dataset
from stimgen.examples.entries import Example, Request, find_word
from stimgen.examples.evaluation.judge_accuracy import judge_accuracy
from stimgen.examples.evaluation.metrics import bleu, distinct, self_bleu, spearman
from stimgen.examples.evaluation.negatives import Case, CaseMaker
from stimgen.examples.generate import MOST_BEAMS
from stimgen.examples.generators.loading import bart_writer, engine_writer
from stimgen.examples.generators.protocol import Decoding, Writer, Written, write_all
from stimgen.examples.generators.retrieval import Retriever
from stimgen.examples.training.train import trained_record
from stimgen.models.loading import check_hardware
from stimgen.models.store import find_model
from stimgen.resources import PathLike, digest
from stimgen.tables.checkpoint import Checkpoint
from stimgen.tables.output import Output
from stimgen.tables.writing import write_table

if TYPE_CHECKING:
    from stimgen.examples.evaluation.judges import Judge

log = logging.getLogger(__name__)

CONTROL_LENGTHS = (8, 20)  # Besides the default.
TIMED_ALONE = 20


def examples_evaluate(
    data: PathLike,
    *,
    checkpoints: PathLike | Sequence[PathLike] = (),
    engine: bool = False,
    definition_judge: PathLike | None = None,
    pos_judge: PathLike | None = None,
    senses: int = 300,
    engine_senses: int = 100,
    beams: int = EXAMPLE_BEAMS,
    seed: int = 0,
    model: PathLike = DEFAULT_MODEL,
    threads: int | None = None,
    gpu_layers: int | None = None,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """One row each for retrieval, every checkpoint (greedy, and as `generate` decodes), and the GGUF engine.

    `attrs["judges"]` has the judges' own accuracy, and `attrs["examples"]` all that was written.
    """
    check_range("senses", senses, 2, 1_000_000, whole=True)
    check_range("engine_senses", engine_senses, 2, 1_000_000, whole=True)
    check_range("beams", beams, 1, MOST_BEAMS, whole=True)
    check_hardware(threads, gpu_layers)
    target = Output(output, Path(data).expanduser().glob("*"))
    dataset = load_dataset(data)
    if not (test := dataset.test_senses()):
        raise StimgenError("The definition of every test sense is in the training data too.")
    if len(test) < senses:
        log.warning("Only %d test senses have a definition that is not in the training data.", len(test))
    if engine:
        find_model(model)  # Fail before the work.
    folders = [checkpoints] if isinstance(checkpoints, str | os.PathLike) else list(checkpoints)
    for folder in folders:
        _check_data(trained_record(folder, "generator")[1], dataset)
    named = {"pos-judge": pos_judge, "definition-judge": definition_judge}
    loaded = {what: _load_judge(folder, what, dataset, threads) for what, folder in named.items() if folder}
    judges = {what: judge for what, (judge, _) in loaded.items()}
    makers = {what: CaseMaker(what, [*dataset.train, *dataset.validation, *dataset.test]) for what in judges}
    if len(judges) < len(named):
        log.warning("Each accuracy needs its judge: give --definition-judge and --pos-judge.")

    searched = "greedy" if beams == 1 else f"beam {beams}"
    decodings = {
        "greedy": (1, 0.0),
        f"{searched}, steered": (beams, EXAMPLE_STEERING),
    }

    def systems() -> Iterator[tuple[str, Writer, dict[str, Any], int]]:
        retriever = Retriever(dataset.train, seed)
        if folders or not engine:
            yield "retrieval", retriever, {}, senses
        for folder in folders:
            for name, (width, steering) in decodings.items():
                decoding = Decoding(width, EXAMPLE_REPEAT_PENALTY, steering)
                yield f"{folder}, {name}", *bart_writer(folder, decoding, threads), senses
        if engine:
            if not folders or min(senses, len(test)) != min(engine_senses, len(test)):
                yield "retrieval", retriever, {}, engine_senses
            yield "engine", *engine_writer(model, ENGINE_BEAMS, seed, threads, gpu_layers), engine_senses

    unfinished = target.checkpoint(dataset.id, seed)
    rows, examples, records = [], [], {}
    for name, writer, record, count in systems():
        trial = _Trial(name, writer, digest(record)[:6], test[:count], seed, unfinished)
        rows.append(
            {"system": name, "senses": len(test[:count]), **trial.quality(judges, makers), **trial.control()}
        )
        examples += trial.examples()
        records[name] = record
    table = pd.DataFrame(rows).round(3)
    table.attrs["examples"] = examples
    table.attrs["judges"] = {
        what: judge_accuracy(what, judge, dataset, seed) for what, judge in judges.items()
    }
    manifest = {
        "command": "examples evaluate",
        "seed": seed,
        "data": dataset.record,
        "systems": records,
        "judges": {what: {"accuracy": table.attrs["judges"][what], **loaded[what][1]} for what in judges},
    }
    if target.path:
        write_table(pd.DataFrame(examples), target.path.with_stem(f"{target.path.stem}-examples"), manifest)
    return target.deliver(table, manifest)


class _Trial:
    """Quality is measured at the default controls; the two other lengths get complexities at random."""

    def __init__(
        self,
        name: str,
        writer: Writer,
        id: str,
        senses: list[list[Example]],
        seed: int,
        unfinished: Checkpoint,
    ) -> None:
        self._name, self._senses = name, senses
        self._controlled = not isinstance(writer, Retriever)
        entries = [own[0].entry for own in senses]
        self._main = [Request(entry, EXAMPLE_LENGTH, EXAMPLE_COMPLEXITY) for entry in entries]
        self._others = [
            Request(entry, length, random.Random(f"{seed} {length} {entry}").choice(COMPLEXITIES))
            for length in (CONTROL_LENGTHS if self._controlled else ())
            for entry in entries
        ]
        main, seconds = write_all(writer, self._main, 1, unfinished, f"{name} ({id})")
        others, _ = write_all(writer, self._others, 1, unfinished, f"{name} ({id}), controls")
        self._written: dict[Request, Written] = {
            request: own[0] for request, own in zip(self._main + self._others, main + others, strict=True)
        }
        self._latency = seconds / len(self._main)
        if writer.batch_size > 1:  # The paper times one sentence at a time.
            alone = [
                write_all(writer, [each], 1, unfinished, f"{id} alone")[1]
                for each in self._main[:TIMED_ALONE]
            ]
            self._latency = float(np.mean(alone))

    def quality(self, judges: dict[str, "Judge"], makers: dict[str, CaseMaker]) -> dict[str, float]:
        pairs = [(request.entry, self._written[request]) for request in self._main]
        covered = np.array([bool(find_word(entry.word, each.sentence)) for entry, each in pairs])
        row = {"coverage": covered.mean()}
        for claim in ("pos", "definition"):
            cases = [Case(entry.word, getattr(entry, claim), each.sentence) for entry, each in pairs]
            judge = judges.get(f"{claim}-judge")
            row[f"{claim}_accuracy"] = (
                (covered & judge.verdicts(cases, makers[f"{claim}-judge"].claims_of)).mean()
                if judge
                else np.nan
            )
        sentences = [tokens_of(each.sentence) for _, each in pairs]
        references = [[tokens_of(each.sentence) for each in own] for own in self._senses]
        return row | {
            "bleu_2": bleu(sentences, references, 2),
            "bleu_4": bleu(sentences, references, 4),
            "self_bleu_4": self_bleu(sentences, 4),
            "distinct_2": distinct(sentences, 2),
            "distinct_4": distinct(sentences, 4),
            "mean_length": pd.Series([each.length for _, each in pairs if each.sentence]).mean(),
        }

    def control(self) -> dict[str, float]:
        row = {}
        for length in sorted([EXAMPLE_LENGTH, *CONTROL_LENGTHS]):
            errors = [
                abs(each.length - length) for asked, each in self._written.items() if asked.length == length
            ]
            row[f"length_error_{length}"] = float(np.mean(errors)) if self._controlled else np.nan
        requested = [each.complexity for each in self._others]
        real = [self._written[each].complexity for each in self._others]
        return row | {
            "complexity_error": float(np.abs(np.subtract(requested, real)).mean()) if real else np.nan,
            "complexity_spearman": spearman(requested, real),
            "latency": self._latency,
        }

    def examples(self) -> list[dict[str, object]]:
        return [
            {
                "system": self._name,
                **request.entry._asdict(),
                **each._asdict(),
                "requested_length": request.length,
                "requested_complexity": request.complexity,
            }
            for request, each in self._written.items()
        ]


def _check_data(record: dict[str, Any], dataset: Dataset) -> None:
    if record["settings"]["data"] != dataset.id:
        log.warning("%s was trained on other data, so it may have seen these test senses.", record["folder"])


def _load_judge(
    checkpoint: PathLike, what: str, dataset: Dataset, threads: int | None
) -> tuple["Judge", dict[str, Any]]:
    folder, record = trained_record(checkpoint, what)
    _check_data(record, dataset)

    from stimgen.examples.evaluation.judges import Judge
    from stimgen.examples.training.loop import set_up_torch

    return Judge(folder, set_up_torch(threads or default_threads())), record
