"""A full disk, a kill, an upgrade and a plain locale lose nothing."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import stimgen
from stimgen.resources import write_text
from stimgen.tables.output import Output
from studies import stimuli


def run(*arguments, prelude="", **environment):
    code = f"{prelude}\nfrom stimgen.cli import main\nmain()"
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, capture_output=True, env=os.environ | environment, check=False)


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("lists many.csv --task typicality", "out.csv"),
        ("lists many.csv --task typicality", "out.xlsx"),
        ("senses kick", "out.jsonl"),  # The table fits, and the manifest doesn't.
        ("review many.csv", "out.html"),
    ],
)
def test_a_full_disk_keeps_the_old_files(write, command, output):
    stimuli(20).to_csv("many.csv")
    old = [write(output, "old"), write(f"{output}.manifest.json", "old")]
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))"
    result = run(*command.split(), "-o", output, prelude=limit, PYTHONDONTWRITEBYTECODE="1")
    assert result.returncode == 1 and b"Error: " in result.stderr and b"Traceback" not in result.stderr
    assert [file.read_text() for file in old] == ["old", "old"] and len(list(Path().iterdir())) == 3


def test_what_a_kill_left_half_written_is_cleared_away(write):
    abandoned, in_use = write(".stimgen-0123abcd.a.csv", "x"), write(".stimgen-4567abcd.a.csv", "x")
    os.utime(abandoned, (0, 0))
    write_text(Path("a.csv"), "new")
    assert in_use.exists() and not abandoned.exists()


def test_a_run_resumes_after_an_upgrade_and_says_so(monkeypatch, caplog):
    earlier = Output("a.csv")
    earlier.resume("settings")
    earlier.checkpoint.save("first", [1])
    monkeypatch.setattr("stimgen.tables.checkpoint.__version__", "99")
    output = Output("a.csv")
    output.resume("settings")
    assert output.checkpoint.parts == {"first": [1]} and "other versions" in caplog.text
    output.deliver(pd.DataFrame({"a": [1]}), {})
    manifest = json.loads(Path("a.csv.manifest.json").read_bytes())
    assert manifest["resumed_from"][0]["stimgen"] == stimgen.__version__


@pytest.mark.parametrize(
    "command",
    [
        "sample --verb hit --calibration a.csv.manifest.json",
        "glosses --verb hit --classifier a.csv",
        "sample --verb hit --nouns a.csv",
        "score b.csv --calibration a.csv",
    ],
)
def test_no_input_is_written_over(cli, write, command):
    write("a.csv", "dog"), write("a.csv.manifest.json", "{}"), write("b.csv", "sentence\nHi.")
    assert "also an input" in cli(*command.split(), "-o", "a.csv", status=1).stderr


def test_a_locale_without_unicode_changes_nothing(write):
    write("my stimuli.csv", "sentence\nThe “chef” sautéed 餃子.\n")
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}
    assert "sautéed 餃子".encode() in run("lists", "my stimuli.csv", "--task", "typicality", **plain).stdout
    checked = run("check-grammar", write("g.lark", 'start: "a"'), "é", **plain)
    assert checked.stdout.startswith(b"rejected") and not checked.stderr


def test_the_command_for_an_extra_quotes_a_path_with_a_space():
    code = "import sys; sys.executable = '/my study/python'\nfrom stimgen.errors import require_extra\n"
    done = subprocess.run([sys.executable, "-c", code + "require_extra('x', 'absent')"], capture_output=True)
    assert b'Run: "/my study/python" -m pip install "stimgen[x]"' in done.stderr
