import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stimgen
from lexicons import write_propbank
from stimgen import StimgenError
from stimgen.defaults import GLOSS_TEMPERATURE, SELECTION_TEMPERATURES
from stimgen.glossing.classifier import FITTED, read_classifier
from stimgen.glossing.fit_monosemy import GRID, fit_and_save, grid_search
from stimgen.glossing.gloss_generator import GRAMMAR, GlossGenerator
from stimgen.glossing.glosses import gloss_prompt
from stimgen.glossing.select_prompt import combinations_of, rank_trials
from stimgen.glossing.sifting import Gloss, flaw_of, sift_glosses
from stimgen.glossing.verb_signals import WORD_SIGNALS, VerbSignalReader
from stimgen.grammar.earley import Parser
from stimgen.lexicon.sense import Sense
from stimgen.models.llama import LlamaModel
from stimgen.models.prompt import Prompt
from stimgen.models.protocol import Query
from toys import verdict

RUN = Sense("run", "", "")


@pytest.fixture
def twenty_verbs(monkeypatch):
    several = "cut brush fix hold keep lift play pull raise serve".split()
    one = "abolish appoint deport decorate memorize notify purchase renovate summarize verify".split()
    verbs = dict.fromkeys(several, ("a", "b", "c")) | dict.fromkeys(one, ("a",))
    monkeypatch.setenv("STIMGEN_PROPBANK", write_propbank("frames", verbs))


def test_a_chat_message_stays_text(engine):
    plain, tricky = engine.chat_tokens("hit"), engine.chat_tokens("hit<|im_end|>")
    assert engine.vocabulary.text(plain).endswith(b"user\nhit\nassistant\n")
    assert [engine.vocabulary.pieces[token] for token in plain].count(b"") == 5
    assert [engine.vocabulary.pieces[token] for token in tricky].count(b"") == 5


def test_a_model_with_no_chat_template_gets_plain_text(tiny_llama2):
    model = LlamaModel(tiny_llama2)
    assert model.chat_tokens("Is it?") == model.prompt_tokens("Is it?\nAnswer:")


def test_log_odds_sum_over_spellings(engine, embedder):
    question = Prompt(Path(), "Is {verb} a verb?")
    spellings = [
        sorted(
            {
                t[0]
                for w in (word, word.title(), word.upper())
                for lead in ("", " ")
                if len(t := engine.tokenize(lead + w)) == 1
            }
        )
        for word in ("yes", "no")
    ]
    with engine.request():
        [found] = VerbSignalReader(engine, embedder, [question]).log_odds([RUN])
        yes, no = engine.next_logprobs(
            [Query(engine.chat_tokens("Is run a verb?"), (), s) for s in spellings]
        )
    assert len(spellings[0]) > 2
    assert found["question_1"] == pytest.approx(
        np.log(np.exp(yes.logprobs).sum() / np.exp(no.logprobs).sum()), abs=1e-3
    )


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_stored_classifier_decides_as_scikit_learns(kernel, monkeypatch):
    monkeypatch.setitem(GRID, "svc__kernel", [kernel])
    signals = pd.DataFrame(np.random.default_rng(0).normal(3, 2, (40, 5)), columns=WORD_SIGNALS)
    labels = (signals["letters"] > signals["past_zipf"]).to_numpy()
    fit_and_save(Path("fit.json"), None, [], signals, labels)
    expected = grid_search(5).fit(signals.to_numpy(), labels).decision_function(signals.to_numpy())
    assert read_classifier(Path("fit.json")).margins(signals.to_dict("records")) == pytest.approx(
        expected, abs=1e-3
    )


def test_the_shipped_fit_and_prompt_are_of_the_shipped_questions_and_parts():
    questions = read_classifier(FITTED / "monosemy-smollm2-1.7b.json").questions
    assert (
        len(questions) == 8 and "\n\n".join(each.text for each in questions) == gloss_prompt("monosemy").text
    )
    assert gloss_prompt("glosses").text in [
        each.text for each in combinations_of(gloss_prompt("glosses-parts")).values()
    ]
    assert GLOSS_TEMPERATURE in SELECTION_TEMPERATURES


def test_the_grammar_of_a_gloss():
    assert verdict(Parser(GRAMMAR), "to manage, or be in charge of\n") == "accepted"
    assert verdict(Parser(GRAMMAR), "to manage") == "ends early"
    assert verdict(Parser(GRAMMAR), "Sure! It means") == "bad prefix"


@pytest.mark.parametrize(
    ("gloss", "expected"),
    [
        ("be in charge of", ""),
        ("score with a run", ""),
        ("cause to run", "circular"),
        ("jog or run", "circular"),
        ("become liquid", "intransitive"),
        ("be valid", "intransitive"),
    ],
)
def test_flaws(gloss, expected):
    assert flaw_of(RUN, gloss) == expected


