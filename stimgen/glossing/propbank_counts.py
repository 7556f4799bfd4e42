"""PropBank's counts of transitive senses, which the classifier and the prompts are measured against."""

import random
from collections.abc import Iterable

from stimgen.english.words import zipf
from stimgen.errors import StimgenError
from stimgen.lexicon.frames import transitive_senses
from stimgen.lexicon.propbank import PropBank
from stimgen.lexicon.sense import Sense
from stimgen.lexicon.verbset import read_verbset
from stimgen.resources import shipped


def drawn_verbs(
    propbank: PropBank, count: int, *, polysemous: bool, seed: int, least_zipf: float = 0
) -> dict[str, int]:
    """A seeded draw of verbs with their counts. Those of `cao-96` are left out, to test on."""
    held_out = {sense.verb for sense in read_verbset(shipped("verb set")["cao-96"])}
    verbs = [verb for verb in sorted(propbank.verbs) if verb.isalpha() and verb not in held_out]
    random.Random(seed).shuffle(verbs)
    drawn: dict[str, int] = {}
    for verb in verbs:
        senses = transitive_senses(propbank.senses(verb))
        if senses and (len(senses) > 1) == polysemous and zipf(senses[0].forms()["past"]) >= least_zipf:
            drawn[verb] = len(senses)
            if len(drawn) == count:
                return drawn
    kind = "polysemous" if polysemous else "monosemous"
    raise StimgenError(f"PropBank has only {len(drawn)} such {kind} verbs, not {count}. Lower --count.")


def bare_verbs(verbs: Iterable[str]) -> list[Sense]:
    """Verbs as a verb set holds them when it names no sense."""
    return [Sense(verb, "", "") for verb in verbs]
