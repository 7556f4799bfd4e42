"""Rules in the shape that the chart wants: one or two symbols on the right, none empty, none useless.

The weights of the result sum to one for each nonterminal and over all sentences, as prefix
probabilities require. A grammar without weights has weight 1 everywhere.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import prod

import numpy as np

from stimgen.errors import GrammarError
from stimgen.grammar.rules import Grammar, Symbol, Terminal

MAX_WEIGHTED_NONTERMINALS = 3_000

# Left side, right side and weight, with symbols as numbers.
NumberedRule = tuple[int, tuple[int, ...], float]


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
    numbers: dict[Symbol | tuple[Symbol, ...], int] = {grammar.start: 0}
    rules = _binarize(grammar, numbers)
    terminals = {number: symbol for symbol, number in numbers.items() if isinstance(symbol, Terminal)}
    names = {number: symbol for symbol, number in numbers.items() if isinstance(symbol, str)}
    if grammar.weighted and len(numbers) - len(terminals) > MAX_WEIGHTED_NONTERMINALS:
        raise GrammarError(
            f"too large: a weighted grammar may have {MAX_WEIGHTED_NONTERMINALS:,} nonterminals, "
            "counting one more for each symbol of a rule after its second"
        )

    automata = {number: terminal.automaton(first=True) for number, terminal in terminals.items()}
    null = _totals(rules, [n for n, automaton in automata.items() if automaton.accepts(0)], grammar.weighted)
    rules = _without_empty(rules, null)
    total = _totals(rules, [n for n, automaton in automata.items() if automaton.edges(0)], grammar.weighted)
    rules = [
        (left, right, weight * prod(total[symbol] for symbol in right) / total[left])
        for left, right, weight in rules
        if all(symbol in total for symbol in right)
    ]
    empty, nonempty = null.get(0, 0.0), total.get(0, 0.0)
    if not empty and not nonempty:
        raise GrammarError("it has no sentence: every way through its rules goes on for ever")
    scale = empty + nonempty if grammar.weighted else 1.0
    return NormalForm(0, rules, terminals, names, grammar.weighted, empty / scale, nonempty / scale)


def _binarize(grammar: Grammar, numbers: dict[Symbol | tuple[Symbol, ...], int]) -> list[NumberedRule]:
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
                rules.append((number(tail), (symbols[-2], symbols[-1]), 1.0))
            symbols[-2:] = [numbers[tail]]
        rules.append((number(name), tuple(symbols), weight))
    return rules


def _without_empty(rules: list[NumberedRule], null: dict[int, float]) -> list[NumberedRule]:
    shortened = [
        (left, (kept,), weight * null[dropped])
        for left, right, weight in rules
        if len(right) == 2
        for kept, dropped in (right, right[::-1])
        if dropped in null
    ]
    return [rule for rule in rules if rule[1]] + shortened


def _totals(rules: list[NumberedRule], leaves: Iterable[int], weighted: bool) -> dict[int, float]:
    """For each symbol that derives a string of `leaves`, the summed weight of those derivations."""
    total = dict.fromkeys(leaves, 1.0)
    found = _productive(rules, set(total))
    if not weighted:
        return total | dict.fromkeys(found, 1.0)

    # Unknown i is found[i]; the last place holds the constant 1, for leaves and for padding.
    place = defaultdict(lambda: len(found), {symbol: at for at, symbol in enumerate(found)})
    known = {*found, *total}
    live = [(left, (*right, -1, -1), weight) for left, right, weight in rules if known.issuperset(right)]
    left = np.array([place[rule[0]] for rule in live], dtype=int)
    first, second = (np.array([place[rule[1][at]] for rule in live], dtype=int) for at in (0, 1))
    weights = np.array([rule[2] for rule in live])
    values = np.append(np.zeros(len(found)), 1.0)
    for iteration in range(300):
        step = np.bincount(left, weights * values[first] * values[second], len(found)) - values[:-1]
        if np.all(np.abs(step) <= 1e-14 * values[:-1]):
            break
        if iteration >= 200:  # Plain iteration crawls on a nearly critical grammar; Newton's method doesn't.
            slopes = np.zeros((len(values), len(values)))
            np.add.at(slopes, (left, first), weights * values[second])
            np.add.at(slopes, (left, second), weights * values[first])
            step = np.linalg.solve(np.eye(len(found)) - slopes[:-1, :-1], step)
        values[:-1] += step
    return total | {symbol: float(value) for symbol, value in zip(found, values, strict=False) if value > 0}


def _productive(rules: list[NumberedRule], leaves: set[int]) -> list[int]:
    needs = [set(right) - leaves for _, right, _ in rules]
    needed_by = defaultdict(list)
    for index, symbols in enumerate(needs):
        for symbol in symbols:
            needed_by[symbol].append(index)
    found: dict[int, None] = {}
    agenda = [rule[0] for rule, symbols in zip(rules, needs, strict=True) if not symbols]
    while agenda:
        symbol = agenda.pop()
        if symbol not in found:
            found[symbol] = None
            for index in needed_by[symbol]:
                needs[index].discard(symbol)
                if not needs[index]:
                    agenda.append(rules[index][0])
    return list(found)
