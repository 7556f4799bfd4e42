"""Our token masks against llguidance's on the transitive grammar, and masking's share of a run.

Usage: python benchmarks/masks.py [MODEL]    (needs the `benchmarks` extra)
"""

import cProfile
import logging
import pstats
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import llguidance
import llguidance.llamacpp
import llguidance.numpy
import numpy as np
import pandas as pd

import stimgen
from stimgen.defaults import DEFAULT_MODEL
from stimgen.english.inflection import verb_forms
from stimgen.grammar.earley import Parser
from stimgen.grammar.mask import Masker
from stimgen.grammar.template import load_template
from stimgen.models.llama import LlamaModel
from stimgen.models.loading import load_model
from stimgen.models.store import find_model

REFERENCE = '%llguidance {"no_forcing": true}\nstart: "The " NOUN " hit the " NOUN "."\nNOUN: /[a-z]+/'
SENTENCES = [
    "The batter hit the ball.",
    "The meteorite hit the windshield.",
    "The hailstones hit the greenhouse.",
]
ROUNDS = 200


def microseconds_a_mask(walk: Callable[[], list[np.ndarray]]) -> float:
    start = time.perf_counter()
    count = len(walk())
    return (time.perf_counter() - start) / count * 1e6


def compare_masks(model: LlamaModel) -> None:
    """Both sides compute a mask and then take a token, along the same sentences."""
    paths = [model.tokenize(sentence) for sentence in SENTENCES]
    pieces = model.vocabulary.pieces
    masker = Masker(Parser(load_template("transitive").fill(verb_forms("hit"))), model.vocabulary)
    tokenizer = llguidance.llamacpp.lltokenizer_from_vocab(model._vocab)
    matcher = llguidance.LLMatcher(tokenizer, REFERENCE)
    bitmask = llguidance.numpy.allocate_token_bitmask(1, len(pieces))

    def ours() -> list[np.ndarray]:
        masks = []
        for path in paths:
            state = masker.parser.start
            for token in path:
                masks.append(masker.mask(state).tokens)
                state = masker.parser.advance(state, pieces[token])
            masks.append(masker.mask(state).tokens)
        return masks

    def theirs() -> list[np.ndarray]:
        masks = []
        for path in paths:
            matcher.reset()
            for token in (*path, None):
                llguidance.numpy.fill_next_token_bitmask(matcher, bitmask)
                masks.append(bitmask.copy())
                if token is not None:
                    matcher.consume_token(token)
        return masks

    for name, walk in (("stimgen", ours), ("llguidance", theirs)):
        cold = microseconds_a_mask(walk)
        warm = statistics.median(microseconds_a_mask(walk) for _ in range(ROUNDS))
        print(f"{name:12}first pass {cold:7.1f} µs a mask, warm {warm:7.1f} µs")

    places = [model.vocabulary.text(path[:at]) for path in paths for at in range(len(path) + 1)]
    differing = 0
    for place, tokens, bits in zip(places, ours(), theirs(), strict=True):
        reference = np.flatnonzero(np.unpackbits(bits.view(np.uint8), bitorder="little"))
        if len(difference := np.setxor1d(tokens, reference)):
            differing += 1
            sides = {token: "stimgen" if token in tokens else "llguidance" for token in difference.tolist()}
            print(f"After {place!r}, one side only: {sides}. End tokens: {model.vocabulary.end_tokens}")
    print(f"{len(places) - differing} of {len(places)} masks are identical.")


def share_of_a_run(name: str) -> None:
    """All time under `stimgen.grammar`, cold masks and slots included, with the model already loaded."""
    logging.disable()
    verbs = pd.DataFrame({"verb": ["kick", "chop", "earn", "steal"]})
    with cProfile.Profile() as profile:
        stimgen.sample(verbset=verbs, method="paper", model=name)
    report = pstats.Stats(profile)

    def in_grammar(function: tuple[str, int, str]) -> bool:
        return Path(function[0]).parts[-3:-1] == ("stimgen", "grammar") or function[0].endswith(
            "hypothesis.py"
        )

    seconds = sum(
        timing[3]
        for function, (*_, callers) in report.stats.items()
        if in_grammar(function) and function[2] not in ("load_template", "for_sense", "<module>")
        for caller, timing in callers.items()
        if Path(caller[0]).name in ("paper.py", "sampler.py")
    )
    total = report.total_tt
    print(f"Parsing and masking: {seconds:.2f} s of {total:.1f} s, {seconds / total:.1%}")


if __name__ == "__main__":
    model_name = sys.argv[1] if len(sys.argv) > 1 else DEFAULT_MODEL
    compare_masks(load_model(find_model(model_name)))
    share_of_a_run(model_name)
