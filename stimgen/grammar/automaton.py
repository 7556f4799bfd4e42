"""Regular terminals as automata over UTF-8 bytes, since a token may hold part of a character.

Thompson's construction, made deterministic one state at a time, so that only visited states cost anything.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from re import _parser as regex_parser
from typing import Any, NamedTuple

from stimgen.errors import GrammarError

MAX_NODES = 300_000
MAX_SUBSET_NODES = 1_000_000  # Over all the deterministic states that are ever visited.

_CATEGORIES = {"DIGIT": "d", "NOT_DIGIT": "D", "SPACE": "s", "NOT_SPACE": "S", "WORD": "w", "NOT_WORD": "W"}
# The code points with one, two, three and four bytes, less the surrogates.
_UTF8_BANDS = ((0, 0x7F), (0x80, 0x7FF), (0x800, 0xD7FF), (0xE000, 0xFFFF), (0x10000, sys.maxunicode))

ByteRanges = tuple[tuple[int, int], ...]  # The lowest and highest value of each byte of a character.


class _Arc(NamedTuple):
    lowest_byte: int
    highest_byte: int
    target: int


class Automaton:
    """Accepts what matches `pattern` in full, unless it matches `unless`. It starts in state 0."""

    def __init__(self, pattern: str, unless: str | None = None) -> None:
        # Nodes are those of Thompson's automaton. A state is a set of nodes.
        self._skips: list[list[int]] = []  # Each node's epsilon moves.
        self._arcs: list[list[_Arc]] = []
        start = self._node()
        self._accept = self._pattern(pattern, start)
        self._reject = self._pattern(unless, start) if unless else None
        self._subsets: list[frozenset[int]] = []
        self._numbers: dict[frozenset[int], int] = {}
        self._edges: dict[int, dict[int, int]] = {}
        self._subset_nodes = 0
        self._state_of((start,))

    def __len__(self) -> int:
        return len(self._arcs)

    def accepts(self, state: int) -> bool:
        return self._accept in self._subsets[state] and self._reject not in self._subsets[state]

    def edges(self, state: int) -> dict[int, int]:
        """The state after each byte that may come next."""
        if state not in self._edges:
            targets = defaultdict(list)
            for node in self._subsets[state]:
                for low, high, target in self._arcs[node]:
                    for byte in range(low, high + 1):
                        targets[byte].append(target)
            state_of = cache(self._state_of)
            self._edges[state] = {byte: state_of(tuple(nodes)) for byte, nodes in targets.items()}
        return self._edges[state]

    def _state_of(self, nodes: tuple[int, ...]) -> int:
        """The state for these nodes and all that they may skip to."""
        reached = set(nodes)
        agenda = list(nodes)
        while agenda:
            new = set(self._skips[agenda.pop()]) - reached
            reached |= new
            agenda += new
        subset = frozenset(n for n in reached if self._arcs[n] or n in (self._accept, self._reject))
        if subset not in self._numbers:
            self._subset_nodes += len(subset)
            if self._subset_nodes > MAX_SUBSET_NODES:
                raise GrammarError("A terminal of the grammar can match a text in too many ways to follow.")
            self._numbers[subset] = len(self._subsets)
            self._subsets.append(subset)
        return self._numbers[subset]

    def _node(self, *after: int) -> int:
        """A new node, which each of these nodes may skip to."""
        node = len(self._arcs)
        if node > MAX_NODES:
            raise GrammarError(f"a terminal is too large: the limit is {MAX_NODES:,} states")
        self._skips.append([])
        self._arcs.append([])
        for source in after:
            self._skips[source].append(node)
        return node

    def _pattern(self, pattern: str, start: int) -> int:
        try:
            tree = regex_parser.parse(pattern)
        except (re.error, OverflowError) as error:
            raise GrammarError(f"bad regular expression: {error}") from None
        return self._sequence(tree, self._node(start), tree.state.flags)

    def _sequence(self, items: Any, node: int, flags: int) -> int:
        """Build `items` onward from `node`; return the node at which they end."""
        for operator, argument in items:
            match str(operator):
                case "LITERAL" | "NOT_LITERAL" | "IN" | "ANY" as kind:
                    node = self._character(kind, argument, node, flags)
                case "BRANCH":
                    _, arms = argument
                    node = self._node(*[self._sequence(arm, self._node(node), flags) for arm in arms])
                case "SUBPATTERN":
                    _, added, removed, inner = argument
                    node = self._sequence(inner, node, (flags | added) & ~removed)
                case "MAX_REPEAT" | "MIN_REPEAT":
                    node = self._repeat(argument, node, flags)
                case _:
                    raise GrammarError(
                        "a terminal can't use anchors, lookaround, back-references or atomic groups"
                    )
        return node

    def _repeat(self, repeat: Any, node: int, flags: int) -> int:
        least, most, inner = repeat
        if most == regex_parser.MAXREPEAT:
            for _ in range(least - 1):
                node = self._sequence(inner, self._node(node), flags)
            loop = self._node(node)
            end = self._sequence(inner, self._node(loop), flags)
            self._skips[end].append(loop)
            return self._node(end if least else loop)
        exits = []
        for count in range(most):
            if count >= least:
                exits.append(node)
            node = self._sequence(inner, self._node(node), flags)
        return self._node(*exits, node)

    def _character(self, kind: str, argument: Any, start: int, flags: int) -> int:
        end = self._node()
        suffixes: dict[ByteRanges, int] = {(): end}  # Characters that end in the same bytes share nodes.
        for first, last in _code_points(kind, argument, flags):
            for ranges in _utf8_ranges(first, last):
                for at in range(len(ranges) - 1, 0, -1):
                    if ranges[at:] not in suffixes:
                        suffixes[ranges[at:]] = node = self._node()
                        self._arcs[node].append(_Arc(*ranges[at], suffixes[ranges[at + 1 :]]))
                self._arcs[start].append(_Arc(*ranges[0], suffixes[ranges[1:]]))
        return end


@lru_cache(maxsize=50_000)
def automaton_for(pattern: str, unless: str | None = None) -> Automaton:
    """Shared between verbs, whose grammars differ in few terminals."""
    return Automaton(pattern, unless)


def _code_points(kind: str, argument: Any, flags: int) -> list[tuple[int, int]]:
    """The first and last code point of each run of characters that one item of a pattern matches."""
    flags &= re.IGNORECASE | re.DOTALL | re.ASCII
    if kind == "ANY":
        return _matching(".", flags)
    members = [(str(op), value) for op, value in argument] if kind == "IN" else [("LITERAL", argument)]
    ranges = [(value, value) for op, value in members if op == "LITERAL"]
    ranges += [value for op, value in members if op == "RANGE"]
    if kind != "NOT_LITERAL" and len(ranges) == len(members) and not flags & re.IGNORECASE:
        return ranges
    negation = "^" if kind == "NOT_LITERAL" or any(op == "NEGATE" for op, _ in members) else ""
    body = "".join(f"\\U{first:08x}-\\U{last:08x}" for first, last in ranges)
    categories = [str(value).removeprefix("CATEGORY_") for op, value in members if op == "CATEGORY"]
    body += "".join("\\" + _CATEGORIES[name] for name in categories)
    return _matching(f"[{negation}{body}]", flags)


@cache
def _matching(character_class: str, flags: int) -> list[tuple[int, int]]:
    """Ask `re` itself what a class holds, so that case folding and categories are Python's."""
    runs = re.finditer(character_class + "+", _all_characters(), flags)
    return [(run.start(), run.end() - 1) for run in runs]


@cache
def _all_characters() -> str:
    return "".join(map(chr, range(sys.maxunicode + 1)))


def _utf8_ranges(first: int, last: int) -> Iterator[ByteRanges]:
    for low, high in _UTF8_BANDS:
        if max(first, low) <= min(last, high):
            yield from _byte_ranges(chr(max(first, low)).encode(), chr(min(last, high)).encode())


def _byte_ranges(low: bytes, high: bytes) -> Iterator[ByteRanges]:
    """Cover the byte strings from `low` to `high`, of one length, with products of ranges."""
    if len(low) == 1:
        yield ((low[0], high[0]),)
    elif low[0] == high[0]:
        for rest in _byte_ranges(low[1:], high[1:]):
            yield ((low[0], low[0]), *rest)
    else:
        width = len(low) - 1
        yield from _byte_ranges(low, low[:1] + b"\xbf" * width)
        if high[0] - low[0] > 1:
            yield ((low[0] + 1, high[0] - 1), *[(0x80, 0xBF)] * width)
        yield from _byte_ranges(high[:1] + b"\x80" * width, high)
