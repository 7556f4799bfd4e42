"""Tables as spreadsheets, R and busy folders leave them."""

import shutil
import tracemalloc
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import stimgen
from stimgen import StimgenError
from stimgen.corpus.streams import corpus_files
from stimgen.tables.numbers import numbers
from stimgen.tables.reading import read_table
from stimgen.tables.writing import write_table

RATINGS = "participant,sentence,rating\nann,One.,20\nann,Two.,80\nbo,One.,30\nbo,Two.,90\n"


def targets(source, **options):
    table = stimgen.lists(source, task="typicality", calibration_count=0, **options)
    return table[table["kind"] == "target"].sort_values("sentence")


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["82,9", "1,204"], [82.9, 1.204]),
        (["1,204,500", "1,204"], [1_204_500, 1_204]),
        (["1,204.5", "12,500"], [1_204.5, 12_500]),
        (["0,125", "3"], [0.125, 3]),
    ],
)
def test_a_column_decides_what_its_commas_mark(cells, values):
    assert numbers(pd.Series(cells, name="frequency")).tolist() == values


def test_an_ambiguous_number_is_refused_only_where_it_is_needed(write):
    with pytest.raises(StimgenError, match=r"frequency, '12,500' could be 12500 or 12\.500"):
        numbers(pd.Series(["12,500", "950"], name="frequency"))
    table = targets(write("a.csv", 'sentence,rank\nOne.,"1,204"\nTwo.,87'))
    assert table["rank"].tolist() == ["1,204", "87"]


def test_a_merged_cell_counts_in_each_of_its_rows():
    book = workbook(
        Items=[["verb", "set", "sentence"], ["hit", 1, "A."], [None, None, "B."], ["cut", None, "C."]]
    )
    book["Items"].merge_cells("A2:A3")
    book["Items"].merge_cells("B2:B4")
    book.save("a.xlsx")
    assert targets("a.xlsx")[["verb", "set"]].to_numpy().tolist() == [["hit", 1], ["hit", 1], ["cut", 1]]


def test_the_sheet_with_the_needed_columns_is_read():
    design = [[item, condition, f"{item}{condition}."] for item in (1, 2) for condition in "ab"]
    workbook(
        Notes=[["Made in March"]],
        Fillers=[["sentence"], ["It rained."]],
        Items=[["item", "condition", "sentence"], *design],
    ).save("a.xlsx")
    assert targets("a.xlsx", latin_square=True)["sentence"].tolist() == ["1a.", "1b.", "2a.", "2b."]


def test_a_stray_cell_costs_little_memory():
    book = workbook(Items=[["sentence"], ["One."]])
    book["Items"]["XFD20000"] = " "
    book.save("a.xlsx")
    tracemalloc.start()
    table = read_table(Path("a.xlsx"), required="sentence")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert table.to_dict("list") == {"sentence": ["One."]}
    assert peak < 30_000_000


@pytest.mark.parametrize(
    ("name", "content", "sentences"),
    [
        (
            "a.tsv",
            'verb\tsentence\nask\t"Why?" asked Jo.\nsay\tShe said "no.\n',
            ['"Why?" asked Jo.', 'She said "no.'],
        ),
        ("a.csv", 'verb,sentence\nask,"Why?" asked Jo.\n', ['"Why?" asked Jo.']),
        (
            "a.csv",
            "sentence\nIf it snows, we ski.\nIt cost 1,000 euros.\n",
            ["If it snows, we ski.", "It cost 1,000 euros."],
        ),
        ("a.txt", 'sentence\n"Run," I said.\n"Well, then."\n', ['"Run," I said.', "Well, then."]),
    ],
    ids=range(4),
)
def test_quotes_and_commas_of_prose_are_text(write, name, content, sentences):
    assert read_table(write(name, content), required="sentence")["sentence"].tolist() == sentences


def test_last_columns_with_no_name_are_kept(write):
    table = targets(write("a.csv", "sentence,,,\nOne.,odd,,\nTwo.,,seen,\n"))
    assert table.filter(like="column_").to_dict("list") == {"column_2": ["odd", ""], "column_3": ["", "seen"]}


