"""What both generators give, and the one way to run them."""

import time
from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from stimgen.examples.entries import Request
from stimgen.progress import counter
from stimgen.resources import digest
from stimgen.tables.checkpoint import Checkpoint

# In nats a token, which is the unit of both generators' scores.
COST_PER_LENGTH = 0.12
COST_PER_BIN = 0.04


class Written(NamedTuple):
    sentence: str
    length: int
    complexity: int


class Decoding(NamedTuple):
    """BART's settings."""

    beams: int
    repeat_penalty: float
    steering: float


class Writer(Protocol):
    batch_size: int

    def write(self, requests: Sequence[Request], count: int) -> list[list[Written]]:
        """For each request, one to `count` examples, best first."""


def control_cost(request: Request, written: Written, ignored: Collection[str] = ()) -> float:
    costs = {
        "length": COST_PER_LENGTH * abs(written.length - request.length),
        "complexity": COST_PER_BIN * abs(written.complexity - request.complexity),
    }
    return sum(cost for part, cost in costs.items() if part not in ignored)


def write_all(
    writer: Writer, requests: Sequence[Request], count: int, checkpoint: Checkpoint, label: str
) -> tuple[list[list[Written]], float]:
    """The examples for each request, and the seconds that writing them took, in earlier runs too."""
    # Like requests together: BART then pads little, and the engine keeps its prompt.
    ordered = sorted(set(requests), key=lambda each: (each.length, each.complexity, each.entry))
    results, seconds = {}, 0.0
    with counter(label, "entry", len(ordered)) as bar:
        for start in range(0, len(ordered), writer.batch_size):
            batch = ordered[start : start + writer.batch_size]
            if (part := digest([label, batch])) not in checkpoint.parts:
                started = time.perf_counter()
                checkpoint.save(part, [writer.write(batch, count), time.perf_counter() - started])
            listed, taken = checkpoint.parts[part]
            results.update(
                {each: [Written(*row) for row in rows] for each, rows in zip(batch, listed, strict=True)}
            )
            seconds += taken
            bar.update(len(batch))
    return [results[each] for each in requests], seconds
