"""`verbs`: triplets of similar verbs, by the criteria in (16) of Cao et al."""

import logging
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from stimgen.english.words import share_stem, zipf
from stimgen.errors import StimgenError, check_range, did_you_mean
from stimgen.lexicon.frames import transitive_senses
from stimgen.lexicon.inventory import Inventory
from stimgen.lexicon.propbank import load_propbank
from stimgen.lexicon.sense import Sense
from stimgen.lexicon.verbnet import load_verbnet
from stimgen.models.embedding import embedder_record, load_embedder
from stimgen.models.loading import check_hardware
from stimgen.models.protocol import Embedder, WordInText
from stimgen.progress import track
from stimgen.resources import PathLike
from stimgen.tables.output import Output

log = logging.getLogger(__name__)

SENSE_COUNTS = {"polysemous": range(3, 6), "monosemous": range(1, 2), "calibration": range(1, 3)}
MOST_OF_A_TYPE = 16  # In a class: the most frequent.
FREQUENCY_WEIGHT = 0.08  # In closeness, for a Zipf unit of the rarest verb.


class Member(NamedTuple):
    verb: str
    senses: list[Sense]  # All that are transitive.
    in_class: list[Sense]
    frequency: float


class Triplet(NamedTuple):
    verb_class: str
    members: tuple[Member, ...]  # In the order of `SENSE_COUNTS`.
    closeness: float

    @property
    def merit(self) -> float:
        return self.closeness + FREQUENCY_WEIGHT * min(member.frequency for member in self.members)


def verbs(
    classes: str | Sequence[str] = (),
    *,
    n: int = 10,
    min_frequency: float = 2.5,
    threads: int | None = None,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """The best `n` triplets that share no verb, as a verb set with a row for each transitive sense."""
    check_range("n", n, 1, 10_000, whole=True)
    check_range("min_frequency", min_frequency, 0, 8)
    check_hardware(threads, gpu_layers=None)
    target = Output(output)
    verbnet, propbank, inventory = load_verbnet(), load_propbank(), Inventory()
    asked = ",".join([classes] if isinstance(classes, str) else classes).lower().replace(",", " ").split()
    embedder, senses_of = (
        load_embedder(threads),
        cache(lambda verb: transitive_senses(inventory.at_hand(verb))),
    )
    found: list[Triplet] = []
    for name in track(_classes(asked, list(verbnet.transitive_members)), "Comparing verbs", "class"):
        members = [
            member
            for verb in verbnet.transitive_members[name]
            if (member := _member(verb, senses_of(verb), name)) and member.frequency >= min_frequency
        ]
        found += _triplets(name, members, embedder)
    chosen = _disjoint(found)[:n]
    if not chosen:
        raise StimgenError(
            "No triplet meets the criteria: a class needs a verb with three to five transitive senses, "
            "one with one, and a third with one or two. Try other classes, or a lower --min-frequency."
        )
    if len(chosen) < n:
        log.info("Only %d of %d triplets meet the criteria without sharing a verb.", len(chosen), n)
    table = pd.DataFrame(row for triplet in chosen for row in _rows(triplet))
    manifest = {
        "command": "verbs",
        "options": {"classes": asked, "n": n, "min_frequency": min_frequency},
        "embedder": embedder_record(),
        "propbank": str(propbank.source),
        "verbnet": str(verbnet.source),
    }
    return target.deliver(table, manifest)


def _classes(asked: list[str], known: list[str]) -> list[str]:
    """As in hit-18.1, hit, 18.1, or 18 for all of that section. A subclass means its class."""

    def means(text: str, name: str) -> bool:
        word, _, number = name.partition("-")
        return (
            text == word
            or f"{number}.".startswith(f"{text}.")
            or f"{text}-".startswith((f"{name}-", f"{number}-"))
        )

    for text in asked:
        if not any(means(text, name) for name in known):
            near = did_you_mean(text, [*known, *(name.partition("-")[0] for name in known)])
            raise StimgenError(f"VerbNet has no class '{text}'.{near}")
    return [name for name in known if not asked or any(means(text, name) for text in asked)]


def _member(verb: str, senses: list[Sense], verb_class: str) -> Member | None:
    """None unless a transitive sense is in the class. A verb's only sense needs no link to show that."""
    linked = [
        sense for sense in senses if any(f"{each}-".startswith(f"{verb_class}-") for each in sense.classes)
    ]
    if not linked and len(senses) == 1 and not senses[0].classes:
        linked = senses
    # The past tense is what stimuli use, and unlike the base it is seldom a noun too.
    return Member(verb, senses, linked, zipf(linked[0].forms()["past"])) if linked else None


def _triplets(verb_class: str, members: list[Member], embedder: Embedder) -> Iterator[Triplet]:
    members = sorted(members, key=lambda member: -member.frequency)
    types = [
        [member for member in members if len(member.senses) in counts][:MOST_OF_A_TYPE]
        for counts in SENSE_COUNTS.values()
    ]
    if not all(types):
        return
    texts = {
        member.verb: [WordInText(f"to {sense.verb}: {sense.gloss}") for sense in member.in_class]
        for of_type in types
        for member in of_type
    }
    embedder.embed([text for own in texts.values() for text in own])  # In full batches.
    vectors = {verb: embedder.embed(own)[:, -1] for verb, own in texts.items()}

    @cache
    def closeness(one: str, other: str) -> float:
        return -np.inf if share_stem(one, other) else float((vectors[one] @ vectors[other].T).max())

    for trio in product(*types):
        pairs = [closeness(one.verb, other.verb) for one, other in combinations(trio, 2)]
        if min(pairs) > -np.inf:
            yield Triplet(verb_class, trio, sum(pairs) / len(pairs))


def _disjoint(triplets: list[Triplet]) -> list[Triplet]:
    chosen, used = [], set[str]()
    for triplet in sorted(triplets, key=lambda each: -each.merit):
        if used.isdisjoint(own := {member.verb for member in triplet.members}):
            chosen.append(triplet)
            used |= own
    return chosen


def _rows(triplet: Triplet) -> Iterator[dict[str, object]]:
    for verb_type, member in zip(SENSE_COUNTS, triplet.members, strict=True):
        for sense in member.senses:
            yield {
                "verb": member.verb,
                "sense": sense.id,
                "gloss": sense.gloss,
                "triplet": "-".join(each.verb for each in triplet.members),
                "verb_type": verb_type,
                "verbnet_class": triplet.verb_class,
                "closeness": round(triplet.closeness, 3),
                "verb_frequency": member.frequency,
            }
