"""A sentence's scores as cells of the table, with the flags that follow from them."""

import math
from collections.abc import Iterable

from stimgen.tables.stimuli import SCORE_FLAGS, SEPARATOR, Row

# Set on model-labelled panels: see docs/quality.md.
LEAST_TYPICALITY = 70
LEAST_NATURALNESS = 70
LEAST_SENSE_FIT = 0.5


def score_cells(
    surprisal: float,
    naturalness: float,
    typicality: float,
    sense_fit: float,
    *,
    calibrated: bool,
    flags: Iterable[str] = (),
) -> Row:
    """A sense fit of NaN is missing, and raises no flag."""
    raised = (
        naturalness < LEAST_NATURALNESS,
        typicality < LEAST_TYPICALITY,
        sense_fit < LEAST_SENSE_FIT,
        not calibrated,
    )
    return {
        "surprisal": round(float(surprisal), 3),
        "naturalness": round(float(naturalness), 1),
        "typicality": round(float(typicality), 1),
        "sense_fit": None if math.isnan(sense_fit) else round(float(sense_fit), 3),
        "flags": SEPARATOR.join(
            [*flags, *(flag for flag, on in zip(SCORE_FLAGS, raised, strict=True) if on)]
        ),
    }
