import csv
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import stimgen
from conftest import FIXTURES
from servers import serving
from stimgen import StimgenError
from stimgen.english.inflection import verb_forms
from stimgen.grammar.template import load_template
from stimgen.lexicon.inventory import Inventory
from stimgen.lexicon.verbset import read_verbset, requested_rows
from stimgen.resources import cache_folder
from stimgen.stimuli.jobs import select_senses


def select(grammar="transitive", verbset=None, **row):
    senses, skipped = select_senses(requested_rows(verbset, **row), load_template(grammar), Inventory())
    return {sense.id: sense for sense in senses}, skipped


@pytest.mark.parametrize(
    ("verb", "gloss", "past", "participle"),
    [
        ("eat", "", "ate", "eaten"),
        ("stop", "", "stopped", "stopped"),
        ("light", "", "lit", "lit"),
        ("lie", "be in a horizontal position", "lay", "lain"),
        ("lie", "tell a falsehood", "lied", "lied"),
        ("hang", "suspend", "hung", "hung"),
        ("hang", "by the neck, execution", "hanged", "hanged"),
        ("ring", "telephone", "rang", "rung"),
        ("ring", "to surround", "ringed", "ringed"),
        ("overshoot", "", "overshot", "overshot"),
        ("outsell", "", "outsold", "outsold"),
        ("spoon-feed", "", "spoon-fed", "spoon-fed"),
        ("blick", "", "blicked", "blicked"),
    ],
)
def test_past_forms(verb, gloss, past, participle):
    forms = verb_forms(verb, gloss=gloss)
    assert (forms["past"], forms["participle"]) == (past, participle)


def test_other_forms_and_a_given_past():
    assert [verb_forms(verb)["present"] for verb in ("try", "go", "fix", "have")] == [
        "tries",
        "goes",
        "fixes",
        "has",
    ]
    assert verb_forms("burn", past="burnt")["participle"] == "burnt"
    assert verb_forms("sink", past="sunk")["participle"] == "sunk"
    assert verb_forms("turn", particle="over", past="turned over")["past"] == "turned"


def test_the_shipped_verbs_need_no_propbank():
    senses, _ = select(verbset="cao-96")
    assert len({sense.verb for sense in senses.values()}) == 96
    assert len({sense.columns["triplet"] for sense in senses.values()}) == 32
    assert list(select(verb="Hit")[0]) == ["hit.01", "hit.02", "hit.03"]
    assert list(select(verb="hit", sense="Hit.1")[0]) == list(select(sense="hit.01")[0]) == ["hit.01"]
    assert "hit.02" in select("instrument", verb="hit")[1]


def test_the_shipped_senses_are_the_studys(shared_data):
    with (shared_data / "event-descriptions" / "verbs.csv").open(encoding="utf-8") as file:
        study = {
            id for row in csv.DictReader(file) for id in re.findall(r"\w+\.\d+(?=:)", row["trans_sense_defs"])
        }
    assert {sense.id for sense in read_verbset("cao-96")} == study


def test_a_gloss_works_for_any_verb_and_names_its_own_sense():
    table = pd.DataFrame({"Verb": ["zorch up", "zorch up"], "Gloss": ["NA", "burn"]})
    senses, _ = select(verbset=table)
    assert [(sense.verb, sense.gloss, sense.forms()["past"]) for sense in senses.values()] == [
        ("zorch", "NA", "zorched up"),
        ("zorch", "burn", "zorched up"),
    ]


@pytest.mark.parametrize(
    ("grammar", "verb", "kept"),
    [
        ("transitive", "look", ["look_up.05"]),
        ("intransitive", "look", ["look.01"]),
        ("intransitive", "lie", ["lie.07", "lie.08"]),
        ("passive", "melt", ["melt.01"]),
        ("ditransitive", "tell", ["tell.01"]),
        ("that-clause", "tell", ["tell.01"]),
        ("instrument", "slice", ["slice.01"]),
    ],
)
def test_a_verb_alone_means_the_senses_that_fit(propbank, caplog, grammar, verb, kept):
    senses, skipped = select(grammar, verb=verb)
    assert list(senses) == kept
    assert set(skipped) == set(stimgen.senses(verb)["sense"]) - set(kept)
    assert all(
        f"Skipped {sense}" in caplog.text and reason in caplog.text for sense, reason in skipped.items()
    )


def test_a_slots_role_narrows_the_frame(propbank, write):
    grammar = write(
        "g.cfg", "# @frame intransitive\n# @slot subject ARG1\nS -> subject '{past}'\nsubject -> NOUN"
    )
    assert list(select(grammar, verbset=pd.DataFrame({"verb": ["melt", "look", "lie"]}))[0]) == [
        "melt.01",
        "lie.07",
    ]


def test_a_named_sense_is_skipped_only_for_certain(propbank, caplog):
    assert list(select(sense="look.01")[0]) == ["look.01"]
    assert "may not fit" in caplog.text
    with pytest.raises(StimgenError, match="No sense fits"):
        select(sense="lie.07")


