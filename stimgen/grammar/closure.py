"""The summed weight of all paths in a graph: Stolcke's R = (I - P)^-1, one row at a time."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np


class Closure(dict[int, dict[int, float]]):
    """`closure[a][b]` sums the paths from a to b, the empty one too. Unweighted, it is 1 if there is any."""

    def __init__(self, edges: Iterable[tuple[int, int, float]], *, weighted: bool) -> None:
        self._edges: dict[int, dict[int, float]] = {}
        self._weighted = weighted
        for source, target, weight in edges:
            self._edges.setdefault(source, defaultdict(float))[target] += weight
        if weighted:
            # Only nodes that a path can pass through enter the matrix, which leaves the words out.
            inner = sorted({node for targets in self._edges.values() for node in targets} & set(self._edges))
            self._place = {node: at for at, node in enumerate(inner)}
            steps = np.array([self._first_steps(node) for node in inner]).reshape(len(inner), len(inner))
            self._visits = np.linalg.inv(np.eye(len(inner)) - steps)

    def __missing__(self, source: int) -> dict[int, float]:
        reachable = self._reachable(source)
        self[source] = self._path_sums(source, reachable) if self._weighted else dict.fromkeys(reachable, 1.0)
        return self[source]

    def _reachable(self, source: int) -> list[int]:
        reached = {source: None}  # A set that keeps its order.
        agenda = [source]
        while agenda:
            new = [node for node in self._edges.get(agenda.pop(), ()) if node not in reached]
            reached.update(dict.fromkeys(new))
            agenda += new
        return list(reached)

    def _path_sums(self, source: int, reachable: list[int]) -> dict[int, float]:
        """A path that is not empty is a path to some node, and then one of that node's edges."""
        visits = self._first_steps(source) @ self._visits
        sums = dict.fromkeys(reachable, 0.0) | {source: 1.0}
        for node in reachable:
            to_node = 1.0 if node == source else 0.0
            if node in self._place:
                to_node += float(visits[self._place[node]])
            for target, weight in self._edges.get(node, {}).items():
                sums[target] += to_node * weight
        return sums

    def _first_steps(self, source: int) -> np.ndarray:
        steps = np.zeros(len(self._place))
        for target, weight in self._edges.get(source, {}).items():
            if target in self._place:
                steps[self._place[target]] = weight
        return steps
