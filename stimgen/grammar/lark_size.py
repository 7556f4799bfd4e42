"""How large Lark will make a grammar, known before it tries. A few lines can ask for any size."""

from math import prod
from typing import Any, NamedTuple

from lark import Tree
from lark.grammar import Terminal
from lark.load_grammar import _parse_grammar

from stimgen.grammar.source import Source

MAX_RULES = 50_000
MAX_LENGTH = 1_000_000
MAX_RULE_LENGTH = 5_000
_ENOUGH = 10**9  # Counting stops here.


class Size(NamedTuple):
    """Of a definition, once its brackets are multiplied out."""

    rules: int
    longest: int  # In symbols.


def check_terminals(source: Source) -> None:
    """A terminal holds a copy of each terminal that it names."""
    definitions = _parse_grammar(source.text, source.file).find_data("term")
    trees = {str(each.children[0]): each.children[-1] for each in definitions}
    known: dict[str, int] = {}

    def length(tree: Any) -> int:
        if isinstance(tree, Tree):
            return min(sum(map(length, tree.children)), _ENOUGH)
        if not isinstance(tree, Terminal):
            return len(str(tree))
        if tree.name not in known:
            known[tree.name] = 1  # Lark reports a terminal that names itself.
            known[tree.name] = length(trees.get(tree.name))
        return known[tree.name]

    if sum(map(length, trees.values())) > MAX_LENGTH:
        raise source.error(f"too large: written out, its terminals have over {MAX_LENGTH:,} characters")


def check_rules(grammar: Any, source: Source) -> None:
    sizes = [_size(tree) for _, _, tree, _ in grammar.rule_defs]
    if limit := _exceeded_limit(sizes):
        raise source.error(
            f"too large: its optional parts, repeats and brackets multiply out to over {limit}. "
            "Give some of them a rule of their own."
        )
    _check_templates(grammar, source)


def _exceeded_limit(sizes: list[Size]) -> str | None:
    if sum(each.rules for each in sizes) > MAX_RULES:
        return f"{MAX_RULES:,} rules"
    if any(each.longest > MAX_RULE_LENGTH for each in sizes):
        return f"{MAX_RULE_LENGTH:,} symbols in one rule"
    if sum(each.rules * each.longest for each in sizes) > MAX_LENGTH:
        return f"{MAX_LENGTH:,} symbols"
    return None


def _check_templates(grammar: Any, source: Source) -> None:
    """Lark never stops expanding `list{x}: x | list{pair{x}}`."""
    for name, parameters, tree, _ in grammar.rule_defs:
        for use in tree.find_data("template_usage") if parameters else ():
            if len(list(use.find_data("template_usage"))) > 1:
                problem = "inside a template, one template can't be the argument of another"
                raise source.error(problem, source.find(f"{name}{{"))


def _size(tree: Any) -> Size:
    if not isinstance(tree, Tree):
        return Size(1, 1)
    parts = [_size(child) for child in tree.children]
    if tree.data == "expr":
        _, operator, *bounds = tree.children
        return _repeated(parts[0], str(operator), bounds)
    rules = [min(part.rules, _ENOUGH) for part in parts]
    lengths = [part.longest for part in parts]
    if tree.data == "expansions":  # Alternatives.
        return Size(sum(rules), max(lengths, default=0))
    empty_choice = 1 if tree.data == "maybe" else 0
    return Size(prod(rules) + empty_choice, sum(lengths))


def _repeated(once: Size, operator: str, bounds: list[Any]) -> Size:
    """For x?, x*, x+, x ~ 3 and x ~ 2..5."""
    rules = min(once.rules, _ENOUGH)
    if operator == "+":
        return Size(rules, once.longest)
    if operator != "~":
        return Size(rules + 1, once.longest)
    counts = [int(str(bound)[:12]) for bound in bounds]  # Python refuses to read a very long number.
    least, most = counts[0], counts[-1]
    if most >= 50:  # Lark factors longer repeats into helper rules.
        return once
    return Size(sum(rules**times for times in range(least, most + 1)), once.longest * most)
