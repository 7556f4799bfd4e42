"""Fit the corpus tagger on the English Web Treebank's training split, and test it on the dev split.

Usage: python training/fit_tagger.py VERB_SENSES.csv.gz    (needs PropBank and en_core_web_sm)

The table has the columns split, token_index, lemma, roleset and tokens. Sentences are parsed by spaCy,
as a corpus would be. Parses and likenesses are kept in the cache, so a second run only refits.
"""

import pickle
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from spacy.tokens import Doc

from sense_choice import Case, fit_choice, save_weights
from stimgen.corpus.clauses import find_subject, frame_of, particle_of
from stimgen.corpus.editing import edited
from stimgen.corpus.parses import Tree, from_spacy, load_pipeline
from stimgen.corpus.tagging import COUNTS_FILE, TAGGER_EVIDENCE, Counts, Occurrence, likenesses, syntax
from stimgen.defaults import SPACY_MODEL
from stimgen.english.words import window
from stimgen.judge.sense_fit import SenseComparer
from stimgen.lexicon.propbank import load_propbank
from stimgen.lexicon.sense import Sense
from stimgen.models.embedding import load_embedder
from stimgen.models.protocol import WordInText
from stimgen.progress import track
from stimgen.resources import cache_folder

MOST_OF_A_VERB = 40  # In the fit. The counts take all rows.


def remembered(name: str, compute: Callable[[], Any]) -> Any:
    if not (path := cache_folder("tagger", name)).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(compute()))
    return pickle.loads(path.read_bytes())


def parsed(sentences: list[str]) -> dict[str, Tree]:
    pipeline = load_pipeline(SPACY_MODEL)
    documents = pipeline.pipe(
        Doc(pipeline.vocab, text.split(" ")) for text in track(sentences, "Parsing", "line")
    )
    return dict(zip(sentences, map(from_spacy, documents), strict=True))


def occurrence(tree: Tree, at: int, sense: Sense) -> Occurrence:
    particle, subject, edit = particle_of(tree, at), find_subject(tree, at), None
    if objects := tree.children(at, "obj"):
        noun = tree.lower(subject.at) if subject and tree.words[subject.at].pos == "NOUN" else "person"
        past = sense.forms(with_particle=False)["past"]
        edit = WordInText(edited(noun, past, particle, tree.lower(objects[-1])), len(f"The {noun} "))
    return Occurrence(
        WordInText(*window([word.text for word in tree.words], at)), edit, frame_of(tree, at), particle
    )


def main(table_file: str) -> None:
    table, propbank = pd.read_csv(table_file, keep_default_na=False), load_propbank()
    senses = {verb: propbank.senses(verb) for verb in set(table["lemma"])}
    table = table[table["lemma"].map(lambda verb: len(senses[verb]) > 1)]
    trees = remembered("parses", lambda: parsed(sorted(set(table["tokens"]))))
    table["use"] = [
        occurrence(trees[row.tokens], row.token_index, senses[row.lemma][0]) for row in table.itertuples()
    ]
    table["gold"] = [
        next((at for at, sense in enumerate(senses[row.lemma]) if sense.id == row.roleset), -1)
        for row in table.itertuples()
    ]
    train, dev = table.query("split == 'train' and gold >= 0"), table.query("split == 'dev'")
    counts: Counts = defaultdict(Counter)
    for row in train.itertuples():
        counts[row.lemma, row.roleset][row.use.frame] += 1
    several = train[train.groupby("lemma")["roleset"].transform("nunique") > 1]
    fitted_on = several.sample(frac=1, random_state=0).groupby("lemma").head(MOST_OF_A_VERB)

    def all_likenesses() -> dict[int, np.ndarray]:
        comparer, found = SenseComparer(load_embedder()), {}
        for verb, rows in track(list(pd.concat([fitted_on, dev]).groupby("lemma")), "Judging", "verb"):
            found.update(zip(rows.index, likenesses(comparer, senses[verb], list(rows["use"])), strict=True))
        return found

    alike = remembered("likenesses", all_likenesses)

    def evidence(row: Any, seen: Counts) -> np.ndarray:
        return np.hstack([alike[row.Index], syntax(senses[row.lemma], row.use, seen)])

    # Each row counts twice: with its own count left out, and as a verb that the treebank lacks.
    cases = []
    for row in fitted_on.itertuples():
        own = counts[row.lemma, row.roleset]
        others = {**counts, (row.lemma, row.roleset): own - Counter([row.use.frame])}
        cases += [
            Case("train", evidence(row, others), row.gold),
            Case("train", evidence(row, {}), row.gold, 0.3),
        ]
    weights = fit_choice(cases)
    save_weights("tagger", TAGGER_EVIDENCE, weights)
    lines = sorted((*key, *pair) for key, frames in counts.items() for pair in frames.items())
    pd.DataFrame(lines, columns=["verb", "sense", "frame", "count"]).to_csv(
        COUNTS_FILE, sep="\t", index=False
    )

    commonest = train.groupby("lemma")["roleset"].agg(lambda rolesets: rolesets.mode()[0])
    dev = dev.assign(
        tagger=[np.argmax(evidence(row, counts) @ weights) == row.gold for row in dev.itertuples()],
        commonest=dev["roleset"] == dev["lemma"].map(commonest).fillna(dev["lemma"] + ".01"),
    )
    attested = dev["lemma"].isin(several["lemma"])
    subsets = {
        "verbs with several senses in PropBank": dev,
        "verbs with several in the training split": dev[attested],
        "their uses with an object": dev[attested & (dev["obj"] != "")],
    }
    for name, rows in subsets.items():
        tagger, baseline = rows[["tagger", "commonest"]].mean()
        print(f"{name}: {len(rows)} rows, {tagger:.1%} right; the commonest sense {baseline:.1%}")


if __name__ == "__main__":
    main(sys.argv[1])
