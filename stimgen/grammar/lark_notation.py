"""Lark grammars, read by Lark."""

import re
from pathlib import Path
from typing import Any

from lark.exceptions import LarkError, UnexpectedInput
from lark.load_grammar import GrammarBuilder

from stimgen.errors import GrammarError
from stimgen.grammar.lark_size import check_rules, check_terminals
from stimgen.grammar.rules import BUILT_INS, Grammar, Rule, Symbol, Terminal
from stimgen.grammar.source import Source

MAX_STATES = 600_000

_IGNORED = "%ignore"
# "%import common.WORD" or "%import common (WORD, INT)".
_IMPORT = re.compile(r"(?m)^[ \t]*%import\s+(?P<library>[\w.]+)(?P<names>\.\w+|\s*\([^)]*\))")
_LARKS_LIBRARIES = ("common", "lark", "python", "unicode")


def read_lark(source: Source) -> Grammar:
    try:
        terminals, rules, ignored = _compile(source)
    except GrammarError:
        raise
    except (LarkError, OSError, AssertionError, SyntaxError, ValueError) as error:
        raise _locate(error, source) from None

    defined = {terminal.name: terminal for terminal in terminals}
    symbols: dict[str, Symbol] = {}
    states = 0
    for name, terminal in defined.items():
        symbols[name] = symbol = Terminal(terminal.pattern.to_regexp())
        try:
            states += len(symbol.automaton(first=True))
        except GrammarError as error:
            _refuse_import_within(symbol.pattern, source)
            raise source.error(error.problem, source.find(terminal.pattern.raw or name)) from None
        if states > MAX_STATES:
            raise source.error(f"too large: its terminals may have {MAX_STATES:,} states in all")

    # Ignored text may stand before any terminal, and at the end.
    gap: tuple[Symbol, ...] = (_IGNORED,) if ignored else ()
    result = [Rule("%start", ("start", *gap))]
    if ignored:
        result += [Rule(_IGNORED, ()), *(Rule(_IGNORED, (_IGNORED, symbols[name])) for name in ignored)]
    for rule in rules:
        right: list[Symbol] = []
        for item in rule.expansion:
            if item.is_term:
                right += [*gap, symbols.get(item.name, str(item.name))]  # A built-in is only declared here.
            else:
                right.append(str(item.name))
        result.append(Rule(str(rule.origin.name), tuple(right)))
    return Grammar("%start", tuple(result))


def _refuse_import_within(pattern: str, source: Source) -> None:
    """If an imported terminal is what makes `pattern` unusable, say so: the user never wrote that one."""
    for statement in _IMPORT.finditer(source.text):
        library = statement["library"]
        for name in re.finditer(r"\b_?[A-Z]\w*", statement["names"]):
            alone = Source(source.file, f"start: {name[0]}\n%import {library}.{name[0]}\n")
            terminals, _, _ = _compile(alone)
            imported = terminals[0].pattern.to_regexp() if terminals else ""
            if imported not in pattern:
                continue
            try:
                Terminal(imported).automaton(first=True)
            except GrammarError as error:
                origin = "Lark's own terminal" if library in _LARKS_LIBRARIES else "a terminal"
                problem = (
                    f"{name[0]} is {origin} from '{library}', and stimgen can't use its definition "
                    f"({error.problem}). "
                    'Define your own in its place, such as QUOTED: /"[^"]*"/'
                )
                raise source.error(problem, statement.start("names") + name.start()) from None


def _compile(source: Source) -> Any:
    check_terminals(source)
    builder = GrammarBuilder(import_paths=[str(Path(source.file).parent)])
    builder.load_grammar(source.text, source.file)
    defined = {str(name) for name in builder._definitions}
    if "start" not in defined:
        raise source.error("there is no rule named 'start', where a Lark grammar begins", 0)
    built_ins = [name for name in BUILT_INS if name not in defined]
    if built_ins:
        builder.load_grammar(f"%declare {' '.join(built_ins)}")
    try:
        grammar = builder.build()
    except LarkError as error:
        if missing := re.search(r"'([^']+)' used but not defined", str(error)):
            raise source.undefined(missing[1], defined) from None
        raise
    check_rules(grammar, source)
    return grammar.compile(["start"], set())


def _locate(error: Exception, source: Source) -> GrammarError:
    message = str(error).strip().split("\n")[0]
    cause = error if isinstance(error, UnexpectedInput) else error.__context__
    if isinstance(cause, UnexpectedInput) and cause.line > 0:
        problem = re.sub(r",? at line \d+,? column \d+.*", "", message)
        problem = re.sub(r"token Token\('\w+', (.*)\)", r"\1", problem)
        return source.error_at(problem, cause.line, cause.column)
    if isinstance(error, OSError):
        return source.error(f"can't import {error.filename}", source.find("%import"))
    if missing := re.search(r"used but not defined: (\w+)", message):
        if missing[1] not in BUILT_INS:
            return source.undefined(missing[1], set())
        problem = f"{missing[1]} can stand in a rule, but not inside a terminal"
        return source.error(problem, source.uses_of(missing[1])[-1])
    named = re.search(r"'(\w+)'", message)
    uses = source.uses_of(named[1]) if named else []
    return source.error(message, uses[-1] if uses else None)
