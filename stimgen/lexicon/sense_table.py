"""`senses`: what is known of a verb."""

import logging

import pandas as pd

from stimgen.lexicon.inventory import Inventory
from stimgen.lexicon.sense import FRAMES, split_verb
from stimgen.resources import PathLike
from stimgen.tables.output import Output

log = logging.getLogger(__name__)


def senses(verb: str, *, output: PathLike | None = None) -> pd.DataFrame:
    """A verb's senses, with their past tense, frames and roles. The table is also a verb set."""
    inventory = Inventory()
    found = inventory.senses_of(*split_verb(verb))
    if not inventory.propbank:
        log.info(
            "These are the shipped senses. `stimgen data fetch propbank` adds the others, and the roles."
        )
    table = pd.DataFrame(
        {
            "verb": sense.phrase,
            "sense": sense.id,
            "gloss": sense.gloss,
            "past": sense.forms()["past"],
            "participle": sense.forms()["participle"],
            "frames": " ".join(
                sense.frames or [f for f in FRAMES if any(use.frame == f for use in sense.uses)]
            ),
            "roles": "; ".join(f"{role}: {text}" for role, text in sense.roles.items()),
            "propbank_gloss": sense.propbank_gloss,
        }
        for sense in found
    )
    propbank = inventory.propbank and str(inventory.propbank.source)
    return Output(output).deliver(
        table, {"command": "senses", "options": {"verb": verb}, "propbank": propbank}
    )
