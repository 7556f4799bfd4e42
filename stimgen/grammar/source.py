"""The text of a grammar file, for errors that point into it."""

import re
from dataclasses import dataclass

from stimgen.errors import GrammarError, did_you_mean
from stimgen.grammar.rules import BUILT_INS


@dataclass(frozen=True)
class Source:
    file: str
    text: str

    def error(self, problem: str, offset: int | None = None) -> GrammarError:
        if offset is not None and re.match("[‘’“”]", self.text[offset : offset + 1]):
            problem = "this quote is curly, as a word processor makes it. Type a straight one."
        return GrammarError(problem, self.file, self.text, offset)

    def error_at(self, problem: str, line: int, column: int) -> GrammarError:
        offset = sum(len(text) + 1 for text in self.text.split("\n")[: line - 1]) + column - 1
        return self.error(problem, min(offset, len(self.text.rstrip("\n"))))

    def find(self, fragment: str) -> int | None:
        """Where `fragment` first stands outside a comment line."""
        uncommented = re.sub(r"(?m)^[ \t]*(#|//).*", lambda comment: " " * len(comment[0]), self.text)
        return uncommented.index(fragment) if fragment in uncommented else None

    def uses_of(self, symbol: str) -> list[int]:
        """Where `symbol` stands outside comments and quotes."""
        tokens = re.finditer(r"""(?:#|//).*|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|->|\w[\w^<>-]*""", self.text)
        return [token.start() for token in tokens if token[0] == symbol]

    def undefined(self, symbol: str, defined: set[str]) -> GrammarError:
        problem = f"'{symbol}' is used but not defined." + did_you_mean(symbol, [*defined, *BUILT_INS])
        return self.error(problem, next(iter(self.uses_of(symbol)), None))
