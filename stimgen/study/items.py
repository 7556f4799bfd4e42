"""The rows of a stimulus table as items of a study: each with an id, and a sentence or a pair."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.resources import PathLike
from stimgen.tables.reading import check_sentences, table_from
from stimgen.tables.stimuli import LEADING_COLUMNS, SLOT_COLUMNS, TRAILING_COLUMNS, flags_of, stimulus_id

Item = dict[str, str]

PAIR = ("sentence1", "sentence2")
SENTENCE_COLUMNS = ("sentence", PAIR[0])
KNOWN = (*LEADING_COLUMNS, *SLOT_COLUMNS, *TRAILING_COLUMNS, *PAIR, "item", "condition", "comparison")


class Items(NamedTuple):
    rows: dict[int, Item]  # By their numbers in the file.
    name: str
    path: Path | None


def read_items(source: PathLike | pd.DataFrame, known: Iterable[str] = ()) -> Items:
    table, name, path = table_from(source, required=SENTENCE_COLUMNS, known=(*KNOWN, *known))
    table = identified(table, name)
    check_sentences(table, name)
    for row in table.index[table["sentence"] == ""][:1]:
        raise StimgenError(f"{name}, row {row} has no sentence.")
    return Items(table.to_dict("index"), name, path)


def identified(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """With `id` and `sentence`. A pair's `sentence` is both of its sentences."""
    table = table.copy()
    if PAIR[0] in table:
        second = table.get(PAIR[1], pd.Series("", table.index))
        for row in table.index[(table[PAIR[0]] == "") != (second == "")][:1]:
            raise StimgenError(f"{name}, row {row}: a pair needs both sentence1 and sentence2.")
        table["sentence"] = (table[PAIR[0]] + " | " + second).where(second != "", table.get("sentence", ""))
    named = table.reindex(columns=["id", "verb", "sense", "sentence"], fill_value="")
    ids = [own or stimulus_id(*about) for own, *about in named.itertuples(index=False)]
    return table.assign(id=ids)[["id", *table.columns.drop("id", errors="ignore")]]


def check_distinct(items: Items) -> None:
    first: dict[str, int] = {}
    for row, item in items.rows.items():
        if first.setdefault(item["id"], row) != row:
            raise StimgenError(
                f"{items.name}: rows {first[item['id']]} and {row} are one item, {item['id']}. "
                "Remove one, or give each its own value in the column id."
            )


def fault_for_task(item: Item, task: str) -> str | None:
    if item["kind"] == "practice" and item["expected"] not in ("high", "low"):
        return "for a practice item, the column expected must say high or low"
    if bool(item.get(PAIR[0])) != (task == "difference"):
        return "pairs go with the difference task, and single sentences with the others"
    return None


def is_spare(item: Item) -> bool:
    return "spare" in flags_of(item.get("flags", ""))


def verb_of(item: Item) -> str:
    """An item with no verb clashes with no other."""
    return item.get("verb", "").lower() or f"\0{item['id']}"


def by_sense(items: Iterable[Item]) -> list[list[Item]]:
    senses: dict[tuple[str, ...], list[Item]] = {}
    for item in items:
        key = item.get("verb", "").lower(), item.get("sense") or item.get("gloss", ""), item.get("source", "")
        senses.setdefault(key, []).append(item)
    return list(senses.values())
