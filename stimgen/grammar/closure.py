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
        row, agenda = {source: 0.0}, [source]
        while agenda:
            new = [node for node in self._edges.get(agenda.pop(), ()) if node not in row]
            row.update(dict.fromkeys(new, 0.0))
            agenda += new
        if self._weighted:
            visits = self._first_steps(source) @ self._visits
            row[source] = 1.0
            for node in row:
                times = (node == source) + (float(visits[self._place[node]]) if node in self._place else 0)
                for target, weight in self._edges.get(node, {}).items():
                    row[target] += times * weight
        self[source] = row if self._weighted else dict.fromkeys(row, 1.0)
        return self[source]

    def _first_steps(self, source: int) -> np.ndarray:
        steps = np.zeros(len(self._place))
        for target, weight in self._edges.get(source, {}).items():
            if target in self._place:
                steps[self._place[target]] = weight
        return steps
