"""A sentence in the making, and the steps that a grammar lets it take."""

from typing import NamedTuple

import numpy as np

from stimgen.grammar.earley import State
from stimgen.grammar.mask import Mask, Masker
from stimgen.models.protocol import LanguageModel, Tokens

MAX_WORD_TOKENS = 5

_LETTERS = bytes(range(ord("a"), ord("z") + 1))


class Hypothesis(NamedTuple):
    tokens: Tokens
    state: State


class Stepper:
    """Steps lead to a `Hypothesis` at which the model has a choice, or to the text of a whole sentence."""

    def __init__(self, model: LanguageModel, masker: Masker) -> None:
        self._model = model
        self._masker = masker
        self._parser = masker.parser
        self._vocabulary = model.vocabulary

    def start(self) -> Hypothesis | str:
        return self._with_forced_text((), self._parser.start_after_space)

    def options(self, hypothesis: Hypothesis) -> Mask:
        """The grammar's mask, with two allowances for how models write."""
        tokens, log_weights = self._masker.mask(hypothesis.state)
        # A model ends a sentence with a stop or a line break, and hardly ever with an end token.
        if hypothesis.tokens and (end_weight := self._parser.end_weight(hypothesis.state)):
            stops = np.setdiff1d(np.flatnonzero(self._vocabulary.starting_with(b".!?\n")), tokens)
            tokens = np.append(tokens, stops)
            log_weights = np.append(log_weights, np.full(len(stops), np.log(end_weight)))
        # An open slot would let a word run on until the tokens are used up.
        continues_word = self._vocabulary.starting_with(_LETTERS)
        recent = list(hypothesis.tokens[1 - MAX_WORD_TOKENS :])
        if continues_word[recent].sum() == MAX_WORD_TOKENS - 1 and (others := ~continues_word[tokens]).any():
            return Mask(tokens[others], log_weights[others])
        return Mask(tokens, log_weights)

    def step(self, hypothesis: Hypothesis, token: int) -> Hypothesis | str:
        """`token` is one of the `options`. If it is no part of the text, it ends the sentence."""
        piece = self._vocabulary.pieces[token]
        state = self._parser.advance(hypothesis.state, piece) if piece else None
        if state is None:
            return self._vocabulary.text(hypothesis.tokens).decode()[1:]
        return self._with_forced_text((*hypothesis.tokens, token), state)

    def _with_forced_text(self, tokens: Tokens, state: State) -> Hypothesis | str:
        """Add the text that must follow, and tokenize it all as the model would have seen it in training."""
        chosen, forced = self._vocabulary.text(tokens), self._parser.forced(state)
        following = self._parser.edges(self._parser.advance(state, forced) or state)
        if not following:
            return (chosen + forced).decode()[1:]
        if not forced:
            return Hypothesis(tokens, state)
        text = (chosen + forced).decode(errors="ignore")  # Drops half a character at the end.
        usual = self._model.tokenize(text)
        if self._vocabulary.text(usual) != text.encode():
            return Hypothesis(tokens, state)

        # Leave to the model any end of the text that could begin a longer token, as a last space does.
        rest, kept = chosen + forced, 0
        while kept < len(usual) and following.keys().isdisjoint(self._vocabulary.bytes_after(rest)):
            rest = rest[len(self._vocabulary.pieces[usual[kept]]) :]
            kept += 1
        if len(rest) > len(forced):
            return Hypothesis(tokens, state)
        return Hypothesis(
            usual[:kept], self._parser.advance(state, forced[: len(forced) - len(rest)]) or state
        )
