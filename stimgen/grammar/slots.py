"""Which part of a sentence fills each named slot."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator

from stimgen.grammar.normal_form import NormalForm
from stimgen.grammar.rules import slot_of

# Start, end and name.
Span = tuple[int, int, str]


def slot_values(form: NormalForm, slots: Collection[str], sentence: str) -> dict[str, str]:
    """The text of each slot in the likeliest parse. A slot that occurs twice gives "first; second"."""
    data = sentence.encode()
    values: dict[str, list[str]] = {slot: [] for slot in slots}
    for start, end, slot in sorted(_best_spans(form, slots, data)):
        values[slot].append(data[start:end].decode().strip())
    return {slot: "; ".join(texts) for slot, texts in values.items()}


def _best_spans(form: NormalForm, slots: Collection[str], data: bytes) -> tuple[Span, ...]:
    """Best-first bottom-up parsing (Knuth 1977). The Earley chart can't say: it holds no positions."""
    uses = defaultdict(list)
    for rule in form.rules:
        for symbol in set(rule[1]):
            uses[symbol].append(rule)
    agenda: list[tuple[float, int, int, int, tuple[Span, ...]]] = [
        (-1.0, symbol, start, end, ()) for symbol, start, end in _terminal_matches(form, data)
    ]
    heapq.heapify(agenda)
    starting: dict[tuple[int, int], dict[int, tuple[float, tuple[Span, ...]]]] = defaultdict(dict)
    ending: dict[tuple[int, int], dict[int, tuple[float, tuple[Span, ...]]]] = defaultdict(dict)
    while agenda:
        cost, symbol, start, end, spans = heapq.heappop(agenda)
        if end in starting[symbol, start]:
            continue
        if (name := slot_of(form.names.get(symbol, ""))) in slots:
            # A recursive slot is one phrase, not one for each level.
            spans = (*(span for span in spans if span[2] != name), (start, end, name))
        if (symbol, start, end) == (form.start, 0, len(data)):
            return spans
        starting[symbol, start][end] = ending[symbol, end][start] = (-cost, spans)
        for left, right, weight in uses[symbol]:
            if len(right) == 1:
                heapq.heappush(agenda, (cost * weight, left, start, end, spans))
                continue
            if right[0] == symbol:
                for last, (inner, more) in starting[right[1], end].items():
                    heapq.heappush(agenda, (cost * weight * inner, left, start, last, spans + more))
            if right[1] == symbol:
                for first, (inner, more) in ending[right[0], start].items():
                    heapq.heappush(agenda, (cost * weight * inner, left, first, end, more + spans))
    return ()


def _terminal_matches(form: NormalForm, data: bytes) -> Iterator[tuple[int, int, int]]:
    for symbol, terminal in form.terminals.items():
        opening, later = terminal.automaton(first=True), terminal.automaton(first=False)
        for start in range(len(data)):
            automaton, state = later if start else opening, 0
            for at in range(start, len(data)):
                if data[at] not in automaton.edges(state):
                    break
                state = automaton.edges(state)[data[at]]
                if automaton.accepts(state):
                    yield symbol, start, at + 1
