"""Looking senses up, in the shipped verb set and in PropBank."""

import logging
from dataclasses import replace
from functools import cached_property

from stimgen.errors import StimgenError, did_you_mean
from stimgen.lexicon.propbank import PropBank, installed_source, load_propbank
from stimgen.lexicon.sense import Sense
from stimgen.lexicon.verbset import read_verbset
from stimgen.resources import shipped

log = logging.getLogger(__name__)


class Inventory:
    """PropBank is read if it is installed, and downloaded only for what can't be found without it."""

    def __init__(self) -> None:
        self.propbank: PropBank | None = load_propbank() if installed_source() else None

    def senses_of(self, verb: str, particle: str = "") -> list[Sense]:
        """Each sense of a verb, or of one of its particle verbs."""
        senses = self._at_hand(verb, particle) or self._with_download(verb, particle)
        if not senses:
            assert self.propbank
            phrases = [sense.phrase for sense in self._at_hand(verb)]
            phrase = f"{verb} {particle}".strip()
            raise StimgenError(
                f"PropBank has no verb '{phrase}'.{did_you_mean(phrase, phrases or self.propbank.verbs)} "
                "Give the dictionary form, or describe the sense with a gloss."
            )
        return senses

    def resolve(self, row: Sense) -> list[Sense]:
        """The senses that a row of a verb set stands for, with all that is known of them."""
        if not row.id:
            found = self.senses_of(row.verb, row.particle)
        else:
            found = [sense for sense in self._at_hand(row.verb) if sense.id == row.id]
            if not found and row.gloss:
                return [row]
            found = found or [self._find(row)]
        return [
            replace(
                sense,
                gloss=row.gloss or sense.gloss,
                particle=row.particle or sense.particle,
                past=row.past,
                participle=row.participle,
                frames=row.frames or sense.frames,
                columns=row.columns,
            )
            for sense in found
        ]

    def _find(self, row: Sense) -> Sense:
        try:
            self._with_download(row.verb)
            unavailable = ""
        except StimgenError as error:
            if not self._at_hand(row.verb):
                raise
            unavailable = f"\nPropBank may have more. {error}"
        senses = self.senses_of(row.verb)
        for sense in senses:
            if sense.id == row.id:
                return sense
        listing = "".join(f"\n  {sense.id}: {sense.gloss}" for sense in senses)
        raise StimgenError(f"'{row.verb}' has no sense {row.id}. It has:{listing}{unavailable}")

    def _with_download(self, verb: str, particle: str = "") -> list[Sense]:
        try:
            self.propbank = self.propbank or load_propbank()
        except StimgenError as error:
            if verb in self._shipped:
                raise
            near = did_you_mean(verb, self._shipped)
            raise StimgenError(f"'{verb}' is not among the shipped verbs.{near}\n{error}") from None
        return self._at_hand(verb, particle)

    def _at_hand(self, verb: str, particle: str = "") -> list[Sense]:
        senses = {sense.id: sense for sense in (self.propbank.senses(verb) if self.propbank else [])}
        # The shipped glosses are clearer, and make a table the same with PropBank and without.
        for ours in self._shipped.get(verb, []):
            senses[ours.id] = replace(
                senses.get(ours.id, ours), gloss=ours.gloss, frames=ours.frames, columns={}
            )
        return [sense for sense in senses.values() if particle in ("", sense.particle)]

    @cached_property
    def _shipped(self) -> dict[str, list[Sense]]:
        by_verb: dict[str, list[Sense]] = {}
        for sense in read_verbset(shipped("verb set")["cao-96"]):
            by_verb.setdefault(sense.verb, []).append(sense)
        return by_verb
