"""Progress bars, on standard error."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def track(items: Sequence[Item], label: str, unit: str) -> Iterable[Item]:
    return tqdm(items, desc=label, unit=unit, leave=False, mininterval=_interval())


def counter(label: str, unit: str, total: float | None = None) -> tqdm:
    """For work that the caller counts."""
    return tqdm(desc=label, unit=unit, total=total, unit_scale=True, leave=False, mininterval=_interval())


def _interval() -> float:
    """A log file gets few updates, since each one stays in it."""
    return 0.2 if sys.stderr.isatty() else 15
