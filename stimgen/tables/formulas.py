"""Keeping text from becoming a formula when a spreadsheet opens a CSV file."""

import re

# Text that already looks guarded is guarded again, so that reading undoes writing exactly.
_RISKY = re.compile(r"'*(?![+-]?[\d.,]+\Z)[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-][\d.,]+([eE][+-]?\d+|%)")


def guard(text: str) -> str:
    return "'" + text if _RISKY.match(text) and not _NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _RISKY.match(text) else text
