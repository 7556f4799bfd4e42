"""The senses that a request names, less those that don't fit its grammar."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from stimgen.english.noun_pool import clean_noun
from stimgen.errors import StimgenError
from stimgen.grammar.noun_marks import noun_slots
from stimgen.grammar.template import Template
from stimgen.lexicon.frames import Misfit, misfit
from stimgen.lexicon.inventory import Inventory
from stimgen.lexicon.sense import Sense
from stimgen.stimuli.job import Job
from stimgen.tables.stimuli import SLOT_COLUMNS

log = logging.getLogger(__name__)


def select_senses(
    rows: list[Sense], template: Template, inventory: Inventory, noun_columns: Sequence[str] = ()
) -> tuple[list[Sense], dict[str, str]]:
    """The senses to write for, and the reason for each that was skipped.

    A sense may come several times, if its rows differ in `noun_columns`.
    """
    chosen: dict[tuple[str, ...], Sense] = {}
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
            first = chosen.setdefault(
                (sense.verb, sense.id, *(sense.columns.get(name, "") for name in noun_columns)), sense
            )
            if first != sense:
                raise StimgenError(
                    f"{sense.id} is in the verb set twice, with different cells. Keep one row for it."
                )
    if not chosen:
        raise StimgenError(
            f"No sense fits the grammar {template.path.stem}. Try another, or a gloss of your own."
        )
    return list(chosen.values()), skipped


def search_jobs(
    senses: list[Sense], template: Template, inventory: Inventory, given: Mapping[str, str | None]
) -> list[list[Job]]:
    """The jobs of each verb. `given` has the nouns that flags fix, which a verb set's cells override."""
    fixable = noun_slots(template)
    names = [
        name for name in dict.fromkeys([*SLOT_COLUMNS, *template.slots]) if name in (*SLOT_COLUMNS, *fixable)
    ]
    verbs: dict[str, list[Sense]] = {}
    for sense in senses:
        verbs.setdefault(sense.phrase, []).append(sense)

    def job(sense: Sense) -> Job:
        cells = {name: sense.columns.get(name) or given.get(name) or "" for name in [*names, "agent"]}
        fixed = _in_voice({name: clean_noun(text) for name, text in cells.items() if text.strip()}, template)
        for name in fixed.keys() - fixable:
            raise StimgenError(
                f"The {name} of {sense.id} is given as '{fixed[name]}', "
                f"but the grammar {template.path.stem} has no slot '{name}' with a NOUN in it."
            )
        others = {name: cell for name, cell in sense.columns.items() if name not in names}
        return Job(
            replace(sense, columns=others),
            fixed,
            inventory.rivals(sense, verbs[sense.phrase], template.frame),
        )

    return [[job(sense) for sense in group] for group in verbs.values()]


def _in_voice(fixed: dict[str, str], template: Template) -> dict[str, str]:
    """Nouns keep their roles when they go from the active into the passive, or back."""
    renamed = {}
    if template.frame == "passive" and "object" in fixed and "object" not in template.slots:
        renamed = {"subject": "agent", "object": "subject"}
    elif "agent" in fixed and "agent" not in template.slots:
        if "object" in fixed:  # Then it is just a column of the user's.
            return {name: text for name, text in fixed.items() if name != "agent"}
        renamed = {"agent": "subject", "subject": "object"}
    return {renamed.get(name, name): text for name, text in fixed.items()}


def _misfit(sense: Sense, template: Template) -> Misfit | None:
    if "particle" in template.placeholders and not sense.particle:
        return Misfit("the grammar needs a particle verb", certain=True)
    return misfit(sense, template.frame, template.slots)
