"""A new judge and a new drafter need an entry in a registry, and no change to any other module."""

import pandas as pd
import pytest

import stimgen
from stimgen.grammar.event import AGENT, PATIENT, Event
from stimgen.judge.judged_run import JUDGES
from stimgen.judge.protocol import Verdict
from stimgen.stimuli.drafter import Draft
from stimgen.stimuli.methods import METHODS, Method


class LengthJudge:
    """A sentence is as typical as it is long."""

    id = "length-1"

    def score(self, sentences):
        return [Verdict(50, len(each.text), 0.25, len(each.text), ("atypical",)) for each in sentences]


class FarmDrafter:
    def __init__(self, runner, request, judge):
        self.template = request.template

    def drafts(self, job):
        drafts = []
        for agent, patient in [("ox", "gate"), ("donkey", "bucket"), ("horse", "fence")]:
            slots = Event(job.sense, {AGENT: agent, PATIENT: patient}).slots_in(self.template)
            text = f"The {slots['subject']} {job.sense.forms()['past']} the {slots['object']}."
            drafts.append(Draft(job.sentence(text, slots, self.template), frozenset(slots.values())))
        return drafts


@pytest.fixture
def toys(real, monkeypatch):
    monkeypatch.setitem(JUDGES, "length", lambda runner: LengthJudge())
    monkeypatch.setitem(METHODS, "farm", Method(FarmDrafter))
    return {"judge": "length", **real}


def is_judged_by_length(table):
    return len(table) > 0 and table["typicality"].tolist() == table["sentence"].str.len().tolist()


def edited(table, sentence, **options):
    decisions = pd.DataFrame({"id": table["id"][:1], "decision": "keep", "sentence": sentence})
    return stimgen.review(table, apply=decisions, **options)


def test_sample_ranks_the_drafters_sentences_by_the_judge(toys):
    table = stimgen.sample(sense="kick.01", n=2, method="farm", **toys)
    assert table["sentence"].tolist() == ["The donkey kicked the bucket.", "The horse kicked the fence."]
    assert is_judged_by_length(table) and set(table["source"]) == {"farm"}
    assert set(table["flags"]) == {"atypical"} and table.attrs["manifest"]["judge"] == "length-1"


def test_score_and_corpus_extract_use_the_judge(toys, write):
    assert is_judged_by_length(stimgen.score(["The cat sat.", "It rained all day."], **toys))
    corpus = write("farm.txt", "The donkey kicked the gate. The girl kicked the ball.")
    assert is_judged_by_length(stimgen.corpus_extract(corpus, "kick", **toys))


def test_a_review_asks_the_judge_that_scored_the_table(toys):
    table = stimgen.sample(sense="kick.01", n=2, method="farm", **toys)
    once = edited(table, "The mule kicked the door.")
    assert once["sentence"][0] == "The mule kicked the door." and is_judged_by_length(once)
    assert is_judged_by_length(edited(once, "The foal kicked the wall of the barn."))


def test_a_review_by_another_judge_scores_every_row_again(toys):
    table = stimgen.sample(sense="kick.01", n=2, method="farm", model=toys["model"])
    assert not is_judged_by_length(table)
    assert is_judged_by_length(edited(table, "The mule kicked the door.", judge="length"))


def test_an_interrupted_run_is_not_finished_by_another_judge(toys, monkeypatch):
    def interrupted(self, job):
        if job.sense.verb == "hit":
            raise KeyboardInterrupt
        return drafts(self, job)

    drafts, verbset = FarmDrafter.drafts, pd.DataFrame({"verb": ["kick", "hit"], "sense": "01"})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(FarmDrafter, "drafts", interrupted)
        stimgen.sample(verbset=verbset, method="farm", model=toys["model"], output="out.csv")
    assert is_judged_by_length(stimgen.sample(verbset=verbset, method="farm", output="out.csv", **toys))
