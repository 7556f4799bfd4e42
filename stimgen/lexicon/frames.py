"""Whether a sense fits a grammar's frame and the roles of its slots."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from stimgen.english.inflection import PARTICLES
from stimgen.lexicon.sense import Sense

_ROLES_NEEDED = {"intransitive": 1, "ditransitive": 3}


class Misfit(NamedTuple):
    reason: str
    certain: bool  # False if it rests on PropBank's examples, which are few.


def misfit(sense: Sense, frame: str | None, slots: Mapping[str, tuple[str, ...]]) -> Misfit | None:
    """Why the sense lacks the frame; None if it has it, or if nothing is known of its frames."""
    if frame and sense.frames:
        listed = frame in sense.frames or (frame == "passive" and "transitive" in sense.frames)
        if not listed:
            return Misfit(f"its verb set lists it as {', '.join(sense.frames)} only", certain=True)
        if not any(use.frame == frame for use in sense.uses):
            return None
    if not sense.propbank_gloss:
        return None
    if frame and sense.id.endswith(".LV"):
        return Misfit("it is a light verb, whose meaning comes from its noun", certain=False)
    if frame and not PARTICLES.issuperset(sense.particle.split()):
        return Misfit(f"'{sense.phrase}' is a fixed expression", certain=False)
    if frame and len(sense.roles) < _ROLES_NEEDED.get(frame, 2):
        return Misfit(f"it has too few roles for the {frame} frame ({_listed(sense)})", certain=True)
    for slot, roles in slots.items():
        if roles and not sense.roles.keys() & set(roles):
            return Misfit(
                f"it has no {' or '.join(roles)} for the slot '{slot}' ({_listed(sense)})", certain=True
            )
    if not frame:
        return None
    uses = [use for use in sense.uses if use.frame == frame]
    if not uses:
        return Misfit(f"PropBank shows no {frame} use of it", certain=False)
    subjects, objects = slots.get("subject"), slots.get("object")
    for use in uses:
        if (not subjects or use.subject in subjects) and (
            not objects or not use.object or use.object in objects
        ):
            return None
    return Misfit(f"PropBank shows its {frame} use with other roles than the grammar's", certain=False)


def transitive_senses(senses: Iterable[Sense], particle: str = "") -> list[Sense]:
    """Those that take a direct object, by the rule that `sample` follows."""
    return [each for each in senses if each.particle == particle and not misfit(each, "transitive", {})]


def _listed(sense: Sense) -> str:
    return "; ".join(f"{role}: {text}" for role, text in sense.roles.items()) or "none"
