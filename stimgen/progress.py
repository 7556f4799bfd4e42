"""Progress bars, on standard error."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def track(items: Sequence[Item], label: str, unit: str) -> Iterable[Item]:
    # A log file gets few updates, since each one stays in it.
    return tqdm(items, desc=label, unit=unit, leave=False, mininterval=0.2 if sys.stderr.isatty() else 15)
