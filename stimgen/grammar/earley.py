"""An incremental, probabilistic Earley parser over bytes.

The algorithm is Stolcke's (1995, "An efficient probabilistic context-free parsing algorithm that
computes prefix probabilities"), with three changes:

- Terminals are automata, and every way of cutting the text into terminals is kept. Each string
  that a terminal matches counts 1, so an open noun leaves the model's odds between nouns alone.
- Weights are rescaled at each byte, and columns hold no position. Prefixes with the same future
  therefore share one `State`, and whatever is computed for it is computed once.
- Without rule weights, sums become maxima of ones, which makes the weights a hard mask.
"""

import heapq
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from stimgen.errors import GrammarError
from stimgen.grammar.automaton import Automaton
from stimgen.grammar.closure import Closure
from stimgen.grammar.normal_form import normal_form
from stimgen.grammar.rules import Grammar

MAX_ITEMS = 3_000_000  # That one parser holds, which is about 1 GB.
MAX_COMPLETIONS = 20_000  # At one boundary. Natural grammars need dozens.
_TOO_AMBIGUOUS = (
    "The grammar has too many ways of reading a text to follow. Make it smaller or less ambiguous."
)


@dataclass(eq=False)
class Column:
    """The items at a boundary between terminals."""

    # Items X -> Y . Z, as Z: {(X, the column where X began): inner probability (gamma)}.
    waiting: dict[int, dict[tuple[int, "Column"], float]]
    predicted: dict[int, float]  # Forward probability (alpha) that each symbol begins here.
    end_weight: float
    depth: int  # Greater than that of any column it points to.


class Scan(NamedTuple):
    """A terminal that is being read."""

    origin: Column
    terminal: int
    automaton: Automaton
    position: int  # The automaton's state.
    weight: float


@dataclass(eq=False)
class State:
    """All that the parser needs to know of a prefix."""

    scans: tuple[Scan, ...]
    boundary: tuple[Column | None, float] | None = None  # Filled in on first use, as `edges` is.
    edges: dict[int, tuple["State", float]] | None = field(default=None, repr=False)


