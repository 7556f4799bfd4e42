"""A grammar with a mark in place of each noun, so that a search can choose whole nouns."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from stimgen.errors import GrammarError
from stimgen.grammar.rules import Grammar, Rule, Symbol, Terminal, slot_of
from stimgen.grammar.template import Template

MARK = b"\x01"  # One more byte follows it, which numbers the `Gap`.

_PLURAL = {"NOUN": None, "SINGULAR_NOUN": False, "PLURAL_NOUN": True}


class Gap(NamedTuple):
    slot: str  # The innermost one around the noun; empty if there is none.
    plural: bool | None  # None if either number will do.


def mark_nouns(
    template: Template, grammar: Grammar, marked: Callable[[str], bool]
) -> tuple[Grammar, dict[int, Gap]]:
    """Each rule is copied for each slot that it occurs in. Nouns of slots that aren't `marked` stay open."""
    by_name = defaultdict(list)
    for rule in grammar.rules:
        by_name[rule.left].append(rule)
    codes: dict[Gap, int] = {}
    copies: dict[tuple[str, str], str] = {}
    agenda: list[tuple[str, str]] = []

    def copy(symbol: Symbol, slot: str) -> Symbol:
        if isinstance(symbol, Terminal):
            return symbol
        slot = slot_of(symbol) if slot_of(symbol) in template.slots else slot
        if symbol in template.built_ins and symbol in _PLURAL and marked(slot):
            code = codes.setdefault(Gap(slot, _PLURAL[symbol]), ord("0") + len(codes))
            if code > 127:
                raise GrammarError("it has too many noun slots to search")
            [terminal] = by_name[symbol][0].right
            assert isinstance(terminal, Terminal)
            return Terminal(f"\\x{MARK.hex()}\\x{code:02x}", spaced=terminal.spaced)
        if (symbol, slot) not in copies:
            copies[symbol, slot] = f"{symbol}__{slot}"
            agenda.append((symbol, slot))
        return copies[symbol, slot]

    start = copy(grammar.start, "")
    rules = []
    while agenda:
        name, slot = agenda.pop()
        for rule in by_name[name]:
            right = tuple(copy(symbol, slot) for symbol in rule.right)
            rules.append(Rule(copies[name, slot], right, rule.weight))
    gaps = {code: gap for gap, code in codes.items()}
    return replace(grammar, start=str(start), rules=tuple(rules)), gaps


def noun_slots(template: Template) -> set[str]:
    """The slots that have a noun, and no open words beside it as a clause has."""
    grammar, gaps = mark_nouns(template, template.grammar, lambda _: True)
    names = {rule.left for rule in grammar.rules}
    return {gap.slot for gap in gaps.values() if gap.slot and f"WORD__{gap.slot}" not in names}
