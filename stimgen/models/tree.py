"""The engine: prompts and continuations as one token tree over a shared KV cache.

Each leaf owns a sequence of the cache, and a node's cell belongs to the sequences of all leaves
below it. So a batch can hold every hypothesis, and each node is evaluated once.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from stimgen.errors import TextTooLong
from stimgen.models.protocol import Answer, Query, Tokens

# Tokens from the root. A token whose logits nobody needs, inside a prompt, is written ~token.
Path = tuple[int, ...]


class Budget(NamedTuple):
    cells: int
    sequences: int
    rows: int  # Rows of logits, held until the request ends.
    batch: int


@dataclass(eq=False, slots=True)
class Node:
    token: int
    position: int
    scored: bool
    sequences: list[int]  # While the node waits for its batch, all that will hold it. Later, at least one.
    children: dict[int, "Node"] = field(default_factory=dict)
    evaluated: bool = False
    logits: np.ndarray | None = None
    offset: float = 0.0


class Decoder(Protocol):
    budget: Budget

    def decode(self, nodes: Sequence[Node]) -> list[np.ndarray]:
        """Add the nodes to the cache; return the logits of the scored ones."""

    def share(self, source: int, target: int, length: int) -> None:
        """Make the empty sequence `target` hold the first cells of `source`."""

    def truncate(self, sequence: int, length: int) -> None: ...


class TokenTree:
    def __init__(self, decoder: Decoder) -> None:
        self.tokens_evaluated = 0
        self._decoder = decoder
        self._budget = decoder.budget
        self._root = Node(-1, -1, scored=False, sequences=[], evaluated=True)
        self._free = list(range(self._budget.sequences))
        self._cells = self._rows = 0
        self._waiting: list[Node] = []
        self._stems: list[Path] = []

    @contextmanager
    def request(self, stems: Sequence[Tokens] = ()) -> Iterator[None]:
        # Rounding depends on batch sizes and on where cells lie. Every request therefore starts from
        # the same cache: the stems alone, in the first cells, each evaluated in its own batch.
        paths = [tuple(~token for token in stem) for stem in stems if stem]
        try:
            if paths != self._stems:
                self._stems = []
            self._prune([])
            for path in paths[len(self._stems) :]:
                self._make_room(path, [])
                self._insert(path)
                self._evaluate()
                self._stems.append(path)
            yield
        except BaseException:
            self.clear()  # An interrupt may have come between the tree and the cache.
            raise
        self._prune([])

    def next_logprobs(self, queries: Sequence[Query]) -> list[Answer]:
        prompts = {prompt: (*(~t for t in prompt[:-1]), prompt[-1]) for prompt in {q.prompt for q in queries}}
        paths = [prompts[query.prompt] + query.continuation for query in queries]
        # Depth first: if the budget forces a cut, what is dropped is never needed again in this call.
        order = sorted(range(len(queries)), key=paths.__getitem__)
        answers: dict[int, Answer] = {}
        asked: dict[int, Node] = {}

        def answer_asked() -> None:
            self._evaluate()
            for index, node in asked.items():
                assert node.logits is not None
                answers[index] = Answer(node.logits[queries[index].wanted] - node.offset, node.offset)
            asked.clear()

        for done, index in enumerate(order):
            if not self._fits(paths[index]):
                answer_asked()
                self._make_room(paths[index], [paths[later] for later in order[done:]])
            asked[index] = self._insert(paths[index])
        answer_asked()
        return [answers[index] for index in range(len(queries))]

    def _known(self, path: Path) -> list[Node]:
        """The root, and the nodes along `path` that the tree has."""
        nodes = [self._root]
        for key in path:
            if key not in nodes[-1].children:
                break
            nodes.append(nodes[-1].children[key])
        return nodes

    def _fits(self, path: Path) -> bool:
        new = path[len(self._known(path)) - 1 :]
        return not new or (
            bool(self._free)
            and self._cells + len(new) <= self._budget.cells
            and self._rows + sum(key >= 0 for key in new) <= self._budget.rows
        )

    def _make_room(self, path: Path, wanted: list[Path]) -> None:
        for keep in (wanted, [path]):
            if not self._fits(path):
                self._prune([path, *keep])
        if not self._fits(path):
            raise TextTooLong(
                f"The text is too long: the engine holds {self._budget.cells:,} tokens in all, "
                f"and {self._budget.rows:,} after a prompt."
            )

    def _insert(self, path: Path) -> Node:
        known = self._known(path)
        node = known[-1]
        if len(known) > len(path):
            return node
        sequence = self._branch(known) if node.children or node is self._root else node.sequences[0]
        for key in path[len(known) - 1 :]:
            node.children[key] = child = Node(max(key, ~key), node.position + 1, key >= 0, [sequence])
            self._waiting.append(node := child)
            self._cells += 1
            self._rows += node.scored
        return node

    def _branch(self, ancestors: list[Node]) -> int:
        sequence = self._free.pop()
        for node in reversed(ancestors[1:]):
            if node.evaluated:
                self._decoder.share(node.sequences[0], sequence, node.position + 1)
                break
            node.sequences.append(sequence)
        return sequence

    def _evaluate(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[: self._budget.batch], self._waiting[self._budget.batch :]
            rows = iter(self._decoder.decode(batch))
            self.tokens_evaluated += len(batch)
            for node in batch:
                node.evaluated = True
                if node.scored:
                    node.logits = logits = next(rows)
                    peak = float(logits.max())
                    node.offset = peak + float(np.log(np.exp(logits - peak).sum()))

    def _prune(self, paths: Iterable[Path]) -> None:
        """Keep only the stems and the nodes along `paths`."""
        chains = [self._known(path) for path in {*self._stems, *paths}]
        kept = dict.fromkeys(node for chain in [[self._root], *chains] for node in chain)
        for node in kept:
            node.children = {key: child for key, child in node.children.items() if child in kept}
        lengths = {}
        for _, *chain in chains:
            if chain and not chain[-1].children:
                sequence = chain[-1].sequences[0]
                lengths[sequence] = len(chain)
                for node in chain:
                    node.sequences = [sequence]
        for sequence in set(range(self._budget.sequences)).difference(self._free):
            self._decoder.truncate(sequence, lengths.get(sequence, 0))
        self._free = [sequence for sequence in range(self._budget.sequences) if sequence not in lengths]
        self._cells, self._rows = len(kept) - 1, sum(node.scored for node in kept)

    def clear(self) -> None:
        self._stems, self._waiting, self._free = [], [], []
        self._prune([])
