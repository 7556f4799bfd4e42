import gzip
import json
from importlib.metadata import PackageNotFoundError
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stimgen import StimgenError
from stimgen.resources import atomic, file_sha256
from stimgen.tables.checkpoint import Checkpoint
from stimgen.tables.compression import zstd
from stimgen.tables.formulas import guard, unguard
from stimgen.tables.reading import read_table
from stimgen.tables.writing import SUFFIXES, check_output, write_table

CLEAN = 'verb,gloss,Note\nhit,"strike, hard",NA\nnull,café,true\n'
RECORDS = [
    {"verb": "hit", "gloss": "strike, hard", "Note": "NA"},
    {"verb": "null", "gloss": "café", "Note": "true"},
]


def read(path):
    return read_table(path, required="verb", known=["gloss"]).to_dict("records")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CLEAN),
        (
            "excel.csv",
            "\ufeffsep=;\r\nVerb;GLOSS;Note;;\r\nhit;strike, hard;NA;;\r\n;;;;\r\nnull;café;true;;\r\n",
        ),
        ("title.txt", "My verbs, 2026\n\nverb\tgloss\tNote\nhit\tstrike, hard\tNA\nnull\tcafé\ttrue"),
        ("typed.csv", 'verb, gloss, Note\n\n hit , "strike, hard", NA\nnull, café, true\n\n'),
        ("r.csv", '"","verb","gloss","Note"\n"1","hit","strike, hard",NA\n"2","null","café","true"\n'),
        ("r-table.csv", '"verb","gloss","Note"\n"1","hit","strike, hard",NA\n"2","null","café","true"\n'),
        ("r-table.txt", "verb\tgloss\tNote\n1\thit\tstrike, hard\tNA\n2\tnull\tcafé\ttrue\n"),
        ("curled.csv", CLEAN.replace('"strike, hard"', "“strike, hard”")),
        ("all-curled.csv", "“verb”,“gloss”,“Note”\r\n“hit”,“strike, hard”,NA\r\n“null”,“café”,“true”"),
        ("packed.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)),
        ("packed.csv.zst", zstd.compress(CLEAN.encode())),
        ("lines.jsonl", "\n\n".join(map(json.dumps, RECORDS)).replace('"true"', "true")),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_files_as_people_save_them(write, name, content):
    assert read(write(name, content)) == RECORDS


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.csv", "hit\nkick\n", "no column named 'verb'"),
        ("a.csv", "", "no column named 'verb'"),
        ("a.csv", "verb,Verb\n", "two columns"),
        ("a.csv", "verb,gloss\nhit,strike, hard\n", "row 2 has more cells"),
        ("a.csv", 'verb,gloss\nhit,"strike\nkick,boot\n', "not closed"),
        ("a.csv", "verb\ncafé\n".encode("cp1252"), "UTF-8"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-20], "Can't read"),
        ("a.xlsx", "verb\n", "not an Excel workbook"),
        ("a.jsonl", '{"verb": "hit"}\n[1]', "line 2"),
    ],
    ids=range(9),
)
def test_a_bad_file_gets_its_cause(write, name, content, problem):
    with pytest.raises(StimgenError, match=problem):
        read(write(name, content))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_text_survives_each_format(suffix):
    cells = ["=1+1", "@x", "-ing", "'=a", "“Stop”", "“Stop, thief”", "#N/A", "NA", "007", 'é, "b"\tc']
    table, path = pd.DataFrame({"verb": cells}), Path("new folder", f"é{suffix}")
    write_table(table, path, {"seed": 3})
    assert read(path) == table.to_dict("records")
    manifest = json.loads(Path(f"{path}.manifest.json").read_bytes())
    assert (manifest["format_version"], manifest["seed"], manifest["output"]["sha256"]) == (
        1,
        3,
        file_sha256(path),
    )


def test_spreadsheets_get_no_formula():
    table = pd.DataFrame({"verb": ["=1+1"], "score": [-1.5]})
    write_table(table, Path("a.csv"), {})
    write_table(table, Path("a.xlsx"), {})
    assert Path("a.csv").read_text(encoding="utf-8") == "\ufeffverb,score\n'=1+1,-1.5\n"
    assert openpyxl.load_workbook("a.xlsx").active["A2"].data_type == "s"


@given(st.text("'=+-@a1"))
def test_guarding_is_undone_exactly(text):
    assert unguard(guard(text)) == text
    assert not guard(text).startswith(("=", "@"))


def test_a_failed_write_keeps_the_old_file(write):
    path = write("a.csv", "old")
    with pytest.raises(OSError, match="full"), atomic(path) as temporary:
        temporary.write_text("new")
        raise OSError("disk full")
    assert [(file.name, file.read_text()) for file in path.parent.iterdir()] == [("a.csv", "old")]


@pytest.mark.parametrize(
    ("name", "problem"), [("a.doc", "must end"), ("in.csv", "an input"), ("in.csv/a.csv", "folder")]
)
def test_a_bad_output_is_refused(write, name, problem):
    with pytest.raises(StimgenError, match=problem):
        check_output(Path(name), [write("in.csv", "verb")])


def test_a_checkpoint_survives_a_cut_line_and_never_mixes_settings(caplog):
    Checkpoint(Path("a.csv"), "one").save("first", [{"sentence": "é"}])
    with next(Path().glob("*.partial")).open("a") as file:
        file.write('\n{"part": "sec')
    Checkpoint(Path("a.csv"), "one").save("third", [])
    assert Checkpoint(Path("a.csv"), "one").parts == {"first": [{"sentence": "é"}], "third": []}
    assert Checkpoint(Path("a.csv"), "two").parts == {}
    assert "other settings" in caplog.text


def test_an_unnamed_column_with_data_is_kept(write):
    assert read(write("a.csv", "verb,,gloss\nhit,x,y\n")) == [{"verb": "hit", "column_2": "x", "gloss": "y"}]


def test_a_library_that_is_installed_under_another_name_costs_no_output(monkeypatch):
    def version(name):
        if name == "llama-cpp-python":
            raise PackageNotFoundError(name)
        return "1.0"

    monkeypatch.setattr("stimgen.tables.manifest.version", version)
    write_table(pd.DataFrame({"verb": ["hit"]}), Path("a.csv"), {})
    libraries = json.loads(Path("a.csv.manifest.json").read_text())["libraries"]
    assert libraries["numpy"] == "1.0"
    assert "llama-cpp-python" not in libraries
