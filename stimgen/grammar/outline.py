"""A grammar's shortest sentence in outline, to show a model the shape that it must fill."""

import re
from collections.abc import Collection

from stimgen.grammar.rules import Grammar, Symbol, Terminal, slot_of


def outline(grammar: Grammar, slots: Collection[str]) -> str:
    """Such as "The (subject) (verb) the (object)."."""
    shortest: dict[Symbol, tuple[str, ...]] = {
        symbol: (_shown(symbol),)
        for rule in grammar.rules
        for symbol in rule.right
        if isinstance(symbol, Terminal)
    }
    changed = True
    while changed:
        changed = False
        for left, right, weight in grammar.rules:
            if weight and all(symbol in shortest for symbol in right):
                parts = tuple(part for symbol in right for part in shortest[symbol])
                if parts and slot_of(left) in slots:
                    space = " " if parts[0].startswith(" ") else ""
                    parts = (f"{space}({slot_of(left)})",)
                if left not in shortest or len(parts) < len(shortest[left]):
                    shortest[left] = parts
                    changed = True
    text = "".join(shortest[grammar.start]).replace("{particle}", "(particle)")
    return re.sub(r"\{\w+\}", "(verb)", text).strip()


def _shown(terminal: Terminal) -> str:
    text = "(word)" if terminal.literal is None else terminal.literal
    return f" {text}" if terminal.spaced else text
