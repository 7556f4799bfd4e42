"""The probability that a sentence has one sense of its verb and not another.

Each sense gets a score from several kinds of evidence, and a softmax over the rival senses makes it a
probability. `scripts/fit_sense.py` fits the weights.
"""

import json
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stimgen.errors import StimgenError
from stimgen.lexicon.clause import Arguments, arguments
from stimgen.lexicon.nouns import lexicon
from stimgen.lexicon.sense import Sense
from stimgen.lexicon.words import FUNCTION_WORDS
from stimgen.lm.prompt import SENSE_PLACEHOLDERS, load_prompt, sense_values
from stimgen.lm.protocol import Embedder, LanguageModel, Query
from stimgen.resources import shipped

WEIGHTS_FILE = Path(__file__).with_name("fitted") / "sense.json"
EVIDENCE = ("object", "thing", "gloss", "object_gloss", "prototype", "first", "example_count")
LOGPROB_FLOOR = -16.0
PROTOTYPE_NOUNS = 12
# For readings that are not among the rivals. Without it, a model-labelled panel found the fit too sure.
RIVAL_ALLOWANCE = 2.0


class Profile(NamedTuple):
    """What the model expects of a sense. One pass over its prompt serves any number of sentences."""

    objects: np.ndarray  # Log-probabilities of first tokens, after the gloss and the verb.
    things: np.ndarray  # After the gloss alone, where the verb's commonest sense has no pull.
    prototype: np.ndarray  # The mean embedding of its likeliest objects.


class SenseJudge:
    def __init__(self, model: LanguageModel, embedder: Embedder) -> None:
        self._model, self._embedder = model, embedder
        self.prompt = load_prompt(shipped("prompt")["search"], [*SENSE_PLACEHOLDERS, "phrase"])
        self.stem = model.prompt_tokens(self.prompt.stem)
        self._profiles: dict[tuple[str, str], Profile] = {}

    def forget(self) -> None:
        """Call it between verbs: profiles are large."""
        self._profiles.clear()

    def profiles(self, senses: Sequence[Sense]) -> list[Profile]:
        prompts = [self.prompt.split("phrase")[0].fill(sense_values(sense)) for sense in senses]
        keys = [(prompt, sense.forms()["past"]) for prompt, sense in zip(prompts, senses, strict=True)]
        missing = [key for key in dict.fromkeys(keys) if key not in self._profiles]
        everything = np.arange(len(self._model.vocabulary))
        queries = [
            Query(self._model.prompt_tokens(text), self._model.tokenize(continuation), everything)
            for prompt, past in missing
            for text, continuation in (
                (prompt, f" {past} the"),
                (prompt.removesuffix("Example:") + "Things:", ""),
            )
        ]
        rows = [np.maximum(answer.logprobs, LOGPROB_FLOOR) for answer in self._model.next_logprobs(queries)]
        for key, objects, things in zip(missing, rows[::2], rows[1::2], strict=True):
            tokens, nouns = self._one_token_nouns
            best = np.argsort(-objects[tokens])[:PROTOTYPE_NOUNS]
            mean = np.exp(objects[tokens[best]] / 2) @ self._embedder.embed([nouns[at] for at in best])
            self._profiles[key] = Profile(objects, things, mean / np.linalg.norm(mean))
        return [self._profiles[key] for key in keys]

    def fit(self, sense: Sense, rivals: Sequence[Sense] | None, sentences: Sequence[str]) -> np.ndarray:
        """NaN where a sentence lacks the verb. With unknown rivals, the rival is the verb with no gloss."""
        if rivals is None:
            evidence = self.evidence([sense, unglossed(sense)], sentences)
            difference = (evidence[:, 0] - evidence[:, 1]) @ _weights("alone", EVIDENCE)
            return 1 / (1 + np.exp(-difference - _weights("alone", ("intercept",))[0]))
        if not rivals:
            return np.array([1.0 if _arguments(sentence, sense) else np.nan for sentence in sentences])
        odds = np.exp(self.evidence([sense, *rivals], sentences) @ _weights("rivals", EVIDENCE))
        return odds[:, 0] / (odds[:, 0] + RIVAL_ALLOWANCE * odds[:, 1:].sum(axis=1))

    def evidence(self, senses: Sequence[Sense], sentences: Sequence[str]) -> np.ndarray:
        """Indexed by sentence, sense, and the names in `EVIDENCE`."""
        embed = self._embedder.embed
        profiles = self.profiles(senses)
        values = [sense_values(sense) for sense in senses]
        glosses = embed([f"{value['verb']}: {value['gloss']}. {value['roles']}" for value in values])
        meanings = embed([value["gloss"] or value["verb"] for value in values])
        first = min((sense.id for sense in senses if sense.frames or sense.propbank_gloss), default=None)
        table = np.zeros((len(sentences), len(senses), len(EVIDENCE)))
        for sentence, rows in zip(sentences, table, strict=True):
            if not (found := _arguments(sentence, senses[0])):
                rows[:] = np.nan
                continue
            subject, object = (word if word not in FUNCTION_WORDS else "" for word in found)
            whole, head = embed([sentence, object or subject or sentence])
            for at, (sense, profile) in enumerate(zip(senses, profiles, strict=True)):
                rows[at] = (
                    self._logprob(profile.objects, object),
                    self._logprob(profile.things, object or subject),
                    glosses[at] @ whole,
                    meanings[at] @ head,
                    profile.prototype @ head,
                    sense.id == first,
                    np.log1p(sense.example_count),
                )
        return table

    def _logprob(self, logprobs: np.ndarray, word: str) -> float:
        return float(logprobs[self._model.tokenize(f" {word}")[0]]) if word else 0.0

    @cached_property
    def _one_token_nouns(self) -> tuple[np.ndarray, list[str]]:
        spelled = {f" {text}".encode(): text for text in lexicon()}
        found = {
            token: spelled[piece]
            for token, piece in enumerate(self._model.vocabulary.pieces)
            if piece in spelled
        }
        if not found:
            raise StimgenError("This model's vocabulary has no English nouns, so it can't judge senses.")
        return np.array(list(found)), list(found.values())


def unglossed(sense: Sense) -> Sense:
    return Sense(sense.verb, "", "", sense.particle, sense.forms(with_particle=False)["past"])


def _arguments(sentence: str, sense: Sense) -> Arguments | None:
    return arguments(
        sentence,
        sense.verb,
        sense.particle,
        frozenset(sense.forms(with_particle=False).values()) - {sense.particle},
    )


@cache
def _weights(case: str, names: tuple[str, ...]) -> np.ndarray:
    fitted = json.loads(WEIGHTS_FILE.read_bytes())[case]
    return np.array([fitted[name] for name in names])
