"""Prompt files: plain text with placeholders such as {verb} and {gloss}."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from stimgen.errors import StimgenError
from stimgen.resources import PathLike, read_text, resolve

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Prompt:
    path: Path
    text: str

    @property
    def stem(self) -> str:
        """The whole words before the first placeholder, which are the same for every sense."""
        return re.sub(r"\s*\S*\Z", "", _PLACEHOLDER.split(self.text)[0])

    def with_fixed(self, values: Mapping[str, str]) -> "Prompt":
        """Fill in what is the same for all senses, which lengthens the stem."""
        return Prompt(self.path, _PLACEHOLDER.sub(lambda name: values.get(name[1], name[0]), self.text))

    def fill(self, values: Mapping[str, str]) -> str:
        return _PLACEHOLDER.sub(lambda name: values.get(name[1], name[0]), self.text).rstrip()


def load_prompt(name_or_file: PathLike, placeholders: Collection[str]) -> Prompt:
    path = resolve("prompt", name_or_file)
    text = read_text(path).strip()
    if not text:
        raise StimgenError(f"The prompt {path} is empty.")
    for name in _PLACEHOLDER.findall(text):
        if name not in placeholders:
            known = ", ".join(f"{{{placeholder}}}" for placeholder in placeholders)
            raise StimgenError(f"{path}: {{{name}}} is none of the placeholders {known}.")
    return Prompt(path, text)