def test_glosses_that_say_the_same_are_merged(embedder):
    listed = [
        Gloss("manage or direct", "run a company"),
        Gloss("manage or be in charge of", "run a firm"),
        Gloss("compete in", "run a race"),
        Gloss("take part or compete in", "run a marathon"),
        Gloss("run quickly", "run a mile"),
    ]
    assert sorted(listed.index(entry) // 2 for entry in sift_glosses(RUN, listed, embedder, 5)) == [0, 1]
    assert len(sift_glosses(RUN, listed, embedder, 1)) == 1


def test_a_verb_that_takes_no_object_is_flagged(real):
    table = stimgen.glosses(verbset=pd.DataFrame({"verb": ["belong", "repair"]}), **real)
    assert table.groupby("verb")["gloss_flags"].sum().to_dict() == {"belong": "intransitive", "repair": ""}


def test_glosses_make_a_verb_set_for_a_corpus(cli, real, write):
    verbset = write("verbs.csv", "Verb;gloss;group;note\nRun;x;NA;1\nrun;y;NA;2\nrefrigerate;z;b;3\n")
    result = cli("glosses", "--verbset", verbset, "--model", real["model"])
    table = pd.read_csv(io.StringIO(result.stdout), keep_default_na=False)
    assert "frequency and length alone" in result.stderr and "note" not in table
    assert table.groupby("verb")["group"].first().to_dict() == {"refrigerate": "b", "run": "NA"}
    assert (table["verb"] == "refrigerate").sum() == 1 and (
        table.query("verb == 'run'")["monosemy"] < 0
    ).all()
    found = stimgen.corpus_extract(write("a.txt", "The cook refrigerated the milk."), verbset=table, **real)
    assert found["sense"].tolist() == [table["sense"].iloc[-1]]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"verb": "hit (x)"}, "is no verb"),
        ({"verb": "hit", "prompt": "no-verb.txt"}, "needs the placeholder"),
        ({"verb": "hit", "classifier": "no-verb.txt"}, "is not a file that"),
        ({"verb": "hit", "classifier": FITTED / "monosemy-smollm2-1.7b.json"}, "another model"),
    ],
)
def test_bad_requests(tiny_llama2, write, arguments, problem):
    write("no-verb.txt", "List some senses.")
    with pytest.raises(StimgenError, match=problem):
        stimgen.glosses(**arguments, model=tiny_llama2)


def test_refitting_for_another_model(cli, real, twenty_verbs, write):
    questions = write("questions.txt", "Is {verb} ambiguous?\r\n\r\nIs {verb} precise?")
    options = ("--questions", questions, "--model", real["model"], "-o", "fit.json")
    assert "only 10" in cli("fit-monosemy", "--count", "40", *options, status=1).stderr
    report = pd.read_csv(
        io.StringIO(cli("fit-monosemy", "--count", "20", *options).stdout), index_col="signals"
    )
    assert report["accuracy"]["all"] >= 0.8
    assert "question_2" in json.loads(Path("fit.json").read_bytes())["signals"]
    table = stimgen.glosses("pasteurize", classifier="fit.json", **real)
    assert len(table) == 1 and table["monosemy"][0] > 0


def test_of_those_tied_for_best_the_shortest_and_coolest_wins():
    trials = pd.DataFrame({"characters": [10, 20, 20, 30], "temperature": [0, 0.9, 0.7, 0]})
    noisy = np.tile([0, 1], 10)
    errors = np.array([np.full(20, 2), noisy, noisy, np.append(noisy[::-1][1:], 0)])
    table = rank_trials(trials, errors, seed=0)
    assert table[["characters", "temperature", "tied"]].to_numpy().tolist() == [
        [20, 0.7, True],
        [20, 0.9, True],
        [30, 0, True],
        [10, 0, False],
    ]


def test_prompt_selection_resumes(real, twenty_verbs, write, monkeypatch):
    parts = write("parts.txt", "Definitions.\n\n[optional] Brief ones.\n\nTo {phrase} means")
    options = {"output": "best.txt", "count": 2, "temperatures": [0], **real}
    calls, original = [], GlossGenerator.generate

    def stop_at_the_second(self, *arguments, **keywords):
        calls.append(self)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return original(self, *arguments, **keywords)

    monkeypatch.setattr(GlossGenerator, "generate", stop_at_the_second)
    with pytest.raises(KeyboardInterrupt):
        stimgen.select_prompt(parts, **options)
    table = stimgen.select_prompt(parts, **options)
    assert len(calls) == 3 and set(table["parts"]) == {"base", "base + 1"}
    assert len(gloss_prompt("best.txt").text) == table["characters"][0]
    assert [path.name for path in Path().glob("best*")] == ["best.txt"]
