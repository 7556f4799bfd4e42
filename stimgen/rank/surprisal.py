"""How unexpected a text is to the unmasked model."""

import math
from collections.abc import Sequence

import numpy as np

from stimgen.lm.protocol import LanguageModel, Query, Tokens


def token_logprobs(model: LanguageModel, pairs: Sequence[tuple[Tokens, Tokens]]) -> list[np.ndarray]:
    """For each prompt and continuation, the log-probability of each token of the continuation, in nats."""
    queries = [
        Query(prompt, tokens[:at], [token]) for prompt, tokens in pairs for at, token in enumerate(tokens)
    ]
    answers = iter(model.next_logprobs(queries))
    return [np.array([next(answers).logprobs[0] for _ in tokens], dtype=float) for _, tokens in pairs]


def surprisal(model: LanguageModel, sentences: Sequence[str]) -> list[float]:
    """In bits, of each sentence as the start of a document."""
    start = model.prompt_tokens("")
    texts = [model.prompt_tokens(sentence) for sentence in sentences]
    return _bits(model, [(start, tokens[1:] if tokens[:1] == start else tokens) for tokens in texts])


def prompt_surprisal(model: LanguageModel, prompt: Tokens, sentences: Sequence[str]) -> list[float]:
    """In bits, of each sentence after the prompt and a space."""
    return _bits(model, [(prompt, model.tokenize(" " + sentence)) for sentence in sentences])


def _bits(model: LanguageModel, pairs: Sequence[tuple[Tokens, Tokens]]) -> list[float]:
    return [-float(logprobs.sum()) / math.log(2) for logprobs in token_logprobs(model, pairs)]
