"""What a method is asked to write for, and what it gives back."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Protocol

from stimgen.lexicon.sense import Sense
from stimgen.tables.stimuli import Row


@dataclass(frozen=True)
class Job:
    sense: Sense
    fixed: dict[str, str] = field(default_factory=dict)  # Nouns that the user put in slots.
    rivals: list[Sense] | None = None  # None if the verb's other senses are unknown.

    def fingerprint(self) -> object:
        """All that its sentences depend on. The columns that pass through are no part of that."""
        senses = [asdict(sense) | {"columns": None} for sense in (self.sense, *(self.rivals or ()))]
        return [senses, self.fixed, self.rivals is None]


class Method(Protocol):
    def rows(self, jobs: Sequence[Job]) -> list[list[Row]]:
        """For each job of a group that is done together: its sentences, best first, with slots and scores."""
