"""Rules in the shape that the chart wants: one or two symbols on the right, none empty, none useless.

The weights of the result sum to one for each nonterminal and over all sentences, as prefix
probabilities require. A grammar without weights has weight 1 everywhere.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np

from stimgen.errors import GrammarError
from stimgen.grammar.rules import Grammar, Symbol, Terminal

MAX_WEIGHTED_NONTERMINALS = 3_000
_START = 0


class NumberedRule(NamedTuple):
    """A rule whose symbols are numbers."""

    left: int
    right: tuple[int, ...]
    weight: float


@dataclass(frozen=True)
class NormalForm:
    start: int
    rules: list[NumberedRule]
    terminals: dict[int, Terminal]
    names: dict[int, str]
    weighted: bool
    empty_weight: float  # Of the empty sentence.
    nonempty_weight: float  # Of all others together.


def normal_form(grammar: Grammar) -> NormalForm:
    numbers: dict[Symbol | tuple[Symbol, ...], int] = {grammar.start: _START}
    rules = _binarize(grammar, numbers)
    terminals = {number: symbol for symbol, number in numbers.items() if isinstance(symbol, Terminal)}
    names = {number: symbol for symbol, number in numbers.items() if isinstance(symbol, str)}
    if grammar.weighted and len(numbers) - len(terminals) > MAX_WEIGHTED_NONTERMINALS:
        raise GrammarError(
            f"too large: a weighted grammar may have {MAX_WEIGHTED_NONTERMINALS:,} nonterminals, "
            "counting one more for each symbol of a rule after its second"
        )

    automata = {number: terminal.automaton(first=True) for number, terminal in terminals.items()}
    can_be_empty = [number for number, automaton in automata.items() if automaton.accepts(0)]
    can_have_text = [number for number, automaton in automata.items() if automaton.edges(0)]
    null = _totals(rules, can_be_empty, grammar.weighted)
    rules = _without_empty(rules, null)
    total = _totals(rules, can_have_text, grammar.weighted)
    rules = [
        NumberedRule(left, right, weight * prod(total[symbol] for symbol in right) / total[left])
        for left, right, weight in rules
        if all(symbol in total for symbol in right)
    ]
    empty = null.get(_START, 0.0)
    nonempty = total.get(_START, 0.0)
    if not empty and not nonempty:
        raise GrammarError("it has no sentence: every way through its rules goes on for ever")
    scale = empty + nonempty if grammar.weighted else 1.0
    return NormalForm(
        start=_START,
        rules=rules,
        terminals=terminals,
        names=names,
        weighted=grammar.weighted,
        empty_weight=empty / scale,
        nonempty_weight=nonempty / scale,
    )


def _binarize(grammar: Grammar, numbers: dict[Symbol | tuple[Symbol, ...], int]) -> list[NumberedRule]:
    """Numbers each new symbol in `numbers`, and each pair of symbols that gets a rule of its own."""

    def number(symbol: Symbol | tuple[Symbol, ...]) -> int:
        return numbers.setdefault(symbol, len(numbers))

    rules: list[NumberedRule] = []
    for name, right, weight in grammar.rules:
        if weight == 0:
            continue
        symbols = [number(symbol) for symbol in right]
        while len(symbols) > 2:
            tail = (str(symbols[-2]), str(symbols[-1]))
            if tail not in numbers:
                rules.append(NumberedRule(number(tail), (symbols[-2], symbols[-1]), 1.0))
            symbols[-2:] = [numbers[tail]]
        rules.append(NumberedRule(number(name), tuple(symbols), weight))
    return rules


def _without_empty(rules: list[NumberedRule], null: dict[int, float]) -> list[NumberedRule]:
    """`null` has the weight with which each symbol derives the empty string."""
    shortened = [
        NumberedRule(left, (kept,), weight * null[dropped])
        for left, right, weight in rules
        if len(right) == 2
        for kept, dropped in (right, right[::-1])
        if dropped in null
    ]
    return [rule for rule in rules if rule.right] + shortened


def _totals(rules: list[NumberedRule], leaves: Iterable[int], weighted: bool) -> dict[int, float]:
    """For each symbol that derives a string of `leaves`, the summed weight of those derivations."""
    total = dict.fromkeys(leaves, 1.0)
    found = _productive(rules, set(total))
    if not weighted:
        return total | dict.fromkeys(found, 1.0)

    known = {*found, *total}
    return total | _solve([rule for rule in rules if known.issuperset(rule.right)], found)


def _solve(rules: list[NumberedRule], unknowns: list[int]) -> dict[int, float]:
    """The least solution of: a symbol's total is the sum of its rules' weights times their parts' totals."""
    # The place after the unknowns holds the constant 1, which stands for leaves and for absent symbols.
    one = len(unknowns)
    place = {symbol: index for index, symbol in enumerate(unknowns)}
    rights = [[place.get(symbol, one) for symbol in rule.right] + [one, one] for rule in rules]
    left = np.array([place[rule.left] for rule in rules], dtype=int)
    first = np.array([right[0] for right in rights], dtype=int)
    second = np.array([right[1] for right in rights], dtype=int)
    weights = np.array([rule.weight for rule in rules])
    values = np.append(np.zeros(len(unknowns)), 1.0)
    for iteration in range(300):
        step = np.bincount(left, weights * values[first] * values[second], len(unknowns)) - values[:-1]
        if np.all(np.abs(step) <= 1e-14 * values[:-1]):
            break
        if iteration >= 200:  # Plain iteration crawls on a nearly critical grammar; Newton's method doesn't.
            slopes = np.zeros((len(values), len(values)))
            np.add.at(slopes, (left, first), weights * values[second])
            np.add.at(slopes, (left, second), weights * values[first])
            step = np.linalg.solve(np.eye(len(unknowns)) - slopes[:-1, :-1], step)
        values[:-1] += step
    return {symbol: float(value) for symbol, value in zip(unknowns, values, strict=False) if value > 0}


def _productive(rules: list[NumberedRule], leaves: set[int]) -> list[int]:
    """The nonterminals that derive some string of `leaves`."""
    needs = [set(right) - leaves for _, right, _ in rules]
    needed_by = defaultdict(list)
    for index, symbols in enumerate(needs):
        for symbol in symbols:
            needed_by[symbol].append(index)
    found: dict[int, None] = {}
    agenda = [rule.left for rule, symbols in zip(rules, needs, strict=True) if not symbols]
    while agenda:
        symbol = agenda.pop()
        if symbol not in found:
            found[symbol] = None
            for index in needed_by[symbol]:
                needs[index].discard(symbol)
                if not needs[index]:
                    agenda.append(rules[index].left)
    return list(found)
