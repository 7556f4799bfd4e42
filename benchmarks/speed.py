"""Time and peak memory of `stimgen sample` against the stock loop, as whole processes. Unix only.

Usage: python benchmarks/speed.py [--senses 6] [--run METHOD:MODEL ...] [--against CHECKOUT]

METHOD is search, paper, or ridge for the search with the ridge judge.
With --against, the baseline is the default search of another checkout, such as an earlier release's.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import stimgen
from stimgen.defaults import DEFAULT_MODEL
from stimgen.lexicon.verbset import read_verbset


def measure(*arguments: object, folder: Path | None = None) -> tuple[float, float]:
    """Seconds, and peak gigabytes of resident memory."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=sys.stderr, cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {arguments}")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--senses", type=int, default=6, help="how many, evenly spaced through cao-96")
    parser.add_argument("--baseline-model", default=DEFAULT_MODEL)
    parser.add_argument("--run", action="append", metavar="METHOD:MODEL")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    options = parser.parse_args()
    runs = [run.split(":", 1) for run in options.run or [f"paper:{DEFAULT_MODEL}"]]
    for _, model in runs:
        stimgen.model(model)  # Fetched before any clock starts.

    senses = read_verbset("cao-96")
    senses = [senses[(2 * at + 1) * len(senses) // (2 * options.senses)] for at in range(options.senses)]
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "senses.csv")
        rows = [(sense.verb, sense.id, sense.gloss, sense.forms()["past"]) for sense in senses]
        pd.DataFrame(rows, columns=["verb", "sense", "gloss", "past"]).to_csv(table, index=False)
        results = {}
        for method, model in runs:
            choice = ["--judge", "ridge"] if method == "ridge" else ["--method", method]
            command = ["-m", "stimgen", "sample", "--verbset", table, "--model", model, *choice]
            results[f"{method}, {model}"] = measure(*command)
        if options.against:
            label = options.against.name
            command = ["-m", "stimgen", "sample", "--verbset", table, "--model", options.baseline_model]
            baseline = measure(*command, folder=options.against)
        else:
            label, script = "stock loop", Path(__file__).with_name("stock_loop.py")
            baseline = measure(script, stimgen.model(options.baseline_model), table)
    print("Senses:", *(sense.id for sense in senses))
    for name, (seconds, memory) in {f"{label}, {options.baseline_model}": baseline, **results}.items():
        print(
            f"{name:28}{seconds / len(senses):7.1f} s a sense{baseline[0] / seconds:7.1f} x{memory:7.2f} GB"
        )


if __name__ == "__main__":
    main()
