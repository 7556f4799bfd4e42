"""`review`: a page or sheet on which to keep, drop and edit stimuli, and merging what was decided."""

import logging
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.resources import PathLike, digest, write_text
from stimgen.study.items import PAIR, Item, by_sense, check_distinct, is_spare, read_items
from stimgen.study.pages import render
from stimgen.study.review.rescoring import rescored
from stimgen.tables.manifest import describe_files, history_of
from stimgen.tables.output import Output
from stimgen.tables.reading import check_sentences, numbers, table_from
from stimgen.tables.stimuli import SEPARATOR, flags_of, with_numbers
from stimgen.tables.writing import SUFFIXES, write_table

log = logging.getLogger(__name__)

SHEET_COLUMNS = ("id", "verb", "sense", "gloss", "sentence", "decision", "flags", "typicality", "sense_fit")
DECISIONS = {
    **dict.fromkeys(["keep", "k", "yes", "y", "edit", "e"], "keep"),
    **dict.fromkeys(["drop", "d", "no", "n"], "drop"),
    "": "",
}


class Decision(NamedTuple):
    verdict: str  # "keep", "drop", or empty.
    sentence: str


def review(
    stimuli: PathLike | pd.DataFrame,
    *,
    apply: PathLike | pd.DataFrame | None = None,
    judge: str | None = None,
    calibration: PathLike | None = None,
    model: PathLike | None = None,
    threads: int | None = None,
    gpu_layers: int | None = None,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """Give the review sheet; an `output` that ends in .html gets it as a page.

    With `apply`, the decisions saved from either, give the stimuli as reviewed. Edits are scored again, by
    `model` or else by the model that scored the table.
    """
    items = read_items(stimuli)
    check_distinct(items)
    rows = [row | {"sentence": " ".join(row["sentence"].split())} for row in items.rows.values()]
    if any(row.get(PAIR[0]) for row in rows):
        raise StimgenError(f"{items.name} holds pairs. Review their sentences before they are paired.")
    inputs = {"stimuli": items.path} if items.path else {}
    history = history_of(stimuli)
    if apply is None:
        return _start(rows, Output(output, [items.path], suffixes=(".html", *SUFFIXES)).path, inputs, history)

    decisions, path = _read_decisions(apply, {row["id"] for row in rows}, items.name)
    inputs |= {"decisions": path} if path else {}
    target = Output(output, [*inputs.values(), calibration])
    if absent := len(rows) - len(decisions):
        log.warning(
            "%d sentences have no row in the decisions, and stay in. To drop one, write drop.", absent
        )
    kept, counts = _merged(rows, decisions)
    edits = {
        row["id"]: decision.sentence
        for row in kept
        if (decision := decisions.get(row["id"])) and decision.sentence not in ("", row["sentence"])
    }
    originals = {row["id"]: row["sentence"] for row in items.rows.values()}
    kept = [row | {"sentence": originals[row["id"]]} for row in kept]  # With any line breaks that they had.
    settings: dict[str, Any] = {"calibration": calibration, "threads": threads, "gpu_layers": gpu_layers}
    kept, scoring = rescored(kept, edits, history, judge=judge, model=model, **settings)
    table = with_numbers(pd.DataFrame(kept))
    summary = {
        "reviewed": sum(bool(each.verdict) for each in decisions.values()),
        "edited": len(edits),
        **counts,
    }
    log.info("Dropped %(dropped)d, edited %(edited)d, and refilled %(refilled)d from the spares.", summary)
    manifest = {
        "command": "review --apply",
        "inputs": describe_files(inputs) | scoring.get("inputs", {}),
        "model": scoring.get("model"),
        "judge": scoring.get("judge"),
        "summary": summary,
        "history": history,
    }
    return target.deliver(table, manifest)


def _start(
    rows: list[Item], target: Path | None, inputs: dict[str, Path], history: list[dict[str, Any]]
) -> pd.DataFrame:
    def doubt(sense: list[Item]) -> float:
        chosen = [row for row in sense if not is_spare(row)]
        return sum(bool(row.get("flags")) for row in chosen) / max(1, len(chosen))

    senses = [
        sorted(sense, key=lambda row: (is_spare(row), not is_spare(row) and not row.get("flags")))
        for sense in sorted(by_sense(rows), key=doubt, reverse=True)
    ]
    sheet = pd.DataFrame([row for sense in senses for row in sense]).assign(decision="")
    sheet = with_numbers(sheet[[column for column in SHEET_COLUMNS if column in sheet]])
    if not target:
        return sheet
    if target.suffix.lower() == ".html":
        shown = [
            [{column: row.get(column, "") for column in SHEET_COLUMNS} for row in sense] for sense in senses
        ]
        key = digest(sorted((row["id"], row["sentence"]) for row in rows))[:16]
        write_text(target, render("review.html", senses=shown, key=key, name=target.stem))
    elif target.exists():
        raise StimgenError(
            f"{target} exists, and may hold your decisions. Remove it, or choose another name."
        )
    else:
        write_table(
            sheet, target, {"command": "review", "inputs": describe_files(inputs), "history": history}
        )
    return sheet


def _read_decisions(
    source: PathLike | pd.DataFrame, ids: set[str], stimuli_name: str
) -> tuple[dict[str, Decision], Path | None]:
    if str(source).lower().endswith(".html"):
        raise StimgenError("--apply takes the file that the page saves, not the page. Press S in the page.")
    table, name, path = table_from(source, required="decision", known=("id", "sentence"))
    if "id" not in table:
        raise StimgenError(f"{name} needs its column id, which ties each decision to its sentence.")
    if "sentence" in table and table["sentence"].any():
        check_sentences(table, name)
    decisions: dict[str, Decision] = {}
    for at, row in table.to_dict("index").items():
        if row["id"] not in ids:
            raise StimgenError(
                f"{name}, row {at}: {stimuli_name} has no id '{row['id']}'. Is it the right table?"
            )
        if row["decision"].lower() not in DECISIONS:
            raise StimgenError(
                f"{name}, row {at}: write keep, drop or nothing, not '{row['decision'][:40]}'."
            )
        decision = Decision(DECISIONS[row["decision"].lower()], " ".join(row.get("sentence", "").split()))
        if decisions.setdefault(row["id"], decision) != decision:
            raise StimgenError(f"{name}, row {at}: {row['id']} has another decision further up.")
    return decisions, path


def _merged(rows: list[Item], decisions: dict[str, Decision]) -> tuple[list[Item], dict[str, int]]:
    """Each sense gets back to its size: first from the spares that were kept or edited, then by rank."""

    def verdict(row: Item) -> str:
        decision = decisions.get(row["id"], Decision("", ""))
        return decision.verdict or ("keep" if decision.sentence not in ("", row["sentence"]) else "")

    ranks = numbers(pd.Series({row["id"]: row.get("rank", "") for row in rows})).fillna(float("inf"))
    merged: list[Item] = []
    counts = Counter(dropped=0, refilled=0)
    for sense in by_sense(rows):
        # A user's own column of that name, such as a frequency rank, is left alone.
        ranked = sorted(ranks[row["id"]] for row in sense) == list(range(1, len(sense) + 1))
        ordered = sorted(sense, key=lambda row: ranks[row["id"]]) if ranked else sense
        left = [row for row in ordered if verdict(row) != "drop"]
        chosen = [row for row in left if not is_spare(row)]
        spares = sorted(filter(is_spare, left), key=lambda row: verdict(row) != "keep")
        wanted = sum(not is_spare(row) for row in sense)
        taken = max(wanted - len(chosen), sum(verdict(row) == "keep" for row in spares))
        for row in spares[:taken]:
            flags = [flag for flag in flags_of(row["flags"]) if flag != "spare"]
            chosen.append(row | {"flags": SEPARATOR.join(flags if verdict(row) else [*flags, "refilled"])})
        counts.update(dropped=len(sense) - len(left), refilled=len(spares[:taken]))
        if len(chosen) < wanted and (label := sense[0].get("sense") or sense[0].get("verb")):
            log.warning(
                "%s has %d of its %d sentences. `sample --spare N` gives more.", label, len(chosen), wanted
            )
        for rank, row in enumerate(chosen + spares[taken:], 1):
            merged.append(row | {"rank": str(rank)} if ranked else row)
    if not merged:
        raise StimgenError("Every sentence was dropped.")
    return merged, dict(counts)
