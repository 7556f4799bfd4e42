"""A nudge towards the requested complexity while BART decodes.

The likeliest words are common ones, so a search writes more simply than the control token asks. The third
quartile is right if a quarter of the words are rarer than it; rare words are favoured until that is so.
"""

from collections.abc import Sequence
from typing import Any

import torch

from stimgen.examples.complexity import ComplexityScale

MOST_BEHIND = 2  # Words. A longer debt would be paid with nonsense.


class Steering:
    def __init__(self, tokenizer: Any, scale: ComplexityScale, strength: float, device: torch.device) -> None:
        """`strength` is in nats for each rare word that the sentence is behind, or ahead."""
        pieces = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
        # "Ġ" is the space before a word. A token that begins no word gets the rank -1.
        words = [piece[1:].lower() if piece[0] == "Ġ" and piece[1:].isalpha() else "" for piece in pieces]
        self._ranks = torch.tensor([scale.log_rank(word) if word else -1 for word in words], device=device)
        # Not names, nor the first pieces of longer words.
        known = [
            piece[1:].islower() and len(word) > 3 and word in scale
            for piece, word in zip(pieces, words, strict=True)
        ]
        self._known = torch.tensor(known, device=device)
        self._scale = scale
        self._strength = strength
        self._limits = self._ranks.new_empty(0)  # For each beam, the log rank above which a word is rare.

    def aim_at(self, complexities: Sequence[int]) -> None:
        """One for each beam of the next batch."""
        self._limits = self._ranks.new_tensor([self._scale.middle_of(each) for each in complexities])[:, None]

    def __call__(self, generated: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        ranks = self._ranks[generated]
        word_count = (ranks >= 0).sum(dim=1)
        rare_count = (ranks > self._limits).sum(dim=1)
        behind = (word_count + 2) / 4 - rare_count
        # A sentence that is behind gains from known rare words; one that is ahead loses by any rare token.
        affected = (self._ranks > self._limits) & (self._known | (behind < 0)[:, None])
        affected.scatter_(1, generated, False)  # Or the one rare word that fits would come again and again.
        return scores + affected * self._strength * behind.clamp(-MOST_BEHIND, MOST_BEHIND)[:, None]
