"""`examples prepare`: the filters, splits and labels of He and Yiu, sections 4.1 and 3.2."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from stimgen.defaults import BART, LENGTHS
from stimgen.errors import StimgenError, check_range
from stimgen.examples.complexity import SCALE_FILE, Scale
from stimgen.examples.data.dictionary import read_dictionary
from stimgen.examples.data.wordnet import wordnet_examples
from stimgen.examples.entries import Example, find_word
from stimgen.examples.training.pretrained import find_pretrained, token_counter
from stimgen.progress import track
from stimgen.resources import PathLike, atomic, digest, file_sha256, write_json
from stimgen.tables.manifest import describe_files
from stimgen.tables.writing import check_output
from stimgen.version import __version__

log = logging.getLogger(__name__)

DATA_FORMAT = 1
RECORD = "data.json"  # Written last, with the hashes of the rest.
SPLITS = ("train", "validation", "test")
FILES = (*(f"{split}.jsonl" for split in SPLITS), SCALE_FILE)
WORD_LETTERS = range(2, 21)

Senses = dict[tuple[str, str, str], list[Example]]


@dataclass(frozen=True)
class Dataset:
    train: list[Example]
    validation: list[Example]
    test: list[Example]
    scale: Scale
    record: dict[str, Any]

    @property
    def id(self) -> str:
        return digest(self.record["files"])

    def test_senses(self) -> list[list[Example]]:
        """Synonyms share a definition, so a test sense counts only if training never had its definition."""
        seen = {each.definition for each in self.train}
        senses = list(by_sense(self.test).values())
        return [own for own in senses if own[0].definition not in seen]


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
    scale = Scale.fitted([each.sentence for each in splits["train"]])

    # An old record stays until the end: its hashes then tell that the folder is half rewritten.
    if not (folder / RECORD).exists():
        write_json(
            folder / RECORD, {"format_version": DATA_FORMAT, "stimgen_version": __version__, "files": {}}
        )
    scale.save(folder)
    for split, rows in splits.items():
        with atomic(folder / f"{split}.jsonl") as temporary, temporary.open("w", encoding="utf-8") as file:
            for each in rows:
                print(
                    json.dumps(each._replace(complexity=scale.complexity(each.sentence))._asdict()), file=file
                )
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


def load_dataset(data: PathLike) -> Dataset:
    folder = Path(data).expanduser()
    record = read_record(folder / RECORD, DATA_FORMAT, "stimgen examples prepare")
    for name in FILES:
        if not (folder / name).exists() or file_sha256(folder / name) != record.get("files", {}).get(name):
            raise StimgenError(
                f"{folder / name} is missing or was changed. Run `stimgen examples prepare` again."
            )
    train, validation, test = (
        [Example(**json.loads(line)) for line in (folder / f"{split}.jsonl").read_bytes().splitlines()]
        for split in SPLITS
    )
    return Dataset(train, validation, test, Scale.load(folder), record)


def read_record(path: Path, format_version: int, command: str) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        newer = record["format_version"] > format_version
    except (OSError, ValueError, KeyError, TypeError):
        raise StimgenError(
            f"{path.parent} has no sound {path.name}. `{command}` makes such a folder."
        ) from None
    if newer:
        raise StimgenError(f"{path.parent} was made by a newer stimgen. Upgrade to use it.")
    return record


def check_own_folder(folder: Path, record: str, files: Iterable[str], inputs: Sequence[Path] = ()) -> None:
    """Only a folder with our record may have its files replaced."""
    if (folder / record).exists():
        try:
            json.loads((folder / record).read_bytes())["stimgen_version"]
        except (ValueError, KeyError, TypeError):
            raise StimgenError(
                f"{folder} already has a {record}, from something else. Choose another folder."
            ) from None
    for name in files:
        check_output(folder / name, inputs, suffixes=(Path(name).suffix,))
        if (folder / name).exists() and not (folder / record).exists():
            raise StimgenError(f"{folder} already has a {name}, from something else. Choose another folder.")


def by_sense(examples: Iterable[Example]) -> Senses:
    senses: Senses = defaultdict(list)
    for each in examples:
        senses[each.sense].append(each)
    return dict(senses)


def filtered(examples: Iterable[Example]) -> Senses:
    sound = (
        each
        for each in dict.fromkeys(examples)
        if len(each.word) in WORD_LETTERS and each.length in LENGTHS and find_word(each.word, each.sentence)
    )
    return {sense: own for sense, own in by_sense(sound).items() if len(own) >= 2}


def split_senses(senses: Senses, held_out: float, seed: int) -> dict[str, list[Example]]:
    """No sense or sentence is shared with training. A held-out sense keeps only its commonest form."""
    sense_counts = Counter(lemma for lemma, _, _ in senses)
    order = sorted(senses, key=lambda sense: digest([seed, sense]))
    polysemous = [sense for sense in order if sense_counts[sense[0]] > 1]
    size = min(max(1, round(held_out * len(senses))), len(polysemous) // 2)
    held = {"validation": polysemous[:size], "test": polysemous[size : 2 * size]}
    splits = {
        name: [each for sense in own for each in _commonest_form(senses[sense])] for name, own in held.items()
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


def _commonest_form(examples: list[Example]) -> list[Example]:
    form = Counter(each.word for each in examples).most_common(1)[0][0]
    return [each for each in examples if each.word == form]


def _sizes(rows: list[Example]) -> dict[str, float]:
    return {
        "lemmas": len({each.lemma for each in rows}),
        "senses": len({each.sense for each in rows}),
        "examples": len(rows),
        "mean_length": round(sum(each.length for each in rows) / len(rows), 1),
    }
