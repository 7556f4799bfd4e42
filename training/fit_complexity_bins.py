"""Write stimgen/examples/bins.json: the GGUF engine's complexity bins, on wordfreq's ranks.

Usage: python training/fit_complexity_bins.py DATA    (from `stimgen examples prepare -o DATA`)
"""

import sys

from stimgen.examples.complexity import SHIPPED_BINS, ComplexityScale, shipped_words
from stimgen.examples.data.dataset import load_dataset
from stimgen.resources import write_json


def main(data: str) -> None:
    sentences = [example.sentence for example in load_dataset(data).train]
    write_json(SHIPPED_BINS, {"edges": ComplexityScale.fitted(sentences, shipped_words()).edges}, indent=None)


if __name__ == "__main__":
    main(sys.argv[1])
