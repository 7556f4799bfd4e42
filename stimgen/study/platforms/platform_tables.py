"""The files for PCIbex, Qualtrics and PsychoPy. Each has its own way of taking text for something else."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

import pandas as pd

from stimgen.study.items import Item
from stimgen.study.list_table import PREFIX, Study, sentences_of
from stimgen.study.pages import render
from stimgen.study.tasks import MIDPOINT

# Markup, Qualtrics's piped text, what PCIbex's results can't hold, and the start of a formula.
_ACTIVE_IN_HTML = re.compile(r"""[&<>"%$,\\\x00-\x1f]|^['=+\-@]""")
# The start of a formula, a cell that PsychoPy would evaluate, and one that it would take for empty.
_ACTIVE_IN_PSYCHOPY = re.compile(r"(?is)['=+\-@#<\[].*|n/?a|nan|null|none|true|false")


class Texts(NamedTuple):
    consent: list[str]
    instructions: list[str]
    question: str
    low: str
    high: str
    completion_code: str
    completion_url: str


def as_entities(text: str) -> str:
    return _ACTIVE_IN_HTML.sub(lambda mark: f"&#{ord(mark[0])};", text)


def pcibex_files(study: Study, texts: Texts) -> dict[str, str]:
    items = study.items()
    table = _prefixed(items, as_entities)
    width = len(str(max(study.lists)))  # PCIbex sorts groups as text.
    table.insert(0, "group", [item["list"].zfill(width) for item in items])
    script = render(
        "pcibex.js",
        texts=texts,
        consent=_html(texts.consent),
        instructions=_html(texts.instructions),
        midpoint=MIDPOINT,
        has_practice=any(item["kind"] == "practice" for item in items),
    )
    return {"lists.csv": table.to_csv(index=False, lineterminator="\n"), "main.js": script}


def qualtrics_files(study: Study, texts: Texts) -> dict[str, str]:
    def row(item: Item) -> str:
        shown = "<br>".join(map(as_entities, sentences_of(item)))
        return "\t".join([as_entities(item["id"]), shown, item["kind"], as_entities(feedback_on(item))])

    files = {f"list{number}.tsv": "\n".join(map(row, own)) + "\n" for number, own in study.lists.items()}
    return files | {"README.txt": render("qualtrics.txt", texts=texts, lists=list(study.lists))}


def psychopy_files(study: Study, texts: Texts) -> dict[str, str]:
    def inert(text: str) -> str:
        """A leading space does not show, and `results` strips it. An empty cell would come back as None."""
        return f" {text}" if not text or _ACTIVE_IN_PSYCHOPY.fullmatch(text) else text

    files = {}
    for number, own in study.lists.items():
        table = _prefixed(own, inert)
        table["stimulus"] = [inert("\n\n".join(sentences_of(item))) for item in own]
        table["feedback_text"] = [inert(feedback_on(item)) for item in own]
        files[f"list{number}.csv"] = "\ufeff" + table.to_csv(index=False, lineterminator="\n")
    return files | {"README.txt": render("psychopy.txt", texts=texts, lists=list(study.lists))}


def feedback_on(item: Item) -> str:
    if item["kind"] != "practice":
        return ""
    side = "above" if item["expected"] == "high" else "below"
    return f"This one belongs {side} the middle. {item.get('feedback', '')}".strip()


def _prefixed(items: list[Item], encode: Callable[[str], str]) -> pd.DataFrame:
    """Names keep only ASCII letters, digits and underscores. One that loses a letter gets its number too."""
    table = pd.DataFrame(items).map(encode)
    names: list[str] = []
    for at, column in enumerate(table.columns, 1):
        name = PREFIX + re.sub(r"[^A-Za-z0-9_]", "_", column)
        names.append(f"{name}_{at}" if name in names or not column.isascii() else name)
    return table.set_axis(names, axis=1)


def _html(paragraphs: Iterable[str]) -> str:
    return "".join(f"<p>{as_entities(paragraph)}</p>" for paragraph in paragraphs)
