"""The senses that a request names, less those that don't fit its grammar."""

import logging

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.grammar.template import Template
from stimgen.lexicon.fit import Misfit, misfit
from stimgen.lexicon.inventory import Inventory
from stimgen.lexicon.sense import Sense
from stimgen.lexicon.verbset import read_verbset, sense_from_row
from stimgen.resources import PathLike

log = logging.getLogger(__name__)


def requested_rows(verbset: PathLike | pd.DataFrame | None, **one_row: str | None) -> list[Sense]:
    given = {column: value for column, value in one_row.items() if value is not None}
    if verbset is not None:
        if given:
            raise StimgenError(f"Give either a verb set or a {next(iter(given))}, not both.")
        return read_verbset(verbset)
    if "verb" not in given and "sense" not in given:
        raise StimgenError("Give a verb (--verb hit) or a verb set (--verbset cao-96).")
    for column, value in given.items():
        if not value.strip():
            raise StimgenError(f"The {column} is empty.")
    return [sense_from_row(given)]


def select_senses(
    rows: list[Sense], template: Template, inventory: Inventory
) -> tuple[list[Sense], dict[str, str]]:
    """The senses to write for, and the reason for each that was skipped."""
    chosen: dict[tuple[str, str], Sense] = {}
    skipped: dict[str, str] = {}
    for row in rows:
        for sense in inventory.resolve(row):
            fault = _misfit(sense, template)
            if fault and (fault.certain or not row.id):
                skipped[sense.id] = fault.reason
                log.warning("Skipped %s (%s): %s.", sense.id, sense.gloss, fault.reason)
                continue
            if fault:
                log.warning("%s may not fit the grammar: %s.", sense.id, fault.reason)
            first = chosen.setdefault((sense.verb, sense.id), sense)
            if first != sense:
                raise StimgenError(
                    f"{sense.id} is in the verb set twice, with different cells. Keep one row for it."
                )
    if not chosen:
        raise StimgenError(
            f"No sense fits the grammar {template.path.stem}. Try another, or a gloss of your own."
        )
    return list(chosen.values()), skipped


def _misfit(sense: Sense, template: Template) -> Misfit | None:
    if "particle" in template.placeholders and not sense.particle:
        return Misfit("the grammar needs a particle verb", certain=True)
    return misfit(sense, template.frame, template.slots)