class Parser:
    def __init__(self, grammar: Grammar) -> None:
        self.form = form = normal_form(grammar)
        self._add: Callable[[float, float], float] = operator.add if form.weighted else max
        self._total: Callable[[Iterable[float]], float] = sum if form.weighted else _any_weight
        corners = [(left, right[0], weight) for left, right, weight in form.rules]
        units = [(right[0], left, weight) for left, right, weight in form.rules if len(right) == 1]
        self._left_corners = Closure(corners, weighted=form.weighted)  # R_L
        self._unit_parents = Closure(units, weighted=form.weighted)  # R_U, transposed
        # For each Y, the rules X -> Y Z, as (X, Z, weight).
        self._begun_by: dict[int, list[tuple[int, int, float]]] = defaultdict(list)
        for left, right, weight in form.rules:
            if len(right) == 2:
                self._begun_by[right[0]].append((left, right[1], weight))
        self._states: dict[frozenset[object], State] = {}
        self._columns: dict[frozenset[object], Column] = {}
        self._items = 0

        predicted = self._predict({form.start: form.nonempty_weight} if form.nonempty_weight else {})
        self._root = Column({}, predicted, form.empty_weight, depth=0)
        self.start = State((), boundary=(self._root, 1.0))
        # After a prompt, the sentence's first token has a space that is no part of the sentence.
        self.start_after_space = State((), boundary=(None, 0.0), edges={ord(" "): (self.start, 1.0)})

    def edges(self, state: State) -> dict[int, tuple[State, float]]:
        """For each byte that may come next: the next state, and the ratio of the prefix weights."""
        if state.edges is None:
            scans = [*state.scans, *self._fresh_scans(state)]
            moves = defaultdict(list)
            for index, scan in enumerate(scans):
                for byte, position in scan.automaton.edges(scan.position).items():
                    moves[byte].append((index, position))

            @cache
            def successor(moved: tuple[tuple[int, int], ...]) -> tuple[State, float]:
                return self._state([scans[index]._replace(position=position) for index, position in moved])

            state.edges = {byte: successor(tuple(moved)) for byte, moved in moves.items()}
        return state.edges

    def end_weight(self, state: State) -> float:
        """The weight of the prefix as a whole sentence, over its weight as a prefix."""
        column, scale = self._boundary(state)
        return column.end_weight * scale if column else 0.0

    def advance(self, state: State, data: bytes) -> State | None:
        """The state after `data`, or None if the grammar does not allow it."""
        for byte in data:
            if byte not in self.edges(state):
                return None
            state, _ = self.edges(state)[byte]
        return state

    def weigh(self, state: State, data: bytes) -> float:
        """The ratio of the prefix weights after and before `data`, which must be allowed."""
        weight = 1.0
        for byte in data:
            state, ratio = self.edges(state)[byte]
            weight *= ratio
        return weight

    def read(self, text: str) -> tuple[int, bool, float]:
        """How many characters of `text` can begin a sentence, whether it is one, and its weight as one."""
        state = self.start
        weight = 1.0
        data = text.encode(errors="surrogatepass")
        for count, byte in enumerate(data):
            if byte not in self.edges(state):
                return len(data[:count].decode(errors="ignore")), False, 0.0
            state, ratio = self.edges(state)[byte]
            weight *= ratio
        return len(text), self.end_weight(state) > 0, weight * self.end_weight(state)

    def forced(self, state: State, limit: int = 1000) -> bytes:
        """The bytes that must come next."""
        data = bytearray()
        while len(data) < limit and len(edges := self.edges(state)) == 1 and not self.end_weight(state):
            [(byte, (state, _))] = edges.items()
            data.append(byte)
        return bytes(data)

    def _state(self, scans: list[Scan]) -> tuple[State, float]:
        """The shared state for these scans, and the total by which their weights were rescaled."""
        merged: dict[tuple[Column, int, Automaton, int], float] = defaultdict(float)
        for origin, terminal, automaton, position, weight in scans:
            item = (origin, terminal, automaton, position)
            merged[item] = self._add(merged[item], weight)
        total = self._total(
            weight * origin.predicted[terminal] for (origin, terminal, _, _), weight in merged.items()
        )
        key = frozenset((item, _rounded(weight / total)) for item, weight in merged.items())
        if key not in self._states:
            self._hold(len(merged))
            self._states[key] = State(tuple(Scan(*item, weight / total) for item, weight in merged.items()))
        return self._states[key], total

    def _fresh_scans(self, state: State) -> list[Scan]:
        column, scale = self._boundary(state)
        if column is None:
            return []
        terminals = self.form.terminals
        is_first = column is self._root
        return [
            Scan(column, symbol, terminals[symbol].automaton(first=is_first), position=0, weight=scale)
            for symbol in column.predicted
            if symbol in terminals
        ]

    def _boundary(self, state: State) -> tuple[Column | None, float]:
        """The column that follows the terminals which can end here, and their share of the weight."""
        if state.boundary is None:
            ended = [scan for scan in state.scans if scan.automaton.accepts(scan.position)]
            share = self._total(scan.weight * scan.origin.predicted[scan.terminal] for scan in ended)
            state.boundary = (self._complete(ended, share) if share else None, share)
        return state.boundary

    def _complete(self, ended: list[Scan], share: float) -> Column:
        add = self._add
        finished: dict[Column, dict[int, float]] = {}
        # No rule is empty, so finishing a symbol only finishes ones that began earlier: go latest first.
        agenda: list[tuple[int, int, Column]] = []

        def finish(origin: Column, symbol: int, inner: float) -> None:
            if origin not in finished:
                finished[origin] = defaultdict(float)
                heapq.heappush(agenda, (-origin.depth, len(finished), origin))
            for parent, chain in self._unit_parents[symbol].items():
                if parent in origin.predicted:
                    finished[origin][parent] = add(finished[origin][parent], inner * chain)

        for scan in ended:
            finish(scan.origin, scan.terminal, scan.weight / share)
        waiting: dict[int, dict[tuple[int, Column], float]] = {}
        completions = 0
        while agenda:
            if completions > MAX_COMPLETIONS:
                raise GrammarError(_TOO_AMBIGUOUS)
            _, _, origin = heapq.heappop(agenda)
            for symbol, inner in finished[origin].items():
                for left, wanted, weight in self._begun_by.get(symbol, ()):
                    if left in origin.predicted:
                        items = waiting.setdefault(wanted, defaultdict(float))
                        items[left, origin] = add(items[left, origin], weight * inner)
                for (left, earlier), so_far in origin.waiting.get(symbol, {}).items():
                    finish(earlier, left, so_far * inner)
                    completions += 1
        end_weight = finished.get(self._root, {}).get(self.form.start, 0.0) * self.form.nonempty_weight
        return self._column(waiting, end_weight)

    def _column(self, waiting: dict[int, dict[tuple[int, Column], float]], end_weight: float) -> Column:
        items = [
            (wanted, item, _rounded(inner)) for wanted in waiting for item, inner in waiting[wanted].items()
        ]
        key = frozenset([*items, _rounded(end_weight)])
        if key not in self._columns:
            forward = {
                wanted: self._total(origin.predicted[left] * inner for (left, origin), inner in group.items())
                for wanted, group in waiting.items()
            }
            depth = 1 + max((origin.depth for _, (_, origin), _ in items), default=0)
            self._columns[key] = Column(waiting, self._predict(forward), end_weight, depth)
            self._hold(len(items) + len(self._columns[key].predicted))
        return self._columns[key]

    def _hold(self, items: int) -> None:
        self._items += items
        if self._items > MAX_ITEMS:
            raise GrammarError(_TOO_AMBIGUOUS)

    def _predict(self, forward: dict[int, float]) -> dict[int, float]:
        predicted: dict[int, float] = defaultdict(float)
        for wanted, weight in forward.items():
            for symbol, chain in self._left_corners[wanted].items():
                predicted[symbol] = self._add(predicted[symbol], weight * chain)
        return dict(predicted)


def _any_weight(weights: Iterable[float]) -> float:
    return max(weights, default=0.0)


def _rounded(weight: float) -> float:
    """Drop the digits in which equal weights differ when they are summed in another order."""
    return weight if weight == 1.0 else float(f"{weight:.11e}")
