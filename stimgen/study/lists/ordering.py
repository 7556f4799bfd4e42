"""Dealing items into lists, and ordering a list so that no verb comes twice in a row."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from stimgen.errors import StimgenError
from stimgen.study.items import Item, verb_of


def dealt(items: Sequence[Item], count: int, randomness: random.Random) -> list[list[Item]]:
    """Lists differ by one at most: in size, and in how often they have any verb or sense."""
    sizes = Counter(map(verb_of, items))
    places = {verb: randomness.random() for verb in sizes}
    # The commonest verb goes first, so its odd items land in the lists that end up longer.
    deck = sorted(
        randomness.sample(items, len(items)),
        key=lambda item: (-sizes[verb_of(item)], places[verb_of(item)], item.get("sense", "")),
    )
    return [deck[at::count] for at in range(count)]


def shuffled(items: Sequence[Item], randomness: random.Random, after: str = "") -> list[Item] | None:
    """A random order with no verb twice in a row, and not `after` first. None if there is no such order."""
    deck = randomness.sample(items, len(items))
    left = Counter(map(verb_of, deck))
    commonest = left.most_common()
    order = []
    while deck:
        # A verb with more than half of what is left must have every other place from here on.
        crowding = takewhile(lambda pair: 2 * pair[1] > len(deck), commonest)
        forced = next((verb for verb, _ in crowding if 2 * left[verb] > len(deck)), None)
        if forced == after:
            return None
        at = next(
            at
            for at in reversed(range(len(deck)))
            if (verb_of(deck[at]) == forced if forced else verb_of(deck[at]) != after)
        )
        order.append(deck.pop(at))
        after = verb_of(order[-1])
        left[after] -= 1
    return order


def interleaved(targets: Sequence[Item], fillers: Sequence[Item], randomness: random.Random) -> list[Item]:
    """Fillers at even intervals in their own order; or, if one verb is too common, wherever they part it."""
    if (order := shuffled(targets, randomness)) and (spread := _spread(order, fillers)):
        return spread
    if order := shuffled([*targets, *fillers], randomness):
        return order
    verb, count = Counter(map(verb_of, [*targets, *fillers])).most_common(1)[0]
    raise StimgenError(
        f"A list has {count} items with '{verb}' and only {len(targets) + len(fillers) - count} others to "
        "put between them, so the verb would come twice in a row. "
        "Add other verbs or calibration items, or lower --size."
    )


def _spread(targets: list[Item], fillers: Sequence[Item]) -> list[Item] | None:
    order = list(targets)
    for number, filler in enumerate(fillers):
        ideal = round((number + 0.5) * len(targets) / len(fillers)) + number
        for at in sorted(range(len(order) + 1), key=lambda at: abs(at - ideal)):
            if verb_of(filler) not in map(verb_of, order[max(at - 1, 0) : at + 1]):
                order.insert(at, filler)
                break
        else:
            return None
    return order


def latin_squares(items: Sequence[Item], size: int, randomness: random.Random) -> list[list[Item]]:
    """Each list has an item in one condition at most, and all conditions as evenly as can be."""
    cells: dict[str, dict[str, Item]] = {}
    for item in items:
        if not item.get("item") or not item.get("condition"):
            raise StimgenError("A Latin square needs the columns item and condition, filled in every row.")
        if cells.setdefault(item["item"], {}).setdefault(item["condition"], item) is not item:
            raise StimgenError(f"Item {item['item']} has the condition '{item['condition']}' twice.")
    conditions = list(dict.fromkeys(item["condition"] for item in items))
    for name, own in cells.items():
        if missing := [condition for condition in conditions if condition not in own]:
            raise StimgenError(
                f"Item {name} lacks the condition '{missing[0]}'. A Latin square needs every item in every "
                f"condition: {', '.join(conditions[:12])}."
            )
    blocks = dealt([own[conditions[0]] for own in cells.values()], -(-len(cells) // size), randomness)
    return [
        [cells[first["item"]][conditions[(at + shift) % len(conditions)]] for at, first in enumerate(block)]
        for block in blocks
        for shift in range(len(conditions))
    ]
