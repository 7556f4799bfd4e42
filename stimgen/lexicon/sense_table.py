"""`senses`: what is known of a verb."""

import logging

import pandas as pd

from stimgen.lexicon.frames import frames_of, is_infeasible
from stimgen.lexicon.inventory import Inventory
from stimgen.lexicon.sense import Sense, split_verb
from stimgen.resources import PathLike
from stimgen.tables.output import Output

log = logging.getLogger(__name__)

NO_NATURAL_SENTENCE = 'no natural "The N V-ed the N"'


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
            "frames": " ".join(frames_of(sense)),
            "roles": "; ".join(f"{role}: {text}" for role, text in sense.roles.items()),
            "propbank_gloss": sense.propbank_gloss,
            "note": NO_NATURAL_SENTENCE if _is_marked(sense) else "",
        }
        for sense in found
    )
    manifest = {"command": "senses", "options": {"verb": verb}, "propbank": inventory.source}
    return Output(output).deliver(table, manifest)


def _is_marked(sense: Sense) -> bool:
    return "transitive" in frames_of(sense) and is_infeasible(sense, "transitive")
