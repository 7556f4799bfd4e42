"""NLTK's CFG and PCFG notation, read by NLTK. Its terminals are words, joined by one space."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from nltk.grammar import PCFG, read_grammar, standard_nonterm_parser

from stimgen.errors import GrammarError
from stimgen.grammar.rules import Grammar, Rule, Symbol, Terminal
from stimgen.grammar.source import Source

_PIECE = re.compile(r"""\s*("[^"]*"|'[^']*'|\[[\d.]+\]|\||[\w/][\w/^<>-]*)""")
_QUOTED_OR_COMMENT = re.compile(r""""[^"\n]*"|'[^'\n]*'|#.*""")
_FEATURE = re.compile(r"\[[^]\n]*=|\[\s*[+-][A-Za-z]|/\?\w")  # As in NP[NUM=sg], V[+AUX] and S/?x.
_NO_FEATURES = (
    "this is a feature grammar, which stimgen can't use. Write it as a .cfg file, "
    "with a symbol for each value of a feature, such as NP_SG and NP_PL."
)


def read_nltk(source: Source, *, weighted: bool, attached: Collection[str]) -> Grammar:
    """Words in `attached`, such as a full stop, follow the word before them with no space."""
    _refuse_features(source)
    try:
        start, productions = read_grammar(source.text, standard_nonterm_parser, probabilistic=weighted)
    except ValueError as error:
        raise _locate(error, source, weighted) from None

    def symbol(item: Any) -> Symbol:
        return Terminal(re.escape(item), spaced=item not in attached) if isinstance(item, str) else str(item)

    rules = [
        Rule(
            str(production.lhs()),
            tuple(symbol(item) for item in production.rhs() if item != ""),
            production.prob() if weighted else 1.0,
        )
        for production in productions
    ]
    if str(start) not in {rule.left for rule in rules}:
        raise source.undefined(str(start), {rule.left for rule in rules})
    return Grammar(str(start), tuple(_normalized(rules, source) if weighted else rules), weighted)


def _refuse_features(source: Source) -> None:
    symbols_only = _QUOTED_OR_COMMENT.sub(lambda text: " " * len(text[0]), source.text)
    if feature := _FEATURE.search(symbols_only):
        raise source.error(_NO_FEATURES, feature.start())
    if source.file.lower().endswith(".fcfg"):
        raise source.error(_NO_FEATURES)


def _normalized(rules: list[Rule], source: Source) -> list[Rule]:
    """Weights that NLTK would accept, such as three times 0.333, made to sum to exactly one."""
    totals: dict[str, float] = defaultdict(float)
    for rule in rules:
        totals[rule.left] += rule.weight
    for name, total in totals.items():
        if abs(total - 1) >= PCFG.EPSILON:
            definition = re.search(rf"(?m)^[ \t]*({re.escape(name)})\s*->", source.text)
            problem = f"the weights of {name} sum to {total:g}, not to 1. Each alternative needs a weight."
            raise source.error(problem, definition.start(1) if definition else None)
    return [rule._replace(weight=rule.weight / totals[rule.left]) for rule in rules]


def _locate(error: ValueError, source: Source, weighted: bool) -> GrammarError:
    """NLTK gives the line alone; the column is where that line stops looking like a rule."""
    failure = re.match(r"Unable to parse line (\d+)", str(error))
    if not failure:
        return source.error("there is no rule in it", 0)
    line_number = int(failure[1])
    line = source.text.split("\n")[line_number - 1]
    problem = str(error).split("\n")[-1]
    left_side = re.match(r"\s*(?:[\w/][\w/^<>-]*\s*(?:->)?)?", line)
    offset = left_side.end() if left_side else 0
    while "arrow" not in problem and (piece := _PIECE.match(line, offset)):
        is_weight = piece[1].startswith("[")
        if is_weight and not weighted:
            problem = "weights need a file whose name ends in .pcfg"
            break
        if is_weight and piece[1].strip("[]") in problem:
            break
        offset = piece.end()
    column = len(line) - len(line[offset:].lstrip()) + 1
    return source.error_at(problem, line_number, column)
