"""Tables and arguments as users really bring them: nothing of theirs is lost, or read as something else."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import stimgen
from stimgen.judge.calibrate import _by_task
from stimgen.lexicon.verbset import sense_from_row
from stimgen.study.analysis.design import design_for
from stimgen.tables.reading import read_table
from studies import simulated, stimuli


def targets(source, **options):
    return stimgen.lists(source, task="typicality", **options).query("kind == 'target'")


def test_a_zip_holds_one_table(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("__MACOSX/._a.csv", "\0")
        archive.writestr("a.csv", "sentence\nOne.")
    assert read_table(path, required="sentence")["sentence"].tolist() == ["One."]
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.csv", "sentence\nTwo.")
    with pytest.raises(stimgen.StimgenError, match="just one file"):
        read_table(path, required="sentence")


def test_a_sheet_that_is_not_read_is_named(caplog):
    with pd.ExcelWriter("a.xlsx") as book:
        for title in ("Pilot", "Main"):
            stimuli().to_excel(book, sheet_name=title)
    assert len(targets("a.xlsx")) == 12 and "'Pilot' is read, not Main" in caplog.text


def test_an_unnamed_first_column_of_labels_is_kept(write):
    assert set(targets(write("a.csv", ",sentence\nliteral,One.\nidiom,Two."))["column_1"]) == {
        "literal",
        "idiom",
    }


def test_numbers_are_numbers_in_a_workbook_and_codes_are_text(write):
    targets(write("a.csv", "sentence,weight,code\nOne.,1.5,007\nTwo.,2,8"), output="out.xlsx")
    header, *rows = openpyxl.load_workbook("out.xlsx").active.values
    cells = {(row[header.index("weight")], row[header.index("code")]) for row in rows}
    assert cells == {(1.5, "007"), (2, "8"), (None, None)}


def test_a_column_with_one_of_our_names_reaches_the_results():
    lists = stimgen.lists(stimuli().assign(Session="2", preview="x", input_preview="y"), task="typicality")
    rated = lists.query("kind == 'target'").assign(participant="me", rating=50, session="3")
    row = stimgen.results(rated).iloc[0]
    names = ["input_Session", "input_input_preview", "input_preview", "input_input_session"]
    assert row[names].tolist() == ["2", "x", "y", "3"]


def test_what_sample_and_score_write_can_be_read_again(real):
    verbs = pd.DataFrame({"verb": ["hit"], "sense": ["hit.01"], "ID": ["7"]})
    assert targets(stimgen.sample(verbset=verbs, n=1, nouns=pd.Series(["boy", "ball"]), **real))[
        "input_ID"
    ].all()
    scored = stimgen.score(pd.DataFrame({"sentence": ["A boy ran."], "Typicality": [6]}), **real)
    assert targets(scored)["input_Typicality"].tolist() == [6]


def test_an_id_that_numbers_participants_is_refused():
    ratings = simulated([0, 0, 0, 0], 3, 4)
    with pytest.raises(stimgen.StimgenError, match="id r0 has several sentences"):
        stimgen.analyze(ratings.assign(ID=ratings["participant"]))


def test_na_among_numbers_is_missing():
    ratings = simulated([0, 0, 0, 0], 3, 4).assign(length=["1", "2", "4", "NA"] * 3)
    design = design_for(ratings, "length + (1 | participant)", {})
    assert list(design.fixed) == ["Intercept", "length (z)"] and len(design.ratings) == 9


def test_calibrating_on_results_takes_the_ratings_and_not_the_predictions():
    results = pd.DataFrame({"task": "typicality", "kind": ["practice", "target"], "rating": ["1", "2"]})
    table = _by_task(results.assign(typicality="90", naturalness="90"), "")
    assert table["typicality"].tolist() == ["2"] and "naturalness" not in table


def test_a_review_leaves_a_users_own_ranks_flags_and_ratings():
    own = stimuli(1, 1, 3).assign(rank=[350, 12, 4000], flags="ask Jo")
    sheet = stimgen.review(own)
    sheet.loc[0, "sentence"] = "Another."
    reviewed = stimgen.review(own, apply=sheet)
    assert reviewed["rank"].tolist() == [350, 12, 4000] and reviewed["flags"][0] == "ask Jo; edited"
    assert reviewed["typicality"].tolist() == own["typicality"].tolist()


def test_an_edit_is_scored_with_the_tables_own_calibration():
    table = stimuli()
    calibration = {"file": "lab.json", "sha256": "0" * 64}
    table.attrs["manifest"] = {"model": {"name": "x"}, "inputs": {"calibration": calibration}}
    with pytest.raises(stimgen.StimgenError, match=r"scored with lab\.json"):
        stimgen.review(table, apply=stimgen.review(table).assign(sentence="Another."))


@pytest.mark.parametrize(
    ("verb", "sense", "past"),
    [("break", "break_literal.1", "broke"), ("To zap", "", "zapped"), ("turn", "turn_off.07", "turned off")],
)
def test_only_a_particle_joins_the_verb(verb, sense, past):
    assert sense_from_row({"verb": verb, "sense": sense, "gloss": "some"}).forms()["past"] == past


def test_numpys_numbers_will_do():
    assert len(targets(stimuli(), seed=np.int64(1), size=np.int64(6), output="out.csv")) == 12


def test_psychopy_gets_no_empty_cell():
    stimgen.export(stimgen.lists(stimuli(), task="typicality"), to="psychopy", output="study")
    assert pd.read_csv("study/psychopy/list1.csv").notna().all(axis=None)


def test_ratings_with_no_sentence_are_not_pooled_as_one_item(write):
    with pytest.raises(stimgen.StimgenError, match="row 3 has a rating, but no sentence"):
        stimgen.results(write("a.csv", "participant,sentence,rating\na,One.,20\nb,,70"))
