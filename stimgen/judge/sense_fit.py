"""The probability that a sentence has one sense of its verb and not another.

The verb's embedding in the sentence is compared with its embedding in short texts that stand for each
sense, and a softmax over the senses makes that a probability. `training/fit_sense.py` fits the weights.
"""

import json
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit, softmax

from stimgen.english.clause import find_verb
from stimgen.lexicon.sense import Sense
from stimgen.models.protocol import Embedder, WordInText

WEIGHTS_FILE = Path(__file__).with_name("fitted") / "sense.json"
LIKENESSES = tuple(
    f"{anchor}_{view}"
    for anchor in ("definition", "gloss", "roles", "example")
    for view in ("middle", "last", "text")
)
EVIDENCE = (*LIKENESSES, "first", "example_count")


class SenseJudge:
    def __init__(self, embedder: Embedder) -> None:
        self._embed = embedder.embed

    def fit(self, sense: Sense, rivals: Sequence[Sense] | None, sentences: Sequence[str]) -> np.ndarray:
        """NaN where a sentence lacks the verb. With unknown rivals, the rival is the verb with no gloss."""
        places = [verb_in(sentence, sense) for sentence in sentences]
        fits = np.array([1.0 if place else np.nan for place in places])
        found = [place for place in places if place]
        if rivals is None:
            evidence = self.evidence([sense, unglossed(sense)], found)[:, :, : len(LIKENESSES)]
            *weights, intercept = fitted_weights("alone", (*LIKENESSES, "intercept"))
            fits[fits == 1] = expit((evidence[:, 0] - evidence[:, 1]) @ weights + intercept)
        elif rivals:
            scores = self.evidence([sense, *rivals], found) @ fitted_weights("rivals", EVIDENCE)
            fits[fits == 1] = softmax(scores, axis=1)[:, 0]
        return fits

    def gloss_likeness(self, sense: Sense, sentences: Sequence[str]) -> np.ndarray:
        """The part of a sense's score that its gloss and roles give."""
        places = [verb_in(sentence, sense) or WordInText(sentence) for sentence in sentences]
        return self.evidence([sense], places)[:, 0, :9] @ fitted_weights("rivals", LIKENESSES[:9])

    def evidence(self, senses: Sequence[Sense], places: Sequence[WordInText]) -> np.ndarray:
        """Indexed by place, sense, and the names in `EVIDENCE`."""
        anchors = [[*_anchors(sense), *(WordInText(*each) for each in sense.examples)] for sense in senses]
        vectors = self._embed([*places, *(anchor for own in anchors for anchor in own)])
        cosines = np.einsum("pvd,avd->pav", vectors[: len(places)], vectors[len(places) :])
        by_sense = np.split(cosines, np.cumsum([len(own) for own in anchors[:-1]], dtype=int), axis=1)
        nearest = [own[:, 3:].max(axis=1) for own in by_sense if own.shape[1] > 3]
        # A sense with no examples neither gains nor loses by that.
        neutral = np.mean(nearest, axis=0) if nearest else np.zeros((len(places), 3))
        first = min((sense.id for sense in senses if sense.frames or sense.propbank_gloss), default=None)
        columns = [
            np.column_stack(
                [
                    own[:, :3].reshape(len(places), 9),
                    own[:, 3:].max(axis=1) if sense.examples else neutral,
                    np.tile([sense.id == first, np.log1p(sense.example_count)], (len(places), 1)),
                ]
            )
            for sense, own in zip(senses, by_sense, strict=True)
        ]
        return np.stack(columns, axis=1)


def verb_in(sentence: str, sense: Sense) -> WordInText | None:
    start = find_verb(
        sentence, sense.verb, frozenset(sense.forms(with_particle=False).values()) - {sense.particle}
    )
    return None if start is None else WordInText(sentence, start)


def unglossed(sense: Sense) -> Sense:
    return Sense(sense.verb, "", "", sense.particle, sense.forms(with_particle=False)["past"])


@cache
def fitted_weights(case: str, names: tuple[str, ...]) -> np.ndarray:
    fitted = json.loads(WEIGHTS_FILE.read_bytes())[case]
    return np.array([fitted[name] for name in names])


def _anchors(sense: Sense) -> list[WordInText]:
    """The verb with its definition, the gloss's own verb, and the verb between its roles."""
    gloss = re.sub(r"(?i)^to ", "", sense.gloss) or sense.phrase
    roles = [re.split("[,;(]", role)[0].strip() for role in sense.roles.values()]
    subject = f"The {roles[0]} " if roles else "They "
    object = f"the {roles[1]}" if len(roles) > 1 else "it"
    return [
        WordInText(f"to {sense.phrase}: to {gloss}", len("to ")),
        WordInText(f"to {gloss}", len("to ")),
        WordInText(f"{subject}{sense.forms()['past']} {object}: {gloss}.", len(subject)),
    ]
