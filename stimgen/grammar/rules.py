"""What both notations are read into: weighted rules over regular terminals."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from stimgen.english.nouns import PLURAL, SINGULAR_IN_S
from stimgen.grammar.automaton import Automaton, automaton_for


@dataclass(frozen=True)
class Terminal:
    pattern: str
    unless: str | None = None
    spaced: bool = False  # One space comes before it, except at the start of the sentence.

    @property
    def literal(self) -> str | None:
        """Its text, if it is a plain string."""
        text = re.sub(r"(?s)\\(.)", r"\1", self.pattern)
        return text if re.escape(text) == self.pattern else None

    def automaton(self, *, first: bool) -> Automaton:
        if first or not self.spaced:
            return automaton_for(self.pattern, self.unless)
        return automaton_for(f" (?:{self.pattern})", self.unless and f" (?:{self.unless})")


Symbol = str | Terminal


class Rule(NamedTuple):
    left: str
    right: tuple[Symbol, ...]
    weight: float = 1.0


@dataclass(frozen=True)
class Grammar:
    start: str
    rules: tuple[Rule, ...]
    weighted: bool = False


def slot_of(rule_name: str) -> str:
    """The slot that a rule would fill. `subject__plural` fills `subject`, which allows for agreement."""
    return rule_name.split("__")[0].lower()


_LETTER = "[A-Za-zÀ-ÖØ-öø-ž]"

# Each built-in symbol is a choice between terminals that share no string.
BUILT_INS = {
    "NOUN": (Terminal("[a-z]+"),),
    "SINGULAR_NOUN": (Terminal("[a-z]+", unless=PLURAL), Terminal(SINGULAR_IN_S)),
    "PLURAL_NOUN": (Terminal(PLURAL, unless=SINGULAR_IN_S),),
    "WORD": (Terminal(f"{_LETTER}+(?:['-]{_LETTER}+)*"),),
}
