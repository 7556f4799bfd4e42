import itertools
import re
from collections import defaultdict

import lark
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from stimgen import GrammarError
from stimgen.grammar.earley import Parser
from stimgen.grammar.rules import Grammar, Rule, Terminal
from toys import parser, verdict

# Grammar; accepted; good prefixes that end early; bad prefixes.
CASES = {
    "left recursion": ('start: start "a" | "b"', ["b", "baaa"], [""], ["a", "bab"]),
    "hidden left recursion": ('start: x start "a" | "b"\nx: | "c"', ["ba", "cba", "cbaa"], ["cb"], ["a"]),
    "empty alternative under a star": ('start: x* "b"\nx: | "a"', ["b", "aab"], ["", "aa"], ["ba"]),
    "nested stars": ('start: ("a"* "b"*)* "c"', ["c", "abbac"], ["ba"], ["ca"]),
    "nested stars in a terminal": ("start: /(a*b*)*c/", ["c", "abbac"], ["ba"], ["ca"]),
    "unit cycle": ('start: x\nx: start | "a"', ["a"], [""], ["aa"]),
    "overlapping terminals": ("start: /ab*/ /bc?/", ["ab", "abb", "abc", "abbbc"], ["a"], ["ac", "abcb"]),
    "no greedy lexing": ('start: /[a-z]+/ "ing"', ["singing", "sing"], ["sin", "ing"], ["s ing"]),
    "terminal that may be empty": ('start: /a*/ "b"', ["b", "aab"], ["a"], ["bb"]),
    "dead end": ('start: "a" | "b" loop\nloop: "b" loop', ["a"], [""], ["b"]),
    "centre embedding": ('start: "(" start ")" |', ["", "(())"], ["(()"], ["())"]),
    "letter case and accents": ('start: "é"i /\\w/', ["Éж", "é中"], ["é"], ["e", "é "]),
    "counted repeats": ('start: "a"~2..3 /b{2}/', ["aabb", "aaabb"], ["aab"], ["ab", "aaaa"]),
    "ignored text": ('start: "a" "b"\n%ignore " "', ["ab", " a  b "], ["a "], ["b"]),
    "imports": ("start: WORD INT\n%import common.WORD\n%import common.INT", ["Ab12"], ["ab"], ["it's1"]),
    "built-in word": ("start: WORD", ["Café", "it's", "well-known"], ["well-"], ["a b", "1"]),
    "singular": ("start: SINGULAR_NOUN", ["dog", "glass", "bus", "news", "omen"], ["dogs", "women"], ["Dog"]),
    "plural": ("start: PLURAL_NOUN", ["dogs", "children", "firemen"], ["dog", "glass", "gas"], ["Dogs"]),
}


@pytest.mark.parametrize("case", CASES)
def test_accepts_and_rejects(case):
    text, *groups = CASES[case]
    grammar = parser(text)
    for expected, texts in zip(["accepted", "ends early", "bad prefix"], groups, strict=True):
        assert {text: verdict(grammar, text) for text in texts} == dict.fromkeys(texts, expected)


@pytest.mark.parametrize("text", ['start: start start | "a"', "start: x+\nx: /a+/ | /a+a*/ | x x"])
def test_exponential_ambiguity_takes_one_column_a_byte(text):
    grammar = parser(text)
    assert verdict(grammar, "a" * 60) == "accepted"
    assert len(grammar._columns) <= 60


def test_an_open_noun_is_one_state_however_long():
    grammar = parser('start: NOUN "."')
    assert grammar.advance(grammar.start, b"a") is grammar.advance(grammar.start, b"zebra")


def strings(alphabet, longest):
    return [
        "".join(each) for length in range(longest + 1) for each in itertools.product(alphabet, repeat=length)
    ]


ATOMS = st.sampled_from(["a", "é", "[aé]", "[^a]", ".", "\\w", "\\W", "[à-𝄞]", "(?i:É)"])
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("(?:{}|{})".format, inner, inner)
        | st.builds("(?:{}){}".format, inner, st.sampled_from(["*", "+", "?", "{2}", "{0,2}", "{2,}", "*?"]))
    ),
    max_leaves=4,
)


