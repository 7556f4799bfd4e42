"""Same-sense and different-sense pairs (Cao et al., section 6.3.1)."""

import logging
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.study.items import Item, by_sense
from stimgen.tables.numbers import numbers
from stimgen.tables.stimuli import stimulus_id

log = logging.getLogger(__name__)

SCALES = ("naturalness", "typicality")  # Those by which a sentence is among the best.
# Each sentence of a pair has its own, even where the two happen to agree.
OF_EACH = ("id", "sense", "gloss", "sentence", "subject", "object", "rank", "surprisal", *SCALES, "sense_fit")


class Pair(NamedTuple):
    comparison: str
    first: Item
    second: Item


def paired(items: Sequence[Item], ratings: pd.DataFrame | None) -> list[Item]:
    """A sense's two best sentences are a pair, and so are the best of any two senses of a verb."""
    if not all(item.get("verb") and (item.get("sense") or item.get("gloss")) for item in items):
        raise StimgenError("To be paired, every sentence needs a verb, and a sense or a gloss.")
    merit = _predicted(items) if ratings is None else _rated(items, ratings)
    verbs: dict[tuple[str, str], list[list[Item]]] = {}
    for sense in by_sense(item for item in items if item["id"] in merit):
        ranked = sorted(sense, key=lambda item: -merit[item["id"]])
        verbs.setdefault((sense[0]["verb"].lower(), sense[0].get("source", "")), []).append(ranked)
    chosen = []
    for senses in verbs.values():
        chosen += [Pair("same", sense[0], sense[1]) for sense in senses if len(sense) > 1]
        chosen += [Pair("different", first[0], second[0]) for first, second in combinations(senses, 2)]
    chosen = [pair for pair in chosen if pair.first["sentence"] != pair.second["sentence"]]
    if not chosen:
        raise StimgenError("No pair can be made: no verb has two sentences.")
    shared = {"verb"}
    for column in items[0].keys() - {*OF_EACH, "flags"}:
        if all(pair.first[column] == pair.second[column] for pair in chosen):
            shared.add(column)
    return [_as_item(pair, shared) for pair in chosen]


def _as_item(pair: Pair, shared: set[str]) -> Item:
    """A `shared` column is given once, and any other for each sentence, as in `sense1` and `sense2`."""
    first, second = pair.first, pair.second
    item = {
        "id": stimulus_id(first["verb"], first["id"], second["id"]),
        "sense": " | ".join(each.get("sense") or each["gloss"] for each in (first, second)),
        "sentence": f"{first['sentence']} | {second['sentence']}",
        "comparison": pair.comparison,
    }
    for column in first:
        if column in shared:
            item.setdefault(column, first[column])
        else:
            item.setdefault(f"{column}1", first[column])
            item.setdefault(f"{column}2", second[column])
    return item


def _predicted(items: Sequence[Item]) -> dict[str, float]:
    table = pd.DataFrame(items).set_index("id").reindex(columns=list(SCALES), fill_value="")
    scores = table.apply(numbers).dropna(axis=1, how="all")
    if scores.empty or scores.isna().any(axis=None):
        raise StimgenError(
            "Pairs are made of each sense's best sentences. Give --ratings, or first add predicted "
            "naturalness and typicality to every row with `stimgen score`."
        )
    z_scores = (scores - scores.mean()) / scores.std()
    return dict(z_scores.fillna(0).sum(axis=1))


def _rated(items: Sequence[Item], ratings: pd.DataFrame) -> dict[str, float]:
    """By the sentence as it was rated, so an edit since then does not inherit the rating."""
    own = ratings[ratings["task"].isin([*SCALES, ""]) & (ratings["kind"] != "practice")]
    sums = own.groupby(["sentence", "task"])["z"].mean().unstack().dropna().sum(axis=1)
    merit = {item["id"]: sums[item["sentence"]] for item in items if item["sentence"] in sums}
    if not merit:
        raise StimgenError("The ratings have the naturalness or typicality of none of these sentences.")
    if len(merit) < len(items):
        log.warning("%d sentences lack ratings, and are in no pair.", len(items) - len(merit))
    return merit
