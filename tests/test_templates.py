import pytest

import stimgen
from stimgen import GrammarError
from stimgen.english.inflection import verb_forms
from stimgen.grammar.earley import Parser
from stimgen.grammar.outline import outline
from stimgen.grammar.slots import slot_values
from toys import parser, template, verdict


def test_nltk_words_are_joined_by_one_space():
    grammar = parser("S -> D N '{past}' | 'go' '.'\nD -> 'the' |\nN -> NOUN", ".cfg")
    assert [verdict(grammar, text) for text in ("the dog hit", "dog hit", "go .")] == ["accepted"] * 3
    assert [verdict(grammar, text) for text in (" dog hit", "the  dog hit", "go.")] == ["bad prefix"] * 3


def test_attached_words_take_no_space():
    grammar = parser("# @attach . 's\nS -> NOUN \"'s\" NOUN '.'", ".cfg")
    assert verdict(grammar, "dog's bone.") == "accepted"
    assert verdict(grammar, "dog's bone .") == "bad prefix"


@pytest.mark.parametrize("past", ['a" | "b', "x'y", ".*", "\\1", "{base}", "(", "é\\"])
@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        ('start: "I {past}"', ".lark"),
        ('start: "I " V\nV: "{past}" | "0"', ".lark"),
        ("S -> 'I' '{past}'", ".cfg"),
    ],
)
def test_a_verb_form_stays_text(text, suffix, past):
    grammar = Parser(template(text, suffix).fill(verb_forms("hit", past=past)))
    assert verdict(grammar, f"I {past}") == "accepted"
    assert verdict(grammar, "I b") == "bad prefix"


@pytest.mark.parametrize(
    ("text", "suffix", "line", "column", "problem"),
    [
        ('start: a\na: "x" )', ".lark", 2, 8, "Unexpected"),
        ('start: "a" nuon\nnoun: "b"', ".lark", 1, 12, "Did you mean: noun"),
        ('// NUON\nstart: "NUON" NUON', ".lark", 2, 15, "Did you mean: NOUN"),
        ('start: "a\n', ".lark", 1, 8, "Unexpected input"),
        ("start: “a”", ".lark", 1, 8, "curly"),
        ('start: "a"\nstart: "b"', ".lark", 2, 1, "more than once"),
        ('start: "a {pats}"', ".lark", 1, 11, "{past}"),
        ("start: /a(?=b)/", ".lark", 1, 8, "lookaround"),
        ("start: ESCAPED_STRING\n%import common.ESCAPED_STRING", ".lark", 2, 16, "Lark's own"),
        ("start: TEXT\n%import common.ESCAPED_STRING -> TEXT", ".lark", 2, 16, "Lark's own"),
        (
            "start: X\nX: INT ESCAPED_STRING\n%import common (INT, ESCAPED_STRING)",
            ".lark",
            3,
            22,
            "Lark's own",
        ),
        ("start: INT /a(?=b)/\n%import common (INT, ESCAPED_STRING)", ".lark", 1, 12, "lookaround"),
        ("S -> N[NUM=sg]\nN[NUM=sg] -> 'cat'", ".cfg", 1, 7, "feature grammar"),
        ("S -> V [1.0]\nV[+AUX] -> 'can' [1.0]", ".pcfg", 2, 2, "feature grammar"),
        ("S -> VP/?x", ".cfg", 1, 8, "feature grammar"),
        ("start: /[a/", ".lark", 1, 8, "regular expression"),
        ('sentence: "a"', ".lark", 1, 1, "start"),
        ('// @frame trans\nstart: "a"', ".lark", 1, 11, "transitive"),
        ('// @slot agent ARG0\nstart: "a"', ".lark", 1, 10, "agent"),
        ('// @slot rank\nstart: rank\nrank: "a"', ".lark", 1, 10, "column"),
        ("S -> N\nN 'a'", ".cfg", 2, 3, "arrow"),
        ("S -> N\nN -> 'a' 'b", ".cfg", 2, 10, "Unterminated"),
        ("S -> 'a' [1.0]", ".cfg", 1, 10, ".pcfg"),
        ("S -> 'a' VP", ".cfg", 1, 10, "not defined"),
        ("S -> N [1.0]\nN -> 'a' [0.5] | 'b' [0.2]", ".pcfg", 2, 1, "sum to 0.7"),
        ("S -> 'a' [1.5]", ".pcfg", 1, 10, "greater than 1"),
        ("", ".cfg", 1, 1, "no rule"),
    ],
)
def test_a_fault_is_shown_in_its_place(text, suffix, line, column, problem):
    with pytest.raises(GrammarError) as caught:
        template(text, suffix)
    assert (caught.value.line, caught.value.column) == (line, column)
    assert problem in caught.value.problem
    assert str(caught.value).endswith("\n    " + " " * (column - 1) + "^")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('start: "a" start', "no sentence"),
        ("start: " + '"a"? ' * 40, "too large"),
        ("start: /a{9999999}/", "too large"),
        ("start: " + "(" * 3000 + '"a"' + ")" * 3000, "nested"),
        ('start: X\nX: NOUN "s"', "inside a terminal"),
    ],
    ids=range(5),
)
def test_an_unusable_grammar_is_refused(text, problem):
    with pytest.raises(GrammarError, match=problem):
        template(text)


