"""The other senses that a sentence with a sense's verb could have."""

from dataclasses import dataclass

from stimgen.lexicon.sense import Sense


@dataclass(frozen=True)
class Rivals:
    senses: tuple[Sense, ...] = ()
    known: bool = True  # False for a user's gloss that stands alone: the verb may have any other senses.

    @property
    def possible(self) -> bool:
        """Whether the verb could be read in another sense at all."""
        return bool(self.senses) or not self.known


UNKNOWN_RIVALS = Rivals(known=False)
