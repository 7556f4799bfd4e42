"""The senses to find in a corpus, verb by verb, with the other senses that a use could have."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from stimgen.lexicon.frames import misfit
from stimgen.lexicon.inventory import Inventory
from stimgen.lexicon.resume_keys import record_text
from stimgen.lexicon.rivals import Rivals
from stimgen.lexicon.sense import Sense


@dataclass(frozen=True)
class Target:
    verb: str
    wanted: list[Sense]
    expected: list[str]  # Of those, the ids that were named or are known to take an object.
    others: list[Sense]
    rivals: dict[str, Rivals]  # For the sense fit of each wanted sense.
    any_sense: Sense | None  # The row that asked for the verb itself, whatever its gold rolesets.

    def resume_key(self) -> str:
        return record_text(
            "Target",
            verb=self.verb,
            wanted=self.wanted,
            expected=self.expected,
            others=self.others,
            rivals=self.rivals,
            any_sense=self.any_sense,
        )

    def gold_sense(self, roleset: str, particle: str) -> Sense | None:
        """None if it is not wanted. A corpus may have been labelled from another version of PropBank."""
        if known := next((sense for sense in self.wanted if sense.id == roleset), None):
            return known
        return self.any_sense and replace(self.any_sense, id=roleset, particle=particle)


def targets(rows: Iterable[Sense], inventory: Inventory) -> list[Target]:
    by_verb: dict[str, list[Sense]] = {}
    for row in rows:
        by_verb.setdefault(row.verb, []).append(row)
    return [_target(verb, own, inventory) for verb, own in by_verb.items()]


def _target(verb: str, rows: list[Sense], inventory: Inventory) -> Target:
    # A row that names a sense says more of it than a row for the whole verb.
    wanted = {
        sense.id: sense
        for row in sorted(rows, key=lambda row: bool(row.id))
        for sense in inventory.resolve(row)
    }
    named = {row.id for row in rows}
    known = inventory.at_hand(verb)
    # A user's own senses compete with each other only, since one of PropBank's may mean the same.
    all_own = wanted.keys().isdisjoint(sense.id for sense in known)
    return Target(
        verb,
        list(wanted.values()),
        [id for id, sense in wanted.items() if id in named or not misfit(sense, "transitive", {})],
        [] if all_own else [sense for sense in known if sense.id not in wanted],
        {id: inventory.rivals(sense, wanted.values(), "transitive") for id, sense in wanted.items()},
        next((row for row in rows if not row.id and not row.particle), None),
    )
