import subprocess
import sys

import pandas as pd
import pytest

import stimgen
from stimgen.examples.complexity import shipped_scale
from stimgen.examples.entries import Entry, Request, find_word
from stimgen.examples.generators.batching import generate_all
from stimgen.examples.generators.engine import grammar_with, length_of
from stimgen.examples.generators.protocol import GeneratedExample
from stimgen.grammar.earley import Parser
from stimgen.runner import Runner
from toys import verdict

BANK = ("banks", "noun", "the land beside a river")


@pytest.mark.parametrize(
    ("sentence", "accepted"),
    [
        ("Banks flood.", True),
        ("In May, the river's banks flood!", True),
        ("The bank floods.", False),
        ("The riverbanks flood.", False),
        ("The banksia blooms.", False),
    ],
)
def test_the_grammar_guarantees_the_word(sentence, accepted):
    assert (verdict(Parser(grammar_with("banks")), sentence) == "accepted") == accepted


def test_length_counts_words_and_marks():
    assert length_of("Well, it's a well-made hat.") == 7


def test_the_controls_steer_and_the_table_tells_the_truth(real):
    rows = [(*BANK, length, complexity, "NA") for length, complexity in [(7, 2), (18, 37)]]
    entries = pd.DataFrame(rows, columns=["Word", "POS", "definition", "length", "complexity", "note"])
    table = stimgen.examples_generate(entries=entries, n=2, output="out.csv", **real)
    assert list(table["rank"]) == [1, 2, 1, 2] and set(table["note"]) == {"NA"}
    assert list(table["length"]) == list(map(length_of, table["sentence"]))
    assert list(table["complexity"]) == list(map(shipped_scale().complexity, table["sentence"]))
    easy, hard = (row for _, row in table[table["rank"] == 1].iterrows())
    assert abs(easy["length"] - 7) <= 3 and abs(hard["length"] - 18) <= 3
    assert easy["complexity"] < hard["complexity"]


@pytest.mark.parametrize(
    "word", ["zxqflurbed", "café au lait", "C++", "etc.", "東京", "one two three four five"]
)
def test_any_word_appears(real, word):
    table = stimgen.examples_generate(word, "noun", "a thing", length=3, n=1, beams=2, **real)
    assert find_word(word, table["sentence"].item())


def test_a_propbank_sense_brings_its_gloss(real):
    row = stimgen.examples_generate(sense="hit.1", length=6, n=1, **real).iloc[0]
    assert (row["sense"], row["definition"]) == ("hit.01", "strike with force") and find_word(
        "hit", row["sentence"]
    )


def test_the_engine_imports_no_torch():
    code = "import sys, stimgen; stimgen.examples_generate; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--word=x", "--pos=pronoun", "--definition=y"], "part of speech"),
        (["--word=x", "--pos=noun"], "--definition"),
        (["--sense=hit.01", "--complexity=40"], "from 0 to 39"),
        (["--sense=hit.01", "-n3", "--beams=1"], "beams must be"),
        (["--entries=e.csv"], "row 3: the length must be a whole number"),
    ],
)
def test_bad_requests_are_refused_before_a_model_loads(cli, write, options, message):
    write("e.csv", "word,pos,definition,length\na,n,b,5\na,n,b,long\n")
    assert message in cli("examples", "generate", *options, status=1).stderr


def test_seeds_and_resume_keys_are_those_of_the_first_release():
    class Interrupted:
        batch_size = 1

        def generate(self, requests, count):
            if requests[0].entry.word == "stone":
                raise KeyboardInterrupt
            return [[GeneratedExample("A rock fell.", 4, 7)]]

    rock, stone = (Request(Entry(word, "noun", "a lump"), 9, 20) for word in ("rock", "stone"))
    runner = Runner(output="examples.csv")
    runner.resume("settings")
    with pytest.raises(KeyboardInterrupt):
        generate_all(runner, Interrupted(), [stone, rock], 1, "Writing examples")
    assert runner.is_saved(["Writing examples", [[["rock", "noun", "a lump"], 9, 20]]])
    assert rock.seed_text == (
        "Request(entry=Entry(word='rock', pos='noun', definition='a lump'), length=9, complexity=20)"
    )
