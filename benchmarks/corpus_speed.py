"""Extraction against the full spaCy pipeline, and against itself on ten times the text. Unix only.

Usage: python benchmarks/corpus_speed.py TEXT_FILE [--verb hit]

The file should hold 300,000 words or so. The pipelines are loaded before the clocks start.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from speed import measure
from stimgen.corpus.collection import collect
from stimgen.corpus.editing import Hit
from stimgen.corpus.extraction import Extractor, target_forms
from stimgen.corpus.hit_store import open_store
from stimgen.corpus.parses import from_spacy, load_pipeline
from stimgen.corpus.records import batches
from stimgen.corpus.text import sentences
from stimgen.defaults import SPACY_MODEL
from stimgen.lexicon.sense import Sense
from stimgen.lexicon.verbset import read_verbset


def extractor_for(name: str) -> Extractor:
    return Extractor(
        target_forms(read_verbset(name) if name == "cao-96" else [Sense(name, "", "")]), SPACY_MODEL
    )


def extract(file: Path, extractor: Extractor) -> tuple[Counter[str], int]:
    with open_store(None) as store:
        tally, _ = collect([file], extractor, store)
        uses = sum(uses for uses, _ in store.merge().values())
        for verb in {verb for pairs in extractor.forms.values() for verb, _ in pairs}:
            store.shortlist(verb, {""}, 100, keep_flagged=False)
    return tally, uses


def against_full_pipeline(file: Path, names: list[str]) -> None:
    import spacy

    full, _ = spacy.load(SPACY_MODEL), load_pipeline(SPACY_MODEL)
    records = [record for batch in batches([file], None, None, Counter()) for record in batch]
    texts = [text for record in records for _, text in sentences(record.text) if text]
    start = time.perf_counter()
    trees = [from_spacy(document) for document in full.pipe(texts, batch_size=64)]
    baseline = time.perf_counter() - start
    for name in names:
        extractor, start = extractor_for(name), time.perf_counter()
        tally, uses = extract(file, extractor)
        seconds = time.perf_counter() - start
        ours = [hit._replace(location="") for hit in extractor(records).hits]
        theirs = [hit for tree in trees for hit in extractor.uses(tree, "") if isinstance(hit, Hit)]
        print(
            f"{name}: {tally['read: words']:,} words in {seconds:.1f} s, against {baseline:.1f} s: "
            f"{baseline / seconds:.1f} x; {uses} hits, the same: {ours == theirs}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--verb", default="hit")
    parser.add_argument("--only-extract", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.only_extract:
        extract(options.file, extractor_for("cao-96"))
        return
    with tempfile.TemporaryDirectory() as folder:
        for times in (1, 10):
            (copy := Path(folder, "corpus.txt")).write_bytes(options.file.read_bytes() * times)
            seconds, memory = measure(sys.argv[0], copy, "--only-extract")
            print(
                f"cao-96, the text {times} times over, as a whole process: {seconds:.1f} s, {memory:.2f} GB"
            )
    against_full_pipeline(options.file, [options.verb, "cao-96"])


if __name__ == "__main__":
    main()
