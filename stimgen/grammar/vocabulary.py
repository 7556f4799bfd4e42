"""A model's tokens as a trie of bytes, held in arrays."""

from collections.abc import Iterable, Sequence

import numpy as np


class Vocabulary:
    """`pieces[token]` is the token's text as bytes, and is empty for control tokens."""

    def __init__(self, pieces: Sequence[bytes], end_tokens: Iterable[int]) -> None:
        self.end_tokens = np.array(sorted(end_tokens), dtype=np.intp)
        self.pieces = list(pieces)
        self._starting_with: dict[bytes, np.ndarray] = {}
        for token in self.end_tokens:
            self.pieces[token] = b""

        lengths = np.fromiter(map(len, self.pieces), dtype=np.intp)
        offsets = np.cumsum(lengths) - lengths
        data = np.frombuffer(b"".join(self.pieces), dtype=np.uint8)
        # Nodes are numbered level by level from the root, 0, so each node's children are adjacent.
        self.node_of = np.zeros(len(lengths), dtype=np.intp)
        levels = [np.array([-1])]
        node_count = 1
        tokens = np.flatnonzero(lengths)  # Those that go on below the last level.
        while len(tokens):
            depth = len(levels) - 1
            edges = (
                self.node_of[tokens] * 256 + data[offsets[tokens] + depth]
            )  # Parent and byte in one number.
            level, places = np.unique(edges, return_inverse=True)
            self.node_of[tokens] = node_count + places
            node_count += len(level)
            levels.append(level)
            tokens = tokens[lengths[tokens] > depth + 1]
        parents, self.byte_of = np.divmod(np.concatenate(levels), 256)
        self.first_child = np.searchsorted(parents, np.arange(node_count + 1))

    def __len__(self) -> int:
        return len(self.pieces)

    def text(self, tokens: Iterable[int]) -> bytes:
        return b"".join(self.pieces[token] for token in tokens)

    def bytes_after(self, prefix: bytes) -> list[int]:
        """The bytes with which some token goes on after `prefix`."""
        node = 0
        for byte in prefix:
            following = self._child_bytes(node)
            if byte not in following:
                return []
            node = self.first_child[node] + following.index(byte)
        return self._child_bytes(node)

    def starting_with(self, first_bytes: bytes) -> np.ndarray:
        """For each token, whether its first byte is one of these."""
        if first_bytes not in self._starting_with:
            starts = [bool(piece) and piece[0] in first_bytes for piece in self.pieces]
            self._starting_with[first_bytes] = np.array(starts)
        return self._starting_with[first_bytes]

    def _child_bytes(self, node: int) -> list[int]:
        return self.byte_of[self.first_child[node] : self.first_child[node + 1]].tolist()
