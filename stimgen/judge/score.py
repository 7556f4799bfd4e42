"""`score`: surprisal, ratings and sense fit for any table of sentences."""

import logging
import math
from collections import Counter, defaultdict
from typing import NamedTuple

import pandas as pd

from stimgen.defaults import DEFAULT_MODEL
from stimgen.english.clause import arguments
from stimgen.english.words import straight
from stimgen.errors import StimgenError
from stimgen.judge.calibration import Rater, calibration_for
from stimgen.judge.flags import score_cells
from stimgen.judge.sense_fit import SenseJudge
from stimgen.judge.surprisal import word_surprisal
from stimgen.lexicon.inventory import Inventory
from stimgen.lexicon.sense import Sense
from stimgen.lexicon.verbset import COLUMNS, sense_from_row
from stimgen.models.embedding import embedder_record, load_embedder
from stimgen.models.loading import check_hardware, load_model
from stimgen.models.protocol import LanguageModel
from stimgen.models.store import find_model
from stimgen.progress import track
from stimgen.resources import PathLike, digest
from stimgen.tables.checkpoint import Checkpoint
from stimgen.tables.manifest import describe_files, history_of
from stimgen.tables.output import Output
from stimgen.tables.reading import check_sentences, table_from
from stimgen.tables.scored import with_scores
from stimgen.tables.stimuli import NO_VERB, SCORE_COLUMNS, Row

log = logging.getLogger(__name__)

SENTENCES_AT_ONCE = 32


class Item(NamedTuple):
    sentence: str
    sense: Sense | None
    rivals: list[Sense] | None


def score(
    sentences: PathLike | pd.DataFrame,
    *,
    by_word: bool = False,
    calibration: PathLike | None = None,
    model: PathLike = DEFAULT_MODEL,
    threads: int | None = None,
    gpu_layers: int | None = None,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """Add scores to a table with a `sentence` column. Sense fit also needs `verb`, and `sense` or `gloss`.

    With `by_word`, each sentence becomes one row for each of its words.
    """
    check_hardware(threads, gpu_layers)
    table, name, source = table_from(
        sentences, required="sentence", known=(*COLUMNS, *SCORE_COLUMNS, "flags")
    )
    check_sentences(table, name)
    target = Output(output, [source, calibration])
    items = _items(table, name)

    model_file = find_model(model)
    loaded = load_model(model_file, threads=threads, gpu_layers=gpu_layers)
    fitted = calibration_for(model_file, calibration)
    inputs = describe_files({"calibration": fitted.path} | ({"sentences": source} if source else {}))
    checkpoint = target.checkpoint(inputs["calibration"]["sha256"], model_file.sha256, gpu_layers)
    embedder = load_embedder(threads)
    scores = _score_all(items, loaded, Rater(loaded, embedder, fitted), SenseJudge(embedder), checkpoint)

    result = with_scores(sentences if isinstance(sentences, pd.DataFrame) else table, table, scores, by_word)
    manifest = {
        "command": "score",
        "options": {"by_word": by_word, "threads": loaded.threads, "gpu_layers": gpu_layers},
        "model": model_file.record(),
        "embedder": embedder_record(),
        "inputs": inputs,
        "history": history_of(sentences),
    }
    return target.deliver(result, manifest)


def _items(table: pd.DataFrame, name: str) -> dict[int, Item]:
    """By row. A row whose sense is unknown is still scored for all else."""
    named = {
        at: tuple(row.get(column, "") for column in COLUMNS)
        for at, row in table.to_dict("index").items()
        if row.get("sense") or row.get("gloss")
    }
    items = {at: Item(straight(text), None, None) for at, text in table["sentence"].items() if text}
    if not named:
        return items
    inventory, senses, problems = Inventory(), {}, Counter[str]()
    for cells, rows in Counter(named.values()).items():
        try:
            senses[cells] = inventory.resolve(sense_from_row(dict(zip(COLUMNS, cells, strict=True))))[0]
        except StimgenError as error:
            problems[str(error)] += rows
    if problems:
        log.warning(
            "%d rows of %s get no sense_fit. The first reason: %s",
            problems.total(),
            name,
            next(iter(problems)),
        )
    siblings = defaultdict(list)
    for each in senses.values():
        siblings[each.phrase].append(each)
    for at, cells in named.items():
        if at in items and (sense := senses.get(cells)):
            around = arguments(items[at].sentence, sense.verb, sense.particle)
            frame = "transitive" if around and around.object else None
            items[at] = Item(
                items[at].sentence, sense, inventory.rivals(sense, siblings[sense.phrase], frame)
            )
    return items


def _score_all(
    items: dict[int, Item],
    model: LanguageModel,
    rater: Rater,
    judge: SenseJudge,
    checkpoint: Checkpoint,
) -> dict[int, Row]:
    # A verb's rows go together, so that its senses are embedded once.
    order = sorted(
        items, key=lambda at: (sense.phrase if (sense := items[at].sense) else "", items[at].sentence)
    )
    scores: dict[int, Row] = {}
    for start in track(range(0, len(order), SENTENCES_AT_ONCE), "Scoring", "batch"):
        rows = order[start : start + SENTENCES_AT_ONCE]
        batch = [items[at] for at in rows]
        if (part := digest(repr(batch))) not in checkpoint.parts:
            with model.request([rater.stem]):
                checkpoint.save(part, _score_batch(batch, model, rater, judge))
        scores.update(zip(rows, checkpoint.parts[part], strict=True))
    return scores


def _score_batch(batch: list[Item], model: LanguageModel, rater: Rater, judge: SenseJudge) -> list[Row]:
    sentences = [item.sentence for item in batch]
    ratings, rows = rater.rate(sentences), []
    for at, (item, words) in enumerate(zip(batch, word_surprisal(model, sentences), strict=True)):
        fit = judge.fit(item.sense, item.rivals, [item.sentence])[0] if item.sense else math.nan
        flags = [NO_VERB] if item.sense and math.isnan(fit) else []
        predicted = ratings["naturalness"][at], ratings["typicality"][at]
        row = score_cells(sum(words), *predicted, fit, calibrated=rater.calibrated, flags=flags)
        rows.append(row | {"words": [round(bits, 3) for bits in words]})
    return rows
