import numpy as np
import pytest

from stimgen.grammar.mask import Masker
from stimgen.grammar.vocabulary import Vocabulary
from stimgen.models.loading import load_model
from stimgen.models.store import find_model
from stimgen.stimuli.hypothesis import Stepper
from toys import ToyModel, parser

TRANSITIVE = 'start: "The " NOUN " {past} the " NOUN "."'


@pytest.fixture(params=["small_model", "tiny_llama2"], ids=["byte-level BPE", "SentencePiece"])
def model(request, small_model, tiny_llama2):
    return load_model(find_model(request.getfixturevalue(request.param)))


def allowed(masker, text):
    state = masker.parser.advance(masker.parser.start, text)
    tokens, log_weights = masker.mask(state)
    return {
        masker.vocabulary.pieces[token]: np.exp(weight)
        for token, weight in zip(tokens, log_weights, strict=True)
    }


def test_a_character_may_be_split_across_tokens():
    masker = Masker(
        parser('start: "é" | "ü"'), Vocabulary([b"\xc3", b"\xa9", b"\xa8", b"\xc3\xbc", b"e"], [])
    )
    assert set(allowed(masker, b"")) == {b"\xc3", b"\xc3\xbc"}
    assert set(allowed(masker, b"\xc3")) == {b"\xa9"}


def test_every_end_token_is_allowed_where_the_text_may_also_go_on():
    masker = Masker(parser('start: "a"+'), Vocabulary([b"a", b"</s>", b"", b""], [1, 3]))
    assert masker.mask(masker.parser.start).tokens.tolist() == [0]
    assert masker.mask(masker.parser.advance(masker.parser.start, b"a")).tokens.tolist() == [0, 1, 3]


def test_token_weights_are_ratios_of_prefix_probabilities():
    model = ToyModel(["dog", "dogs", "d", "s", " ran", "cat", "cat ran"])
    masker = model.masker(
        "S -> N [0.25] | N 'ran' [0.75]\nN -> 'dog' [0.5] | 'dogs' [0.3] | 'cat' [0.2]", ".pcfg"
    )
    assert allowed(masker, b"") == pytest.approx(
        {b"dog": 0.8, b"dogs": 0.3, b"d": 0.8, b"cat": 0.2, b"cat ran": 0.15}
    )
    assert allowed(masker, b"dog") == pytest.approx({b"s": 3 / 8, b" ran": 5 / 8 * 0.75, b"": 5 / 8 * 0.25})


def test_an_open_noun_weighs_long_and_short_tokens_alike():
    masker = ToyModel(["a", "elephant", "7"]).masker("S -> NOUN [0.4] | '7' [0.6]", ".pcfg")
    assert allowed(masker, b"") == pytest.approx({b"a": 0.4, b"elephant": 0.4, b"7": 0.6})


@pytest.mark.parametrize("text", [b"", b"The", b"The ", b"The do", b"The dog h", b"The dog hit the ball"])
def test_masks_match_trying_every_token(model, text):
    masker = Masker(parser(TRANSITIVE), model.vocabulary)
    masker.mask(masker.parser.advance(masker.parser.start, b"The cat"))
    state = masker.parser.advance(masker.parser.start, text)
    fresh = parser(TRANSITIVE)
    expected = [
        token
        for token, piece in enumerate(model.vocabulary.pieces)
        if piece and fresh.advance(fresh.start, text + piece)
    ]
    assert masker.mask(state).tokens.tolist() == masker.compute_mask(state).tokens.tolist() == expected


@pytest.mark.parametrize("text", ["The dog", " The naïve 𝄞 piece", " " * 40 + "x"])
def test_pieces_spell_the_text_with_real_spaces(model, text):
    assert model.vocabulary.text(model.tokenize(text)) == text.encode()


def test_the_first_token_may_have_a_leading_space(model):
    masker = Masker(parser('start: "The" | "A"'), model.vocabulary)
    pieces = {model.vocabulary.pieces[token] for token in masker.mask(masker.parser.start_after_space).tokens}
    assert {b" The", b" A"} <= pieces
    assert b"The" not in pieces


def test_forced_text_is_tokenized_as_usual_and_leaves_the_space_to_the_noun(model):
    stepper = Stepper(model, Masker(parser(TRANSITIVE, verb="butcher"), model.vocabulary))
    hypothesis = stepper.start()
    assert hypothesis.tokens == model.tokenize(" The")
    # The model reaches for " b...", a token that never begins " butchered" in real text.
    for token in (*model.tokenize(" man"), *model.tokenize(" b")):
        assert token in stepper.options(hypothesis).tokens
        hypothesis = stepper.step(hypothesis, token)
    assert hypothesis.tokens == model.tokenize(" The man butchered the")
    [dog] = model.tokenize(" dog")
    assert stepper.step(stepper.step(hypothesis, dog), *model.tokenize(".")) == "The man butchered the dog."


def test_forced_text_may_end_inside_a_character(model):
    stepper = Stepper(model, Masker(parser('start: "A caf" ("é" | "è")'), model.vocabulary))
    places, sentences = [stepper.start()], set()
    while places:
        place = places.pop()
        if isinstance(place, str):
            sentences.add(place)
        else:
            places += {stepper.step(place, token) for token in stepper.options(place).tokens.tolist()}
    assert sentences == {"A café", "A cafè"}
