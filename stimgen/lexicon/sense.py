"""One sense of a verb."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from stimgen.english.inflection import PARTICLES, verb_forms
from stimgen.english.irregular_verbs import OPEN_COMPOUNDS
from stimgen.lexicon.definitions import Definition
from stimgen.tables.columns import renamed

FRAMES = ("transitive", "intransitive", "passive", "ditransitive", "instrument", "that-clause")


class Use(NamedTuple):
    """A frame in which a sense occurs, with the roles of its subject and direct object."""

    frame: str
    subject: str
    object: str = ""


class Example(NamedTuple):
    text: str
    start: int  # The verb's first character.


@dataclass(frozen=True)
class Sense:
    verb: str  # The lemma, without its particle.
    id: str
    gloss: str
    particle: str = ""
    past: str = ""  # Only where a user gave one, as `participle` is.
    participle: str = ""
    frames: tuple[str, ...] = ()  # Those that a verb set lists. If there are any, they settle the matter.
    columns: dict[str, str] = field(default_factory=dict)  # A verb set's other columns.
    # What PropBank says, if it has the sense and is at hand:
    propbank_gloss: str = ""
    roles: dict[str, str] = field(default_factory=dict)
    uses: tuple[Use, ...] = ()
    classes: tuple[str, ...] = ()  # VerbNet's, such as hit-18.1-1.
    example_count: int = 0
    examples: tuple[Example, ...] = ()  # A few of them.
    definition: Definition | None = None  # The plain one that is shipped for it.

    @property
    def phrase(self) -> str:
        return f"{self.verb} {self.particle}".strip()

    def own_forms(self) -> dict[str, str]:
        """The cells that a table needs, besides the verb and the id, to give these forms again."""
        _, particle_in_id = split_verb(self.id.rpartition(".")[0])
        id_shows_particle = particle_in_id == self.particle and self.particle in PARTICLES
        particle = "" if id_shows_particle else self.particle
        cells = {"particle": particle, "past": self.past, "participle": self.participle}
        return {column: cell for column, cell in cells.items() if cell}

    def passed_on(self, taken: Iterable[str]) -> dict[str, str]:
        """The cells that go from a verb set into its stimuli, whose own columns are `taken`."""
        return renamed(self.columns, taken) | self.own_forms()

    def forms(self, *, with_particle: bool = True) -> dict[str, str]:
        if self.phrase in OPEN_COMPOUNDS:  # "Break dance" has no particle: its last word inflects.
            return verb_forms(self.phrase, past=self.past, participle=self.participle)
        forms = verb_forms(
            self.verb, gloss=self.gloss, particle=self.particle, past=self.past, participle=self.participle
        )
        if with_particle and self.particle:
            followed = {name: f"{form} {self.particle}" for name, form in forms.items()}
            return followed | {"particle": self.particle}
        return forms


def split_verb(text: str) -> tuple[str, str]:
    """The lemma and the particle of "Turn over", "to turn over" or "turn_over"."""
    words = text.lower().replace("_", " ").strip().removeprefix("to ").split()
    if not words:
        return "", ""
    return words[0], " ".join(words[1:])


def clean_sense_id(text: str, verb: str) -> str:
    """PropBank's spelling of "Hit.1", "turn over.12" or a bare "1" or "1.0"; other labels as they are."""
    parts = re.fullmatch(r"(?:(?P<verb>[A-Za-z][\w -]*)\.)?(?P<number>\d+|(?i:lv))(?:[.,]0)?", text.strip())
    if not parts:
        return text.strip()
    words = (parts["verb"] or verb).lower().removeprefix("to ").split()
    return f"{'_'.join(words)}.{parts['number'].upper().zfill(2)}"