@pytest.mark.parametrize(
    ("name", "verb", "sentence", "slots"),
    [
        ("transitive", "turn off", "The boy turned off the lamp.", {"subject": "boy", "object": "lamp"}),
        ("intransitive", "fall", "The tree fell.", {"subject": "tree"}),
        ("passive", "eat", "The cake was eaten by the guest.", {"subject": "cake", "agent": "guest"}),
        ("passive", "bite", "The children were bitten by the dog.", {"subject": "children", "agent": "dog"}),
        (
            "ditransitive",
            "give",
            "The a gave the b the c.",
            {"subject": "a", "recipient": "b", "object": "c"},
        ),
        (
            "instrument",
            "cut",
            "The a cut the b with the c.",
            {"subject": "a", "object": "b", "instrument": "c"},
        ),
        (
            "that-clause",
            "say",
            "The man said that the sun shone.",
            {"subject": "man", "clause": "the sun shone"},
        ),
    ],
)
def test_shipped_grammars_and_their_slots(name, verb, sentence, slots):
    [result] = stimgen.check_grammar(name, sentence, verb=verb).to_dict("records")
    assert (result["accepted"], result["slots"]) == (True, slots)


def test_the_passive_agrees_in_number():
    texts = [
        "The cakes was eaten by the guest.",
        "The cake were eaten by the guest.",
        "The men was eaten by the cat.",
    ]
    assert not stimgen.check_grammar("passive", texts, verb="eat")["accepted"].any()


def test_a_particle_can_have_its_own_place(write):
    grammar = write("split.lark", 'start: "She {past} it {particle}."')
    assert stimgen.check_grammar(grammar, "She turned it off.", verb="turn off")["accepted"].all()


def test_slots_come_from_the_likeliest_parse():
    text = (
        "# @slot A\n# @slot B\nS -> A B [1.0]\nA -> 'x' [0.2] | 'x' 'y' [0.8]\nB -> 'y' 'z' [0.5] | 'z' [0.5]"
    )
    assert slot_values(parser(text, ".pcfg").form, ["a", "b"], "x y z") == {"a": "x y", "b": "z"}


def test_a_slot_may_be_absent_or_repeated():
    form = parser('start: item ("," item)* tail?\nitem: NOUN\ntail: "!"').form
    assert slot_values(form, ["item", "tail"], "a,b") == {"item": "a; b", "tail": ""}


@pytest.mark.parametrize(
    ("text", "suffix", "expected"),
    [
        ('start: "The " subject " {past}" (" it")* "."\nsubject: NOUN', ".lark", "The (subject) (verb)."),
        ("S -> S 'and' S | 'a' NOUN '{base}' OBJECT\nOBJECT -> 'it'", ".cfg", "a (word) (verb) (object)"),
    ],
)
def test_outline(text, suffix, expected):
    loaded = template(text, suffix)
    assert outline(loaded.grammar, loaded.slots) == expected


def test_an_fcfg_file_is_named_as_a_feature_grammar():
    with pytest.raises(GrammarError, match="feature grammar"):
        template("S -> 'go'", ".fcfg")


def test_features_in_quotes_and_comments_are_text():
    assert verdict(parser("# N[NUM=sg]\nS -> '[a=b]'", ".cfg"), "[a=b]") == "accepted"
