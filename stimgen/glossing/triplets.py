"""`verbs`: triplets of similar verbs, by the criteria in (16) of Cao et al."""

import logging
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import pandas as pd

from stimgen.english.words import share_stem, zipf
from stimgen.errors import StimgenError, check_range, did_you_mean
from stimgen.lexicon.frames import transitive_senses
from stimgen.lexicon.inventory import Inventory
from stimgen.lexicon.propbank import load_propbank
from stimgen.lexicon.sense import Sense
from stimgen.lexicon.verbnet import load_verbnet
from stimgen.models.protocol import Embedder, WordInText
from stimgen.progress import track
from stimgen.resources import PathLike
from stimgen.runner import Runner

log = logging.getLogger(__name__)

SENSE_COUNTS = {"polysemous": range(3, 6), "monosemous": range(1, 2), "calibration": range(1, 3)}
MOST_OF_A_TYPE = 16  # Only a class's most frequent verbs of each type are compared.
FREQUENCY_WEIGHT = 0.08  # How much closeness one Zipf unit of a triplet's rarest verb is worth.
_WHOLE_TEXT = -1  # The last of the embedder's views.


class Member(NamedTuple):
    verb: str
    senses: list[Sense]  # All that are transitive.
    in_class: list[Sense]  # Those that are linked to the VerbNet class.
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
    runner = Runner(threads=threads, output=output)
    verbnet = load_verbnet()
    propbank = load_propbank()
    inventory = Inventory()
    typed = classes if isinstance(classes, str) else ",".join(classes)
    asked = typed.lower().replace(",", " ").split()

    @cache
    def senses_of(verb: str) -> list[Sense]:
        return transitive_senses(inventory.at_hand(verb))

    found: list[Triplet] = []
    for name in track(_classes(asked, list(verbnet.transitive_members)), "Comparing verbs", "class"):
        members = [_member(verb, senses_of(verb), name) for verb in verbnet.transitive_members[name]]
        frequent = [member for member in members if member and member.frequency >= min_frequency]
        found += _triplets(name, frequent, runner.embedder)
    chosen = _disjoint(found)[:n]
    if not chosen:
        raise StimgenError(
            "No triplet meets the criteria: a class needs a verb with three to five transitive senses, "
            "one with one, and a third with one or two. Try other classes, or a lower --min-frequency."
        )
    if len(chosen) < n:
        log.info("Only %d of %d triplets meet the criteria without sharing a verb.", len(chosen), n)
    table = pd.DataFrame(row for triplet in chosen for row in _rows(triplet))
    options = {"classes": asked, "n": n, "min_frequency": min_frequency}
    return runner.deliver(table, "verbs", options, propbank=str(propbank.source), verbnet=str(verbnet.source))


def _names_class(text: str, verb_class: str) -> bool:
    """Whether `text` is hit-18.1, hit, 18.1, the section 18, or a subclass such as hit-18.1-1."""
    word, _, number = verb_class.partition("-")
    is_section = f"{number}.".startswith(f"{text}.")
    return text == word or is_section or _is_within(text, verb_class) or _is_within(text, number)


def _is_within(subclass: str, verb_class: str) -> bool:
    return subclass == verb_class or subclass.startswith(f"{verb_class}-")


def _classes(asked: list[str], known: list[str]) -> list[str]:
    """The classes that the user asked for, or all if they named none."""
    for text in asked:
        if not any(_names_class(text, name) for name in known):
            near = did_you_mean(text, [*known, *(name.partition("-")[0] for name in known)])
            raise StimgenError(f"VerbNet has no class '{text}'.{near}")
    return [name for name in known if not asked or any(_names_class(text, name) for text in asked)]


def _member(verb: str, senses: list[Sense], verb_class: str) -> Member | None:
    """None unless a transitive sense is in the class. A verb's only sense needs no link to show that."""
    linked = [sense for sense in senses if any(_is_within(name, verb_class) for name in sense.classes)]
    if not linked and len(senses) == 1 and not senses[0].classes:
        linked = senses
    if not linked:
        return None
    # The past tense is what stimuli use, and unlike the base it is seldom a noun too.
    return Member(verb, senses, linked, frequency=zipf(linked[0].forms()["past"]))


def _triplets(verb_class: str, members: list[Member], embedder: Embedder) -> Iterator[Triplet]:
    members = sorted(members, key=lambda member: -member.frequency)
    types = [
        [member for member in members if len(member.senses) in counts][:MOST_OF_A_TYPE]
        for counts in SENSE_COUNTS.values()
    ]
    if not all(types):
        return
    glosses = {
        member.verb: [WordInText(f"to {sense.verb}: {sense.gloss}") for sense in member.in_class]
        for of_type in types
        for member in of_type
    }
    embedder.embed([text for texts in glosses.values() for text in texts])  # Fills its cache in full batches.
    vectors = {verb: embedder.embed(texts)[:, _WHOLE_TEXT] for verb, texts in glosses.items()}

    @cache
    def closeness(one: str, other: str) -> float | None:
        """The cosine of two verbs' closest senses. None if they share a stem, which rules out a triplet."""
        return None if share_stem(one, other) else float((vectors[one] @ vectors[other].T).max())

    for trio in product(*types):
        pairs = [closeness(one.verb, other.verb) for one, other in combinations(trio, 2)]
        cosines = [cosine for cosine in pairs if cosine is not None]
        if len(cosines) == len(pairs):
            yield Triplet(verb_class, trio, sum(cosines) / len(cosines))


def _disjoint(triplets: list[Triplet]) -> list[Triplet]:
    """Best first, less each that shares a verb with a better one."""
    chosen = []
    used: set[str] = set()
    for triplet in sorted(triplets, key=lambda each: -each.merit):
        its_verbs = {member.verb for member in triplet.members}
        if used.isdisjoint(its_verbs):
            chosen.append(triplet)
            used |= its_verbs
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
