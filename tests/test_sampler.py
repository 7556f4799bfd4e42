from collections import Counter

import numpy as np
import pytest

from stimgen import Sampling
from stimgen.stimuli.sampler import Sampler
from toys import ToyModel

PIECES = [" a", " b", " c", " d", " go", "."]
WEIGHTED = """
# @attach .
S -> W 'go' W '.' [1.0]
W -> 'a' [0.4] | 'b' [0.3] | 'c' [0.2] | 'd' [0.1]
"""
PLAIN = {"top_k": 0, "top_p": 1, "min_p": 0, "repeat_penalty": 1, "temperature": 1}


def one_at_a_time(sampler, seed, temperature):
    draw = sampler.new_draw(seed, temperature)
    while not isinstance(sampler.advance(draw), str):
        sampler.evaluate([draw.at])
    return draw.at


def word_distribution(model, previous, seen, settings):
    """Footnote 12 written out for the four words of WEIGHTED."""
    odds = {}
    for word, weight in zip("abcd", [0.4, 0.3, 0.2, 0.1], strict=True):
        logit = model.logits[previous, model.token(f" {word}")]
        if word in seen:
            logit = logit / settings.repeat_penalty if logit > 0 else logit * settings.repeat_penalty
        odds[word] = np.exp(logit) * weight
    ranked = sorted(odds, key=odds.get, reverse=True)[: settings.top_k or None]
    total = sum(odds[word] for word in ranked)
    ranked = [
        word for at, word in enumerate(ranked) if sum(map(odds.get, ranked[:at])) < settings.top_p * total
    ]
    tempered = {
        w: odds[w] ** (1 / settings.temperature)
        for w in ranked
        if odds[w] >= settings.min_p * odds[ranked[0]]
    }
    return {word: value / sum(tempered.values()) for word, value in tempered.items()}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"temperature": 0.5},
        {"top_k": 2},
        {"top_p": 0.8},
        {"min_p": 0.3},
        {"repeat_penalty": 3},
        vars(Sampling()),
    ],
)
def test_draws_match_the_exact_distribution(changes):
    model, settings, draws = ToyModel(PIECES), Sampling(**PLAIN | changes), 6000
    exact = {
        f"{first} go {second}.": p * q
        for first, p in word_distribution(model, 0, "", settings).items()
        for second, q in word_distribution(model, model.token(" go"), first, settings).items()
    }
    sampler = Sampler(model, model.masker(WEIGHTED, ".pcfg"), (0,), settings)
    counts = Counter(one_at_a_time(sampler, str(seed), settings.temperature) for seed in range(draws))
    assert set(counts) <= set(exact)
    for sentence, p in exact.items():
        assert abs(counts[sentence] - draws * p) <= 4 * np.sqrt(draws * p * (1 - p)) + 1, sentence


def test_batched_draws_give_what_sequential_ones_would_and_ask_nothing_twice():
    model, settings = ToyModel([*PIECES, " "]), Sampling(**PLAIN)
    model.logits[:, model.token(" ")] = -50
    batched = Sampler(model, model.masker(WEIGHTED, ".pcfg"), (0,), settings).distinct(6, "seed")
    asked = [continuation for call in model.calls for continuation in call]
    assert len(asked) == len(set(asked))
    assert max(map(len, model.calls)) > 1
    assert all(continuation == () or continuation[-1] == model.token(" go") for continuation in asked)

    sampler = Sampler(model, model.masker(WEIGHTED, ".pcfg"), (0,), settings)
    assert batched == list(dict.fromkeys(one_at_a_time(sampler, f"seed {k}", 1) for k in range(100)))[:6]


def test_the_temperature_rises_until_enough_sentences_come():
    model = ToyModel(PIECES)
    model.logits[:, model.token(" a")] = 25
    sampler = Sampler(model, model.masker(WEIGHTED, ".pcfg"), (0,), Sampling(**PLAIN))
    assert len(sampler.distinct(5, "seed")) == 5


def test_a_small_language_gives_all_it_has():
    model = ToyModel(PIECES)
    sampler = Sampler(model, model.masker('start: "a" | "b"'), (0,), Sampling(**PLAIN))
    assert sorted(sampler.distinct(10, "seed")) == ["a", "b"]


@pytest.mark.parametrize("grammar", ['start: "a" /( [ab]){40}/', 'start: "x" | "y"'])
def test_sampling_stops_when_no_draw_can_finish(grammar):
    model = ToyModel(PIECES)
    assert Sampler(model, model.masker(grammar), (0,), Sampling(**PLAIN)).distinct(10, "seed") == []
    assert sum(map(len, model.calls)) < 700


def test_a_full_stop_ends_a_sentence_whose_grammar_has_none():
    model = ToyModel([" a", "b", "."])
    model.logits[:, model.token(".")] = 25
    assert Sampler(model, model.masker("start: NOUN"), (0,), Sampling()).distinct(1, "seed") == ["a"]


def test_a_word_does_not_run_on():
    model = ToyModel([" a", "b", "."])
    model.logits[:, model.token("b")] = 25
    assert Sampler(model, model.masker('start: NOUN "."'), (0,), Sampling()).distinct(1, "seed") == ["abbbb."]