def test_rs_na_is_no_verb_and_no_decision(write):
    source = write("a.csv", "id,verb,sentence\na,NA,It rained.\nb,NA,It snowed.\nc,NA,It hailed.\n")
    # As a verb, it could not be kept from coming twice in a row.
    assert len(targets(source)) == 3
    sheet = write("sheet.csv", '"","id","decision"\n"1","a","drop"\n"2","b",NA\n"3","c",NA\n')
    assert stimgen.review(source, apply=sheet)["id"].tolist() == ["b", "c"]


def test_ids_are_matched_after_a_spreadsheet_took_their_zeros(write):
    source = write("a.csv", "id,sentence\n007,One.\n010,Two.\n1.10,Three.\n")
    sheet = write("sheet.csv", "id,decision\n7,keep\n10,drop\n1.1,keep\n")
    assert stimgen.review(source, apply=sheet)["id"].tolist() == ["007", "1.10"]
    with pytest.raises(StimgenError, match=r"7 could be 07 or 007.*zeros"):
        stimgen.review(write("b.csv", "id,sentence\n07,One.\n007,Two.\n"), apply=sheet)


def test_a_cell_past_the_limit_is_named_with_its_row(write):
    with pytest.raises(StimgenError, match="row 3: a cell may have 131,072 characters"):
        targets(write("a.csv", f"sentence,note\nOne.,\nTwo.,{'x' * 140_000}\n"))
    with pytest.raises(StimgenError, match="holds 32,767 at most"):
        targets(write("b.csv", f"sentence,note\nOne.,{'x' * 40_000}\n"), output="out.xlsx")
    assert not Path("out.xlsx").exists()


@pytest.mark.parametrize(
    ("step", "advice"),
    [
        ("tables.reading.table_text", "while reading a.csv"),
        ("study.lists.lists.dealt", "split a large input"),
    ],
)
def test_a_table_that_fills_the_memory_is_not_blamed_on_a_model(cli, write, monkeypatch, step, advice):
    def run_out(*_):
        raise MemoryError

    monkeypatch.setattr(f"stimgen.{step}", run_out)
    write("a.csv", "sentence\nOne.")
    message = cli("lists", "a.csv", "--task", "typicality", status=1).stderr
    assert advice in message and "model" not in message


@pytest.fixture
def ratings(write):
    Path("ratings").mkdir()
    write("ratings/day1.csv", RATINGS)
    return Path("ratings")


def test_results_saved_among_the_ratings_count_once(ratings):
    first = stimgen.results(ratings, output=ratings / "results.csv")
    assert len(first) == 4
    pd.testing.assert_frame_equal(stimgen.results(ratings), first)
    shutil.copy(ratings / "results.csv", ratings / "no manifest.csv")
    pd.testing.assert_frame_equal(stimgen.results(ratings), first)
    assert stimgen.analyze(ratings)["reliability"]["ratings"].tolist() == [4]


def test_excels_lock_file_is_skipped(ratings, write):
    write("ratings/~$day1.xlsx", b"\x03Ann" + bytes(160))
    assert len(stimgen.results(ratings)) == len(stimgen.results(sorted(ratings.iterdir()))) == 4


def test_a_users_own_expected_and_z_are_kept(write):
    text = "participant,sentence,rating,expected,z\nann,One.,20,bad,0.50\nann,Two.,80,good,7\n"
    table = stimgen.results(write("a.csv", text))
    assert table[["expected", "input_z"]].to_numpy().tolist() == [["bad", "0.50"], ["good", "7"]]
    assert table["z"].tolist() == [-0.7071, 0.7071]


def test_a_corpus_file_is_never_the_output(write):
    Path("news").mkdir()
    story = write("news/may.csv", "text\nA truck hit the bridge.\n")
    for corpus in ("news", story):
        with pytest.raises(StimgenError, match="also an input"):
            stimgen.corpus_extract(corpus, "hit", output="news/may.csv")
    assert story.read_text() == "text\nA truck hit the bridge.\n"


def test_an_earlier_output_is_no_part_of_the_corpus(write):
    Path("news").mkdir()
    output = Path("news/hit.csv")
    write_table(
        pd.DataFrame({"sentence": ["A truck hit the bridge."]}), output, {"command": "corpus-extract"}
    )
    write("news/hit.csv.0123456789.partial", "{}")
    write("news/hit.csv.txt", "A file whose name only begins as the output's does.")
    assert corpus_files(["news"], output) == [Path("news/hit.csv.txt")]