def test_senses_lists_roles_and_forms(propbank):
    table = stimgen.senses("lie").set_index("sense")
    assert table["past"].to_dict() == {"lie.07": "lay", "lie.08": "lied"}
    assert table.loc["lie.08", "roles"] == "ARG0: liar; ARG1: topic"
    assert stimgen.senses("look up")["past"].tolist() == ["looked up"]


def test_unknown_names_list_the_near_ones(propbank):
    with pytest.raises(StimgenError, match="Did you mean: melt"):
        select(verb="meltt")
    with pytest.raises(StimgenError, match=r"(?s)lie\.07: be flat.*lie\.08"):
        select(verb="lie", sense="lie.01")


def test_unknown_names_list_the_near_ones_without_propbank():
    with pytest.raises(StimgenError, match=r"(?s)Did you mean: hit.*stimgen data fetch propbank"):
        select(verb="hitt")
    with pytest.raises(StimgenError, match=r"hit\.02"):
        select(sense="hit.99")


def test_conflicting_rows_are_refused():
    with pytest.raises(StimgenError, match="twice"):
        select(verbset=pd.DataFrame({"verb": "hit", "sense": "hit.01", "gloss": ["strike", "slap"]}))


@pytest.fixture
def github(monkeypatch):
    archive = Path(shutil.make_archive("frames", "zip", FIXTURES, "propbank")).read_bytes()
    with serving({"/whole.zip": archive, "/half.zip": archive[:500]}) as server:
        monkeypatch.setattr("stimgen.lexicon.propbank.PROPBANK.url", f"{server.url}/whole.zip")
        yield server


def test_propbank_is_downloaded_and_indexed_once(github, monkeypatch):
    select(verb="hit")
    assert github.hits == []
    assert list(select(verb="melt")[0]) == ["melt.01"]
    stimgen.lexicon.propbank._load.cache_clear()
    monkeypatch.delattr("stimgen.lexicon.propbank._build_index")
    assert list(select(verb="slice")[0]) == ["slice.01"]
    assert github.hits == ["/whole.zip"]


@pytest.mark.parametrize("path", ["/whole.zip", "/half.zip", "/missing.zip"])
def test_a_failed_download_leaves_nothing(github, monkeypatch, path):
    github.cut.add("/whole.zip")
    with monkeypatch.context() as patch, pytest.raises(StimgenError, match="Could not download PropBank"):
        patch.setattr("stimgen.lexicon.propbank.PROPBANK.url", github.url + path)
        stimgen.data_fetch("propbank")
    assert [file.name for file in cache_folder("propbank").iterdir() if file.name != ".lock"] == []
    github.cut.clear()
    assert stimgen.data_fetch("propbank").exists()


@pytest.mark.parametrize(
    ("name", "problem"), [("nowhere", "does not exist"), ("bad.zip", "cut off"), (".", "no PropBank")]
)
def test_a_bad_propbank_variable_is_named(monkeypatch, write, name, problem):
    write("bad.zip", b"PK")
    monkeypatch.setenv("STIMGEN_PROPBANK", name)
    with pytest.raises(StimgenError, match=problem):
        stimgen.senses("melt")


def test_real_propbank(shared_data, monkeypatch):
    monkeypatch.setenv("STIMGEN_PROPBANK", str(shared_data / "propbank-frames-3.4.0.zip"))
    senses, skipped = select(verbset=pd.DataFrame({"verb": ["turn", "look", "write", "hang", "arrive"]}))
    assert {"look.01", "arrive.01"} <= set(skipped)
    pasts = [senses[sense].forms()["past"] for sense in ("turn_over.12", "write.01", "hang.01", "hang.07")]
    assert pasts == ["turned over", "wrote", "hung", "hanged"]
    assert len(select(verbset="cao-96")[0]) == 197


def test_an_id_does_not_depend_on_how_accents_are_encoded():
    assert list(select(verb="zap", gloss="caf\u00e9")[0]) == list(select(verb="zap", gloss="cafe\u0301")[0])


@pytest.mark.parametrize(
    "row",
    ["Hit,Hit.1,,", "“hit”,‘hit.01’,,", "hit,1.0,,", '"hit","hit.01","",NA', "hit,01,‘strike with force’,"],
)
def test_a_sense_as_people_and_programs_write_it(write, row):
    (sense,) = read_verbset(write("verbs.csv", f"verb,sense,gloss,past\n{row}\n"))
    assert (sense.verb, sense.past) == ("hit", "")
    assert (sense.id, sense.gloss) in [("hit.01", ""), ("01", "strike with force")]


def test_a_gloss_that_r_may_have_left_empty_is_named(write, caplog):
    (sense,) = read_verbset(write("verbs.csv", "verb,sense,gloss\nhit,hit.01,NA\n"))
    assert sense.gloss == "NA" and 'na = ""' in caplog.text
