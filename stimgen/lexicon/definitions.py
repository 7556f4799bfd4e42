"""Plain, model-written definitions of PropBank's senses, with their frames in everyday English."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

DEFINITIONS_FILE = Path(__file__).with_name("definitions.tsv")


class Definition(NamedTuple):
    text: str
    # The grammars' frames, and two more. An `inchoative` is an intransitive whose subject undergoes the
    # event, as in "The vase broke". A `to-phrase` is as in "gave the book to the student".
    frames: tuple[str, ...]
    feasible: bool  # Whether it has a natural sentence "The N V-ed the N".

    def has_frame(self, frame: str) -> bool:
        return frame in self.frames or (frame == "intransitive" and "inchoative" in self.frames)


@cache
def definitions() -> dict[str, Definition]:
    """By the sense's id."""
    rows = (line.split("\t") for line in DEFINITIONS_FILE.read_text(encoding="utf-8").splitlines()[1:])
    return {
        id: Definition(text, tuple(frames.split()), feasible == "1") for id, text, frames, feasible in rows
    }
