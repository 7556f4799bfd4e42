"""Sampling from a model under a grammar: section 2.3.2 and footnote 12 of Cao et al."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stimgen.defaults import Sampling
from stimgen.grammar.mask import Mask, Masker
from stimgen.models.protocol import Answer, LanguageModel, Query, Tokens
from stimgen.stimuli.hypothesis import Hypothesis, Stepper

SEEDS_PER_TEMPERATURE = 100
TEMPERATURES = 100
TEMPERATURE_STEP = 0.1
PENALTY_WINDOW = 64
WINDOW_GROWTH = 1.2


class Choices(NamedTuple):
    tokens: list[int]  # Likeliest first.
    scores: np.ndarray


@dataclass
class Draw:
    """One sample. Its random numbers are its own, so it does not matter what else is in its batch."""

    randomness: random.Random
    temperature: float
    at: Hypothesis | str | None  # None once it has failed.


class Sampler:
    def __init__(self, model: LanguageModel, masker: Masker, prompt: Tokens, settings: Sampling) -> None:
        self._model = model
        self._prompt = prompt
        self._settings = settings
        self._stepper = Stepper(model, masker)
        self._start = self._stepper.start()
        self._choices: dict[Hypothesis, Choices] = {}
        self._steps: dict[tuple[Hypothesis, int], Hypothesis | str] = {}

    def distinct(self, count: int, seed: str) -> list[str]:
        """The first `count` distinct sentences that drawing one at a time would give, or all that came.

        Draws run side by side, but only as many as could still be among those first ones.
        """
        draws: list[Draw] = []
        most_draws = SEEDS_PER_TEMPERATURE * TEMPERATURES
        window: float = count
        while True:
            reached: dict[Hypothesis | str, None] = {}
            unfinished = False
            for number in range(most_draws):
                # Draws that agree so far may yet differ, so later ones are let in only by degrees.
                if len(reached) == count or (unfinished and number >= window):
                    break
                if number == len(draws):
                    raised = TEMPERATURE_STEP * (number // SEEDS_PER_TEMPERATURE)
                    draws.append(self.new_draw(f"{seed} {number}", self._settings.temperature + raised))
                if place := self.advance(draws[number]):
                    reached[place] = None
                    unfinished |= isinstance(place, Hypothesis)
            window = max(window, number) * WINDOW_GROWTH
            waiting = [place for place in reached if isinstance(place, Hypothesis)]
            # The second bound is for draws that keep failing, each in a new way.
            if not waiting or len(self._choices) > 2 * count * self._settings.max_tokens:
                return [place for place in reached if isinstance(place, str)]
            self.evaluate(waiting)

    def new_draw(self, seed: str, temperature: float) -> Draw:
        return Draw(random.Random(seed), temperature, self._start)

    def advance(self, draw: Draw) -> Hypothesis | str | None:
        """Take a draw as far as it can go without the model."""
        while isinstance(draw.at, Hypothesis):
            if len(draw.at.tokens) >= self._settings.max_tokens:
                draw.at = None
            elif draw.at not in self._choices:
                break
            elif not (choices := self._choices[draw.at]).tokens:
                draw.at = None
            else:
                step = draw.at, _pick(choices, draw)
                if step not in self._steps:
                    self._steps[step] = self._stepper.step(*step)
                draw.at = self._steps[step]
        return draw.at

    def evaluate(self, hypotheses: list[Hypothesis]) -> None:
        self.evaluate_together([(self, each) for each in hypotheses])

    @staticmethod
    def evaluate_together(waiting: Sequence[tuple["Sampler", Hypothesis]]) -> None:
        """In one batch, for samplers that share a model."""
        masks = [sampler._stepper.options(each) for sampler, each in waiting]
        queries = [
            Query(sampler._prompt, each.tokens, mask.tokens)
            for (sampler, each), mask in zip(waiting, masks, strict=True)
        ]
        answers = waiting[0][0]._model.next_logprobs(queries) if waiting else []
        for (sampler, each), mask, answer in zip(waiting, masks, answers, strict=True):
            sampler._choices[each] = _truncate(mask, answer, each.tokens, sampler._settings)


def draw_together(draws: Sequence[tuple[Sampler, Draw]]) -> list[str | None]:
    """Finish draws side by side, which is several times as fast as one by one. None for one that fails."""
    while waiting := [
        (sampler, place) for sampler, draw in draws if isinstance(place := sampler.advance(draw), Hypothesis)
    ]:
        Sampler.evaluate_together(waiting)
    return [draw.at if isinstance(draw.at, str) else None for _, draw in draws]


def _truncate(mask: Mask, answer: Answer, history: Tokens, settings: Sampling) -> Choices:
    """llama-cpp-python's order: repeat penalty, grammar, top-k, top-p, min-p. Temperature comes last."""
    logits = answer.logprobs.astype(float) + answer.offset
    repeated = np.isin(mask.tokens, history[-PENALTY_WINDOW:])
    logits[repeated] *= np.where(logits[repeated] > 0, 1 / settings.repeat_penalty, settings.repeat_penalty)
    scores = logits + mask.log_weights
    best = np.flatnonzero(np.isfinite(scores))
    if not len(best):
        return Choices([], scores[best])
    if 0 < settings.top_k < len(best):
        best = best[np.argpartition(-scores[best], settings.top_k)[: settings.top_k]]
    best = best[np.lexsort((best, -scores[best]))]
    odds = np.exp(scores[best] - scores[best[0]])
    within_top_p = np.searchsorted(odds.cumsum(), settings.top_p * odds.sum()) + 1
    best = best[: min(within_top_p, np.count_nonzero(odds >= settings.min_p))]
    return Choices(mask.tokens[best].tolist(), scores[best] - scores[best[0]])


def _pick(choices: Choices, draw: Draw) -> int:
    if draw.temperature == 0:
        return choices.tokens[0]
    cumulative = np.exp(choices.scores / draw.temperature).cumsum()
    return choices.tokens[np.searchsorted(cumulative, draw.randomness.random() * cumulative[-1])]