@given(PATTERNS)
def test_terminals_agree_with_re(pattern):
    grammar = Parser(Grammar("s", (Rule("s", (Terminal(pattern),)),)))
    for text in strings("aé中𝄞\n", 3):
        assert grammar.read(text)[1] == bool(re.fullmatch(pattern, text)), text


ITEMS = st.builds(
    "{}{}".format,
    st.sampled_from(['"a"', '"b"', '"ab"', "/a+/", "/ba?/", "start", "x", "y"]),
    st.sampled_from(["", "", "", "", "?", "*", "+"]),
)
BODIES = st.lists(st.lists(ITEMS, max_size=3).map(" ".join), min_size=1, max_size=3, unique=True).map(
    " | ".join
)


@settings(max_examples=80)
@given(BODIES, BODIES, BODIES)
def test_agrees_with_larks_parser(start, x, y):
    text = f"start: {start}\nx: {x}\ny: {y}\n"
    try:
        reference = lark.Lark(text, lexer="dynamic_complete", ambiguity="forest")
        grammar = parser(text)
    except (lark.GrammarError, GrammarError):
        assume(False)
    for string in strings("ab", 4):
        try:
            expected = reference.parse(string) is not None
        except lark.UnexpectedInput:
            expected = False
        assert grammar.read(string)[1] == expected, string


def enumerate_sentences(rules):
    """The probability of each sequence of words, by rewriting the leftmost symbol; and what was left over."""
    sentences, forms, lost = defaultdict(float), {("S",): 1.0}, 0.0
    while forms:
        rewritten = defaultdict(float)
        for form, weight in forms.items():
            at = next((at for at, symbol in enumerate(form) if symbol in rules), None)
            if at is None:
                sentences[form] += weight
            elif weight < 1e-7:
                lost += weight
            else:
                for right, probability in rules[form[at]]:
                    rewritten[form[:at] + right + form[at + 1 :]] += weight * probability
        forms = rewritten
    return sentences, lost


WORDS = st.sampled_from(["a", "b", "ab"])
ALTERNATIVES = st.tuples(
    st.lists(WORDS, max_size=2).map(tuple),
    st.lists(WORDS | st.sampled_from("SX"), max_size=3).map(tuple),
    st.lists(st.sampled_from("SX"), max_size=2).map(tuple),
    st.sampled_from([(0.9, 0.07, 0.03), (0.85, 0.05, 0.1)]),
).map(lambda drawn: list(zip(drawn[:3], drawn[3], strict=True)))


@settings(max_examples=40)
@given(ALTERNATIVES, ALTERNATIVES)
def test_weights_agree_with_enumeration(s, x):
    rules = {"S": s, "X": x}
    sentences, lost = enumerate_sentences(rules)
    assume(lost < 2e-3)
    numbered = [
        Rule(left, tuple(symbol if symbol in rules else Terminal(symbol) for symbol in right), weight)
        for left in rules
        for right, weight in rules[left]
    ]
    grammar = Parser(Grammar("S", tuple(numbered), weighted=True))
    texts = [("".join(words), weight) for words, weight in sentences.items()]
    for prefix in strings("ab", 3):
        state, weight = grammar.start, 1.0
        for byte in prefix.encode():
            state, ratio = grammar.edges(state).get(byte, (state, 0.0))
            weight *= ratio
        as_prefix = sum(weight for text, weight in texts if text.startswith(prefix))
        as_whole = sum(weight for text, weight in texts if text == prefix)
        assert as_prefix - 1e-9 <= weight <= as_prefix + lost + 1e-9
        assert as_whole - 1e-9 <= grammar.read(prefix)[2] <= as_whole + lost + 1e-9


@pytest.mark.parametrize(
    ("text", "sentence", "probability"),
    [
        ("S -> S S [0.5] | 'a' [0.5]", "a a a", 2 * 0.5**5),  # Critical: its sentences only just end.
        ("S -> S S [0.75] | 'a' [0.25]", "a", 0.25 * 3),  # Two thirds of its derivations never end.
        ("S -> S [0.5] | 'a' [0.3] | 'b' [0.2]", "a", 0.6),
        ("S -> 'a' [0.333] | 'b' [0.333] | 'c' [0.333] | 'd' [0.0]", "a", 1 / 3),
    ],
)
def test_known_probabilities(text, sentence, probability):
    assert parser(text, ".pcfg").read(sentence)[2] == pytest.approx(probability, rel=1e-5)
