"""The tokens that a grammar allows next, and their weights."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stimgen.errors import GrammarError
from stimgen.grammar.earley import Parser, State
from stimgen.grammar.vocabulary import Vocabulary

MASKS_KEPT = 128
MAX_STATES = 250_000  # Each takes 2 KB.
_DEAD = 0


class Mask(NamedTuple):
    tokens: np.ndarray  # In rising order. All end tokens are among them if the sentence may end.
    log_weights: np.ndarray


class Masker:
    """Walks the whole vocabulary trie at once, over a table of the parser states met so far."""

    def __init__(self, parser: Parser, vocabulary: Vocabulary) -> None:
        self.parser = parser
        self.vocabulary = vocabulary
        self.mask: Callable[[State], Mask] = lru_cache(MASKS_KEPT)(self.compute_mask)
        self._states = [State(())]  # Row 0 is the dead state.
        self._rows: dict[State, int] = {}
        self._filled: set[int] = set()
        # For each state's row and each byte: the next state's row, and the step's log weight.
        self._targets = np.zeros((64, 256), dtype=np.int32)
        self._log_ratios = np.zeros((64, 256), dtype=np.float32)

    def compute_mask(self, state: State) -> Mask:
        trie = self.vocabulary
        node_weights = np.full(len(trie.byte_of), -np.inf, dtype=np.float32)
        # The trie's live nodes at one depth, each with its parser state's row and its log weight.
        nodes = np.array([0])
        rows = np.array([self._row(state)])
        weights = np.zeros(1, dtype=np.float32)
        while len(nodes):
            first_children = trie.first_child[nodes]
            child_counts = trie.first_child[nodes + 1] - first_children
            self._fill(rows[child_counts > 0])
            parents = np.repeat(np.arange(len(nodes)), child_counts)  # Indices into `nodes`.
            earlier_children = child_counts.cumsum() - child_counts
            children = np.arange(len(parents)) + (first_children - earlier_children)[parents]
            cells = rows[parents] * 256 + trie.byte_of[children]  # In the flattened tables.
            live = np.flatnonzero(self._targets.take(cells) != _DEAD)
            nodes = children[live]
            rows = self._targets.take(cells[live])
            weights = weights[parents[live]] + self._log_ratios.take(cells[live])
            node_weights[nodes] = weights
        token_weights = node_weights[trie.node_of]
        if end_weight := self.parser.end_weight(state):
            token_weights[trie.end_tokens] = np.log(end_weight)
        tokens = np.flatnonzero(token_weights > -np.inf)
        return Mask(tokens, token_weights[tokens])

    def _row(self, state: State) -> int:
        if state not in self._rows:
            if len(self._states) > MAX_STATES:
                raise GrammarError(f"The grammar needs over {MAX_STATES:,} parser states. Make it simpler.")
            self._rows[state] = len(self._states)
            self._states.append(state)
            if len(self._states) > len(self._targets):
                self._targets = np.vstack([self._targets, np.zeros_like(self._targets)])
                self._log_ratios = np.vstack([self._log_ratios, np.zeros_like(self._log_ratios)])
        return self._rows[state]

    def _fill(self, rows: np.ndarray) -> None:
        for row in set(np.flatnonzero(np.bincount(rows)).tolist()) - self._filled:
            edges = self.parser.edges(self._states[row])
            targets = [self._row(target) for target, _ in edges.values()]
            self._targets[row, list(edges)] = targets
            if self.parser.form.weighted:
                self._log_ratios[row, list(edges)] = np.log([ratio for _, ratio in edges.values()])
            self._filled.add(row)
