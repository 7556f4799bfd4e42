"""Any column of a user's comes out of `score`, `review` and `lists` as it went in."""

import csv
import datetime
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import stimgen
from stimgen.tables.formulas import guard

SENTENCES = ["The cook stirred the soup.", "The dog chased the ball.", "The girl opened the door."]
# stimgen writes a subject_frequency too, but these commands don't need its numbers.
NAMES = ["Note", "my count", "set", "condition_2", "subject_frequency", "Größe"]
TRICKY_TEXT = [
    *["101", "007", "1.10", "12,500", "1,204", "82,9", "1e5", "-3", "+49", "12345678901234567890"],
    *["NA", "null", "true", "TRUE", "nan", "#N/A", "=1+1", "-ing", "2024-03-05", " padded ", " "],
    *['"Stop," he said.', "“a, b”", "a;b|c", "two\nlines", "tab\there", "e\u0301"],
]


class Stored(NamedTuple):
    value: Any
    data_type: str
    number_format: str


def formatted(values, data_type, *number_formats):
    return st.builds(Stored, values, st.just(data_type), st.sampled_from(number_formats))


texts = st.sampled_from(TRICKY_TEXT) | st.text('ab 01,.;"“”=-é\n', min_size=1, max_size=6)
days = st.dates(datetime.date(1901, 1, 1), datetime.date(2100, 1, 1))
seconds = st.times().map(lambda time: time.replace(microsecond=0, fold=0))
sheet_cells = st.one_of(
    st.just(Stored(None, "n", "General")),
    formatted(texts, "s", "General", "@"),
    formatted(st.booleans(), "b", "General"),
    formatted(st.integers(-(10**15), 10**15), "n", "General", "000", "#,##0"),
    formatted(st.floats(allow_nan=False, allow_infinity=False), "n", "General", "0.00", "0%"),
    formatted(st.sampled_from(["#N/A", "#DIV/0!", "#REF!"]), "e", "General"),
    formatted(days, "d", "dd.mm.yyyy", "d-mmm"),
    formatted(st.builds(datetime.datetime.combine, days, seconds), "d", "yyyy-mm-dd h:mm:ss"),
    formatted(seconds, "d", "h:mm:ss"),
    formatted(st.integers(1, 10**6).map(lambda count: datetime.timedelta(seconds=count)), "d", "[h]:mm:ss"),
)


def columns_of(cells):
    column = st.lists(cells, min_size=len(SENTENCES), max_size=len(SENTENCES))
    return st.dictionaries(st.sampled_from(NAMES), column, min_size=1)


def write_workbook(path, columns):
    book = openpyxl.Workbook()
    book.active.append(["sentence", *columns])
    for row, sentence in enumerate(SENTENCES, 2):
        book.active.cell(row, 1, sentence)
    for column, cells in enumerate(columns.values(), 2):
        for row, stored in enumerate(cells, 2):
            # As text, since openpyxl rounds a float that it writes.
            value = repr(stored.value) if isinstance(stored.value, float) else stored.value
            cell = book.active.cell(row, column, value)
            cell.data_type, cell.number_format = stored.data_type, stored.number_format
    book.save(path)


def workbook_rows(path):
    header, *rows = openpyxl.load_workbook(path).active.iter_rows()
    return [
        {
            name.value: Stored(cell.value, cell.data_type, cell.number_format)
            for name, cell in zip(header, row, strict=True)
        }
        for row in rows
    ]


def write_csv(path, columns):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["sentence", *columns], *zip(SENTENCES, *columns.values(), strict=True)])


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def own_cells(rows, names):
    return {row["sentence"]: [row[name] for name in names] for row in rows}


@pytest.fixture(params=["score", "review", "lists"])
def command(request):
    """With the number of tables to try, which is small where each loads a model."""
    if request.param == "review":
        return lambda path, output: stimgen.review(path, apply=kept(path), output=output), 30
    if request.param == "lists":
        return lambda path, output: stimgen.lists(path, task="typicality", output=output), 30
    request.getfixturevalue("embedder")
    model = request.getfixturevalue("tiny_llama2")
    return lambda path, output: stimgen.score(path, model=model, threads=1, output=output), 6


def kept(path):
    return stimgen.review(path).assign(decision="keep")


def test_a_workbooks_cells_keep_their_values_types_and_formats(command):
    run, tries = command
    mixed = [
        Stored("101", "s", "General"),
        Stored(0.1 + 0.2, "n", "0.00"),
        Stored(datetime.date(2024, 3, 5), "d", "dd.mm.yyyy"),
    ]
    others = [Stored(True, "b", "General"), Stored("#N/A", "e", "General"), Stored("#N/A", "s", "General")]

    @settings(max_examples=tries)
    @given(columns_of(sheet_cells))
    @example({"Note": mixed, "set": others})
    def check(columns):
        with tempfile.TemporaryDirectory() as folder:
            source, output = Path(folder, "in.xlsx"), Path(folder, "out.xlsx")
            write_workbook(source, columns)
            run(source, output)
            before, after = (own_cells(workbook_rows(path), columns) for path in (source, output))
        assert {sentence: after[sentence] for sentence in before} == before

    check()


def test_a_csv_files_cells_keep_their_text(command):
    """The one change is the apostrophe that stops a spreadsheet from running a cell."""
    run, tries = command

    @settings(max_examples=tries)
    @given(columns_of(texts | st.just("")))
    @example({"subject_frequency": ["12,500", "950", "1,020"], "Note": ["007", "NA", "1.10"]})
    @example({"Note": ["two\n“a, b”\nlines", "ends in, ", " starts with a space"]})
    def check(columns):
        with tempfile.TemporaryDirectory() as folder:
            source, output = Path(folder, "in.csv"), Path(folder, "out.csv")
            write_csv(source, columns)
            run(source, output)
            before, after = (own_cells(csv_rows(path), columns) for path in (source, output))
        for sentence, cells in before.items():
            assert after[sentence] == [guard(cell) for cell in cells]

    check()


def test_a_dataframes_columns_keep_their_types(command):
    run, _ = command
    own = pd.DataFrame(
        {
            "count": [1, 2, 2**60],
            "weight": [0.1 + 0.2, None, 1e-20],
            "checked": [True, False, True],
            "added": pd.to_datetime(["2024-03-05", "2024-03-14", None]),
            "code": ["101", "007", "NA"],
            "level": pd.Categorical(["low", "high", "low"]),
        }
    )
    result = run(own.assign(sentence=SENTENCES), None).set_index("sentence").loc[SENTENCES]
    # The rows that `lists` adds have gaps, so NumPy's integers and booleans become pandas's own.
    pd.testing.assert_frame_equal(
        result[own.columns].reset_index(drop=True).convert_dtypes(), own.convert_dtypes()
    )
