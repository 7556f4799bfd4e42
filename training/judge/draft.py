"""Sentences to label, as an adapter drafts them: a few subjects for each sense, each with a few objects.

Usage: python training/judge/draft.py PRESET ADAPTER.gguf DRAFTS.csv    (needs PropBank)

Sentences that share their subject share most of their tokens, which halves the cost of training on them.
A stopped run goes on where it was.
"""

import argparse
import random
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import labels
from stimgen.defaults import Nouns
from stimgen.english.noun_pool import noun_pool
from stimgen.english.nouns import Noun
from stimgen.english.words import share_stem, zipf
from stimgen.judge import wording
from stimgen.lexicon.definitions import definitions
from stimgen.lexicon.propbank import load_propbank
from stimgen.runner import Runner, in_batches
from stimgen.stimuli.filling import VAGUE_LEMMAS
from stimgen.stimuli.noun_choice import NounRequest, NounTrie, best_nouns

SUBJECTS = 3
OBJECTS_OF = (2, 2, 1)  # For each subject, besides the object that suggested it.
SENSES_AT_ONCE = 12


class Target(NamedTuple):
    verb: str
    sense: str
    past: str


class CheapDrafter:
    def __init__(self, runner: Runner, adapter: Path) -> None:
        self._model = runner.model.adapted(adapter)
        self._trie = NounTrie(self._model, noun_pool(Nouns()).nouns)

    def drafts(self, targets: list[Target]) -> list[dict[str, str]]:
        chance = random.Random(targets[0].sense)
        with self._model.request():
            proposed = self._nouns([(each, wording.before_object(each.past)) for each in targets], 5)
            seeds = [
                (target, object)
                for target, objects in zip(targets, proposed, strict=True)
                for object in chance.sample(objects, min(SUBJECTS, len(objects)))
            ]
            proposed = self._nouns(
                [(each, wording.before_subject(each.past, one.text)) for each, one in seeds], 3
            )
            events: dict[tuple[Target, Noun], list[Noun]] = {}
            for (target, object), subjects in zip(seeds, proposed, strict=True):
                new = [
                    each for each in subjects if (target, each) not in events and each.lemma != object.lemma
                ]
                if new:
                    events[target, chance.choice([new[0], *new])] = [object]
            asked = [(each, wording.after_subject(subject.text, each.past)) for each, subject in events]
            proposed = self._nouns(asked, 4)
        rows = []
        for at, ((target, subject), objects) in enumerate(events.items()):
            others = [each for each in proposed[at] if each.lemma not in (subject.lemma, objects[0].lemma)]
            objects += chance.sample(others, min(OBJECTS_OF[at % SUBJECTS], len(others)))
            rows += [
                labels.bare_draft(target.verb, target.sense, subject.text, each.text) for each in objects
            ]
        return rows

    def _nouns(self, asked: list[tuple[Target, str]], most: int) -> list[list[Noun]]:
        tokenize = self._model.tokenize
        requests = [
            NounRequest(
                tokenize(wording.heading(target.verb, labels.definitions()[target.sense])),
                tokenize(text),
                self._trie,
                most,
                partial(_is_allowed, target.verb.split()[0]),
            )
            for target, text in asked
        ]
        return [[noun for _, noun in found] for found in best_nouns(self._model, requests)]


def _is_allowed(verb: str, noun: Noun) -> bool:
    return noun.lemma not in VAGUE_LEMMAS and not share_stem(noun.text, verb)


def written_senses() -> list[tuple[str, str]]:
    events = labels.events().query("frame == 'transitive'").drop_duplicates("sense")
    return list(zip(events["verb"], events["sense"], strict=True))


def new_senses(held_out: Path, count: int) -> list[tuple[str, str]]:
    """The feasible senses that have no labels yet, of the commonest verbs that are not held out."""
    propbank, seen = load_propbank(), {*labels.events()["sense"], *labels.ratings()["sense"]}
    verbs = set(propbank.verbs) - set(held_out.read_text(encoding="utf-8").split())
    seen |= {sense.id for verb in set(propbank.verbs) - verbs for sense in propbank.senses(verb)}
    senses = {
        sense.id: sense
        for verb in sorted(verbs)
        for sense in propbank.senses(verb)
        if sense.id in definitions() and definitions()[sense.id].feasible
        if sense.id not in seen and sense.id.startswith(verb)
    }
    commonest = sorted(senses.values(), key=lambda sense: -zipf(sense.forms()["past"]))[:count]
    return sorted((sense.phrase, sense.id) for sense in commonest)


def main(options: argparse.Namespace) -> None:
    if options.senses:
        senses = list(labels.read(options.senses)[["verb", "sense"]].itertuples(index=False))
    else:
        senses = new_senses(options.held_out, options.new) if options.new else written_senses()
    targets = [
        Target(verb, sense, labels.forms_of(verb, sense)["past"])
        for verb, sense in senses
        if sense in labels.senses_of(verb)
    ]
    runner = Runner(options.preset, threads=1, output=options.output)
    runner.resume(options.adapter)
    drafter = CheapDrafter(runner, Path(options.adapter))
    batches = runner.batches(in_batches(targets, SENSES_AT_ONCE), drafter.drafts, key=list, label="Drafting")
    pd.DataFrame([row for _, rows in batches for row in rows]).to_csv(options.output, index=False)
    runner.finish()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("preset", "adapter", "output"):
        parser.add_argument(name)
    parser.add_argument("--senses", type=Path, help="draft for this table's senses, as for a panel")
    parser.add_argument("--new", type=int, help="draft for so many senses that have no written events")
    parser.add_argument("--held-out", type=Path, help="the list of held-out verbs, for --new")
    main(parser.parse_args())
