from collections import Counter
from itertools import pairwise, permutations
from random import Random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stimgen
from stimgen.study.lists.ordering import shuffled
from studies import stimuli

VERBS = st.lists(
    st.sampled_from(["a", "A", "b", "c", "d", "bake", "sweep", "paint"]), min_size=1, max_size=50
)


def table_of(verbs):
    return pd.DataFrame({"verb": verbs, "sentence": [f"Sentence {at}." for at in range(len(verbs))]})


def no_verb_twice(verbs):
    return all(one.lower() != other.lower() for one, other in pairwise(verbs))


@settings(max_examples=60)
@given(VERBS, st.integers(1, 16), st.integers(0, 9))
def test_the_guarantees_hold_for_any_table(verbs, size, seed):
    table = table_of(verbs)
    try:
        lists = stimgen.lists(table, task="typicality", size=size, seed=seed)
    except stimgen.StimgenError as error:
        assert "twice in a row" in str(error) and {"paint", "bake"} & set(verbs)
        return
    targets = lists[lists["kind"] == "target"]
    sizes = targets.groupby("list").size()
    assert sorted(targets["sentence"]) == sorted(table["sentence"])
    assert len(sizes) == -(-len(verbs) // size) and sizes.max() <= min(size, sizes.min() + 1)
    spread = pd.crosstab(targets["list"], targets["verb"].str.lower())
    assert (spread.max() - spread.min() <= 1).all()
    for _, own in lists.groupby("list"):
        assert no_verb_twice(own["verb"]) and own["id"].is_unique
        assert list(own["position"]) == list(range(1, len(own) + 1))
        assert list(own["kind"][:11]) == ["practice"] * 3 + ["calibration"] * 8
    assert lists.equals(stimgen.lists(table, task="typicality", size=size, seed=seed))


@given(st.text("abc", max_size=6), st.sampled_from("abz"), st.integers())
def test_an_order_is_found_whenever_there_is_one(verbs, after, seed):
    order = shuffled([{"verb": verb} for verb in verbs], Random(seed), after)
    assert (order is not None) == any(no_verb_twice([after, *each]) for each in set(permutations(verbs)))
    assert order is None or no_verb_twice([after, *(item["verb"] for item in order)])


@settings(max_examples=30)
@given(st.integers(1, 14), st.integers(2, 4), st.integers(1, 14))
def test_a_latin_square_shows_each_item_once_and_each_cell_equally_often(items, conditions, size):
    cells = [(item, condition) for item in range(items) for condition in range(conditions)]
    table = pd.DataFrame(
        [(*cell, f"Text {cell}") for cell in cells], columns=["Item", "Condition", "sentence"]
    )
    lists = stimgen.lists(table, task="naturalness", size=size, latin_square=True).query("kind == 'target'")
    assert sorted(lists["sentence"]) == sorted(table["sentence"])
    assert lists["list"].nunique() == conditions * -(-items // size)
    shown = pd.crosstab(lists["list"], lists["condition"])
    assert (shown.max(axis=1) - shown.min(axis=1) <= 1).all() and shown.sum(axis=1).max() <= size
    assert not lists.duplicated(["list", "item"]).any()


def test_spares_stay_out_and_user_columns_pass_through():
    table = stimuli().assign(note="NA", kind="mine")
    table.loc[0, "flags"] = "atypical; spare"
    targets = stimgen.lists(table, task="typicality").query("kind == 'target'")
    assert len(targets) == 11 and set(targets["note"]) == {"NA"} and set(targets["input_kind"]) == {"mine"}
    other = stimgen.lists(table, task="typicality", seed=1).query("kind == 'target'")
    assert list(other["id"]) != list(targets["id"])


def test_pairs_come_from_predictions_or_else_from_ratings():
    table = stimuli(verbs=2, senses=3, sentences=3)

    def pairs(**options):
        return stimgen.lists(table, task="difference", **options).query("kind == 'target'")

    predicted = pairs()
    assert Counter(predicted["comparison"]) == {"same": 6, "different": 6}
    assert set(zip(predicted["comparison"], predicted["rank1"], predicted["rank2"], strict=True)) == {
        ("same", 1, 2),
        ("different", 1, 1),
    }
    assert ((predicted["sense1"] == predicted["sense2"]) == (predicted["comparison"] == "same")).all()
    ratings = [
        table[["sentence"]].assign(participant="p", task=task, rating=table["rank"].map(by_rank))
        for task, by_rank in [("naturalness", {1: 10, 2: 90, 3: 80}), ("typicality", {1: 50, 2: 20, 3: 90})]
    ]
    assert set(pairs(ratings=ratings)["rank1"]) == {3}


@pytest.mark.parametrize(("task", "count", "per_verb"), [("naturalness", 50, 2), ("difference", 30, 1)])
def test_calibration_items_from_the_papers_pilot_meet_its_criteria(shared_data, task, count, per_verb):
    pilot = shared_data / f"event-descriptions/ratings/{task}_manual.csv.gz"
    chosen = stimgen.lists(stimuli(verbs=15), task=task, pilot=pilot).query("kind == 'calibration'")
    z = chosen["pilot_z"].astype(float).groupby(chosen["verb"])
    assert len(chosen) == count and z.size().max() <= per_verb and abs(z.sum().sum() / count) < 0.05
    assert ((z.max() - z.min())[z.size() == 2] >= 0.5).all()


@pytest.mark.parametrize(
    ("content", "options", "reason"),
    [
        ("verb,sentence\n" + "".join(f"hit,S{at}\n" for at in range(30)), [], "30 items with 'hit'"),
        ("sentence\nSame.\nSame.\n", [], "rows 2 and 3 are one item"),
        ("sentence\nA cat.\nA\u00a0cat.\n", [], "rows 2 and 3 are one item"),
        ("sentence\nA caf\u00e9.\nA cafe\u0301.\n", [], "rows 2 and 3 are one item"),
        ("verb,sentence\nhit,One.\nhit,\n", [], "row 3 has no sentence"),
        (
            "item,condition,sentence\n1,a,A\n1,b,B\n2,a,C\n",
            ["--latin-square"],
            "Item 2 lacks the condition 'b'",
        ),
        ("sentence\nA\n", ["--latin-square"], "item and condition"),
        ("verb,sense,sentence\nv,1,A\nv,1,B\n", ["--task=difference"], "stimgen score"),
        ("sentence1,sentence2\nA,B\n", [], "only the difference task"),
    ],
)
def test_a_design_that_cannot_be_met_gets_the_reason(cli, write, content, options, reason):
    assert reason in cli("lists", write("s.csv", content), "--task=typicality", *options, status=1).stderr
