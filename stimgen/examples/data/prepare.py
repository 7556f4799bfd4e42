"""`examples prepare`: the filters, splits and labels of He and Yiu, sections 4.1 and 3.2."""

import json
import logging
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from stimgen.defaults import BART, LENGTHS
from stimgen.errors import StimgenError, check_range
from stimgen.examples.complexity import ComplexityScale
from stimgen.examples.data.dataset import DATA_FORMAT, FILES, RECORD, Senses, by_sense
from stimgen.examples.data.dictionary import read_dictionary
from stimgen.examples.data.wordnet import wordnet_examples
from stimgen.examples.entries import DictionaryExample, find_word
from stimgen.examples.folders import check_own_folder
from stimgen.examples.training.pretrained import find_pretrained, token_counter
from stimgen.progress import track
from stimgen.resources import PathLike, atomic, digest, file_sha256, write_json
from stimgen.tables.manifest import describe_files
from stimgen.version import __version__

log = logging.getLogger(__name__)

WORD_LETTERS = range(2, 21)


def examples_prepare(
    dictionary: PathLike | pd.DataFrame | None = None,
    *,
    output: PathLike,
    held_out: float = 0.075,
    seed: int = 0,
    base: PathLike = BART,
) -> pd.DataFrame:
    """Build the folder `output` from a dictionary, or from WordNet and SemCor. Gives the size of each split.

    `held_out` is the share of senses for validation, and again for the test.
    """
    check_range("held_out", held_out, 0.001, 0.4)
    folder = Path(output).expanduser()
    examples, path = (None, None) if dictionary is None else read_dictionary(dictionary)
    check_own_folder(folder, RECORD, FILES, [path] if path else [])
    count_tokens = token_counter(find_pretrained(base, "bart")[0])
    examples = wordnet_examples(seed) if examples is None else examples
    measured = [
        each._replace(length=count_tokens(each.sentence)) for each in track(examples, "Lengths", "row")
    ]
    senses = filtered(measured)
    log.info("The filters keep %d of %d examples.", sum(map(len, senses.values())), len(measured))
    splits = split_senses(senses, held_out, seed)
    scale = ComplexityScale.fitted([each.sentence for each in splits["train"]])

    # An old record stays until the end: its hashes then tell that the folder is half rewritten.
    if not (folder / RECORD).exists():
        write_json(
            folder / RECORD, {"format_version": DATA_FORMAT, "stimgen_version": __version__, "files": {}}
        )
    scale.save(folder)
    for split, rows in splits.items():
        with atomic(folder / f"{split}.jsonl") as temporary, temporary.open("w", encoding="utf-8") as file:
            for each in rows:
                labelled = each._replace(complexity=scale.complexity(each.sentence))
                print(json.dumps(labelled._asdict()), file=file)
    sizes = pd.DataFrame([{"split": split, **_sizes(rows)} for split, rows in splits.items()])
    record = {
        "format_version": DATA_FORMAT,
        "stimgen_version": __version__,
        "source": "WordNet and SemCor" if dictionary is None else "a dictionary",
        "inputs": describe_files({"dictionary": path} if path else {}),
        "options": {"held_out": held_out, "seed": seed, "base": str(base)},
        "splits": sizes.to_dict("records"),
        "files": {name: file_sha256(folder / name) for name in FILES},
    }
    write_json(folder / RECORD, record)
    return sizes


def filtered(examples: Iterable[DictionaryExample]) -> Senses:
    """The senses with two or more examples that hold their word and are of a usable length."""
    sound = (
        each
        for each in dict.fromkeys(examples)
        if len(each.word) in WORD_LETTERS and each.length in LENGTHS and find_word(each.word, each.sentence)
    )
    return {sense: own for sense, own in by_sense(sound).items() if len(own) >= 2}


def split_senses(senses: Senses, held_out: float, seed: int) -> dict[str, list[DictionaryExample]]:
    """No sense or sentence is shared with training. A held-out sense keeps only its commonest form."""
    sense_counts = Counter(lemma for lemma, _, _ in senses)
    order = sorted(senses, key=lambda sense: digest([seed, sense]))
    polysemous = [sense for sense in order if sense_counts[sense[0]] > 1]
    size = min(max(1, round(held_out * len(senses))), len(polysemous) // 2)
    held = {"validation": polysemous[:size], "test": polysemous[size : 2 * size]}
    splits = {
        name: [each for sense in its_senses for each in _commonest_form(senses[sense])]
        for name, its_senses in held.items()
    }
    held_senses = set(polysemous[: 2 * size])
    held_sentences = {each.sentence for rows in splits.values() for each in rows}
    train = [
        each
        for sense in order
        if sense not in held_senses
        for each in senses[sense]
        if each.sentence not in held_sentences
    ]
    if not size or not train:
        raise StimgenError(
            f"Too little is left after the filters: {len(senses)} senses, {len(polysemous)} of them of "
            "polysemous words. A sense needs two examples that hold its word; at least three senses are "
            "needed, two of them of one word."
        )
    return {"train": train, **splits}


def _commonest_form(examples: list[DictionaryExample]) -> list[DictionaryExample]:
    form = Counter(each.word for each in examples).most_common(1)[0][0]
    return [each for each in examples if each.word == form]


def _sizes(rows: list[DictionaryExample]) -> dict[str, float]:
    return {
        "lemmas": len({each.lemma for each in rows}),
        "senses": len({each.sense for each in rows}),
        "examples": len(rows),
        "mean_length": round(sum(each.length for each in rows) / len(rows), 1),
    }
