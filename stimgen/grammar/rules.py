"""What both notations are read into: weighted rules over regular terminals."""

import re
from dataclasses import dataclass
from typing import NamedTuple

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


# Number is told from spelling alone, because an open slot has no list of nouns.
_PLURAL = (
    "[a-z]*(?:[a-hj-rtv-z]s|children|people|(?:[b-df-hj-np-tv-z]|wo|fire|police|gentle)men)"
    "|men|police|cattle|feet|teeth|geese|mice|lice|oxen|taxis|skis|menus|criteria|phenomena"
)
_SINGULAR_IN_S = "news|gas|lens|canvas|atlas|bias|alias|chaos|cosmos|pancreas|rhinoceros|series|physics"
_LETTER = "[A-Za-zÀ-ÖØ-öø-ž]"

# Each built-in symbol is a choice between terminals that share no string.
BUILT_INS = {
    "NOUN": (Terminal("[a-z]+"),),
    "SINGULAR_NOUN": (Terminal("[a-z]+", unless=_PLURAL), Terminal(_SINGULAR_IN_S)),
    "PLURAL_NOUN": (Terminal(_PLURAL, unless=_SINGULAR_IN_S),),
    "WORD": (Terminal(f"{_LETTER}+(?:['-]{_LETTER}+)*"),),
}
