import json
import math
from pathlib import Path
from xml.etree import ElementTree

import pytest

import stimgen
from dictionaries import dictionary
from stimgen.examples.complexity import ComplexityScale, alphabetic_words, shipped_scale
from stimgen.examples.data import wordnet
from stimgen.examples.data.dataset import by_sense, load_dataset
from stimgen.examples.data.dictionary import read_dictionary
from stimgen.examples.data.prepare import filtered, split_senses
from stimgen.examples.entries import DictionaryExample, find_word
from stimgen.examples.evaluation.metrics import bleu, distinct, self_bleu
from stimgen.examples.evaluation.negatives import CaseMaker


def example(word, sentence, definition="d", lemma=None, length=5):
    return DictionaryExample(lemma or word, word, "noun", definition, sentence, length)


@pytest.mark.parametrize(
    ("word", "sentence", "found"),
    [
        ("bank", "Banks bank.", (6, 10)),
        ("bank", "Bank on it", (0, 4)),
        ("bank", "an embankment", None),
        ("won", "I won't.", None),
    ],
)
def test_only_the_very_form_counts(word, sentence, found):
    assert find_word(word, sentence) == found


def test_the_filters_of_section_4_1():
    good = [example("cat", "A cat."), example("cat", "The cat.")]
    bad = [
        example("cat", "A dog."),
        example("cat", "My cat.", length=61),
        example("cat", "cat", length=2),
        *[example("owl", "An owl.")] * 2,
        example("a", "a b c"),
        example("a", "a c d"),
        example("x" * 21, "x" * 21 + " one"),
        example("x" * 21, "x" * 21 + " two"),
    ]
    assert filtered(good + bad) == {("cat", "noun", "d"): good}


def test_splits_share_no_sense_and_hold_out_only_polysemous_words_in_their_commonest_form():
    rows = [
        example(form, f"{form} {sense} {at}", str(sense), f"w{word}")
        for word in range(40)
        for sense in range(1 + word % 2)
        for at, form in enumerate([f"w{word}", f"w{word}s", f"w{word}s"])
    ]
    splits = split_senses(by_sense(rows), 0.1, seed=0)
    senses = [set(by_sense(own)) for own in splits.values()]
    assert [len(each) for each in senses] == [48, 6, 6] and len(set.union(*senses)) == 60
    assert all(
        int(each.lemma[1:]) % 2 and each.word[-1] == "s" for each in splits["validation"] + splits["test"]
    )


def test_complexity_is_the_third_quartile_of_log_ranks_in_forty_even_bins():
    scale = ComplexityScale(["a", "b", "c", "d"])
    assert scale.quartile(["a", "b", "c", "d", "unknown"]) == pytest.approx(math.log(4))
    assert alphabetic_words("It's Bob's well-made café, 1 of 2.") == [
        "it",
        "bob",
        "well",
        "made",
        "café",
        "of",
    ]
    words = [chr(97 + at // 20) + chr(97 + at % 20) for at in range(400)]
    fitted = ComplexityScale.fitted(words, words)
    assert [fitted.complexity(word) for word in words] == [at // 10 for at in range(400)]
    easy, hard = map(
        shipped_scale().complexity, ["He was in the house.", "Grizzled mariners loathe squalls."]
    )
    assert easy < 5 and hard > 35


def test_a_dictionary_reads_the_same_as_rows_or_as_lists(write):
    rows = write(
        "d.csv", "My words\n\nWord;POS;Definition;Example\nGo;V.;move;She went home.\nGo;V.;move;Go!\n"
    )
    entry = {"word": "Go", "pos": "verb", "definition": "move", "examples": ["She went home.", "Go!"]}
    examples = read_dictionary(rows)[0]
    assert examples == read_dictionary(write("d.jsonl", json.dumps(entry)))[0]
    assert [(each.lemma, each.word.lower()) for each in examples] == [("go", "went"), ("go", "go")]


def test_prepare_labels_and_guards_its_folder(tiny, cli, write):
    data = load_dataset(tiny / "data")
    assert {each.length for each in data.train if each.sentence.endswith("the old boxes.")} == {6}
    assert all(each.complexity == data.scale.complexity(each.sentence) for each in data.test)
    dictionary().to_csv("d.csv")
    prepare = ["examples", "prepare", "d.csv", "--base", tiny / "bart", "-o"]
    assert "validation" in cli(*prepare, "data").stdout
    Path("data/test.jsonl").write_text("{}")
    assert "was changed" in cli("examples", "evaluate", "data", status=1).stderr
    write("train.jsonl", "mine")
    assert "from something else" in cli(*prepare, ".", status=1).stderr
    dictionary().head(5).to_csv("d.csv")
    assert "Too little is left" in cli(*prepare, "data", status=1).stderr


def test_missing_wordnet_gets_the_command(tiny, monkeypatch):
    monkeypatch.setattr("nltk.data.path", [])
    with pytest.raises(stimgen.StimgenError, match=r"nltk\.downloader wordnet"):
        stimgen.examples_prepare(output="data", base=tiny / "bart")


def test_semcor_sentences_are_rejoined_and_used_once():
    document = ElementTree.fromstring(
        """<p><s><punc>``</punc><wf>New_York</wf><wf>'s</wf><wf lemma="cat" lexsn="1">cats</wf><wf>do</wf>
        <wf>n't</wf><wf lemma="purr" lexsn="2">purr</wf><punc>.</punc></s></p>"""
    )
    senses = {"cat%1": example("cat", ""), "purr%2": example("purr", "")}
    (tagged,) = wordnet._semcor_examples(document, senses)
    assert [(each.word, each.sentence) for each in tagged] == [
        (word, "New York's cats don't purr.") for word in ("cats", "purr")
    ]
    own = wordnet.Counter({senses["purr%2"].sense: 1})
    assert wordnet._one_sense_each([tagged], own) == [tagged[1]]


@pytest.mark.parametrize("what", ["definition-judge", "pos-judge"])
def test_negatives_are_false_and_of_the_appendices_kinds(tiny, what):
    rows = [
        each._replace(definition=f"{each.lemma}: {each.definition}")
        for each in load_dataset(tiny / "data").train
    ]
    maker = CaseMaker(what, rows)
    true = {(each.word, maker.claim(each), each.sentence) for each in rows}
    cases = [case for each in rows for case in maker.cases(each, rows, 0)]
    assert all((case[:3] in true) == (case.kind == "true") for case in cases)
    kinds = {"true", "same word", "other claim", "other sentence"}
    assert {case.kind for case in cases} == kinds | ({"other word"} if what == "definition-judge" else set())


def test_metrics_on_cases_worked_by_hand():
    one, other = "a b c d".split(), "a b x y".split()
    assert bleu([one], [[other]], 2) == pytest.approx(math.sqrt(2 / 4 * 1 / 3))
    assert distinct([one, other], 2) == 5 / 6
    assert self_bleu([one, one], 4) == 1 and self_bleu([one, other], 4) < 0.3
