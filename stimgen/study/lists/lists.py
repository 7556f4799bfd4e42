"""`lists`: a stimulus table as the lists that participants see (Cao et al., sections 4.3.1 and 6.3.1)."""

import logging
import random
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import pandas as pd

from stimgen.defaults import LIST_SIZE, TASKS
from stimgen.errors import StimgenError, check_choice, check_range
from stimgen.resources import PathLike
from stimgen.study.items import PAIR, Item, Items, check_distinct, is_spare, read_items, verb_of
from stimgen.study.list_table import LIST_COLUMNS
from stimgen.study.lists.calibration_items import read_item_set, selected
from stimgen.study.lists.ordering import dealt, interleaved, latin_squares, shuffled
from stimgen.study.lists.pairs import paired
from stimgen.study.results.results import WORKING_COLUMNS, Sources, as_list, read_ratings
from stimgen.study.tasks import TASK_DESIGNS
from stimgen.tables.columns import renaming_note, set_apart
from stimgen.tables.manifest import describe_files, history_of
from stimgen.tables.output import Output
from stimgen.tables.stimuli import with_numbers

log = logging.getLogger(__name__)

# Names that the lists and the results give to columns of their own.
RESERVED = (*LIST_COLUMNS, "participant", "rating", "z", "rt", "attempt", *WORKING_COLUMNS)


def lists(
    stimuli: PathLike | pd.DataFrame,
    *,
    task: str,
    size: int = LIST_SIZE,
    latin_square: bool = False,
    items: PathLike | pd.DataFrame | None = None,
    pilot: Sources = (),
    calibration_count: int | None = None,
    ratings: Sources = (),
    seed: int = 0,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """Deal the stimuli into as few lists as hold `size` targets each, with practice and calibration items.

    `items` replaces the shipped ones; `pilot` ratings select calibration items; `ratings` choose the pairs.
    """
    check_choice("task", task, TASKS)
    check_range("size", size, 1, 100_000, whole=True)
    if calibration_count is not None:
        check_range("calibration_count", calibration_count, 0, 1_000, whole=True)
    source = read_items(stimuli)
    item_set = read_item_set(f"{task}-items" if items is None else items, task)
    files: dict[str, Sequence[object]] = {
        "stimuli": [source.path],
        "items": [item_set.path],
        "pilot": as_list(pilot),
        "ratings": as_list(ratings),
    }
    inputs = {
        f"{role} {at + 1}" if at else role: Path(file).expanduser()
        for role, own in files.items()
        for at, file in enumerate(own)
        if isinstance(file, str | Path)
    }
    target = Output(output, inputs.values())
    targets = _targets(source, task, read_ratings(ratings) if files["ratings"] else None)

    design = TASK_DESIGNS[task]
    extras = list(item_set.rows.values())
    practice = [item for item in extras if item["kind"] == "practice"]
    calibration = [item for item in extras if item["kind"] == "calibration"]
    shown = {item["sentence"] for item in targets}
    if files["pilot"]:
        rated = read_ratings(pilot)
        rated = rated[~rated["sentence"].isin(shown) & ~rated["id"].isin({item["id"] for item in targets})]
        wanted = design.calibration_items if calibration_count is None else calibration_count
        calibration = selected(rated, task, wanted, design.items_per_verb)
    calibration = [item for item in calibration if item["sentence"] not in shown][:calibration_count]

    randomness = random.Random(int(seed))
    hands = (
        latin_squares(targets, size, randomness)
        if latin_square
        else dealt(targets, -(-len(targets) // size), randomness)
    )
    block = calibration[: design.calibration_block]
    fillers = calibration[design.calibration_block :][: max(map(len, hands))]
    rows = [
        {"list": number, "position": position, "kind": item["kind"], "block": part, "task": task} | item
        for number, hand in enumerate(hands, 1)
        for position, (part, item) in enumerate(_sequence(practice, block, hand, fillers, randomness), 1)
    ]
    columns = [
        *LIST_COLUMNS[:5],
        *targets[0],
        *(column for item in [*practice, *calibration] for column in item),
    ]
    table = with_numbers(pd.DataFrame(rows, columns=list(dict.fromkeys(columns))))
    manifest = {
        "command": "lists",
        "seed": seed,
        "options": {
            "task": task,
            "size": size,
            "latin_square": latin_square,
            "calibration_count": calibration_count,
        },
        "inputs": describe_files(inputs),
        "summary": {
            "lists": len(hands),
            "targets": len(targets),
            "longest": max(map(len, hands)),
            "practice": len(practice),
            "calibration_block": len(block),
            "interleaved": len(fillers),
            "from_pilot": bool(files["pilot"]),
        },
        "history": history_of(stimuli),
    }
    return target.deliver(table, manifest)


def _targets(source: Items, task: str, ratings: pd.DataFrame | None) -> list[Item]:
    check_distinct(source)
    rows = [row for row in source.rows.values() if not is_spare(row)]
    if not rows:
        raise StimgenError(f"{source.name} has only spares.")
    if spares := len(source.rows) - len(rows):
        log.info("Left out %d spares.", spares)
    if clashing := set_apart(rows[0], RESERVED):
        log.warning(renaming_note(clashing))
        rows = [{clashing.get(name, name): cell for name, cell in row.items()} for row in rows]
    are_pairs = {bool(row.get(PAIR[0])) for row in rows}
    if True in are_pairs and (task != "difference" or False in are_pairs):
        raise StimgenError(f"{source.name} holds pairs, which only the difference task takes, in every row.")
    if task == "difference" and False in are_pairs:
        rows = paired(rows, ratings)
    elif ratings is not None:
        raise StimgenError(
            "--ratings chooses the pairs for the difference task. For calibration items, give --pilot."
        )
    return [row | {"kind": "target"} for row in rows]


def _sequence(
    practice: list[Item],
    block: list[Item],
    targets: Sequence[Item],
    fillers: list[Item],
    randomness: random.Random,
) -> list[tuple[str, Item]]:
    """Built from its end, so that each part can avoid the verb with which the next one starts."""
    sequence = [("main", item) for item in interleaved(targets, fillers, randomness)]
    for part, items in (("calibration", block), ("practice", practice)):
        following = verb_of(sequence[0][1])
        verbs = [*map(verb_of, items), following]
        if any(one == other for one, other in pairwise(verbs)):
            if (backwards := shuffled(items, randomness, following)) is None:
                raise StimgenError(f"The {part} items can't be ordered so that no verb comes twice in a row.")
            items = backwards[::-1]
        sequence = [(part, item) for item in items] + sequence
    return sequence
