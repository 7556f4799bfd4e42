import io
import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import stimgen
from stimgen.resources import shipped

STIMGEN = [sys.executable, "-m", "stimgen"]
COLUMNS = (
    "id verb sense gloss sentence subject object source rank surprisal naturalness typicality sense_fit flags"
)


def table_of(result):
    return pd.read_csv(io.StringIO(result.stdout), keep_default_na=False)


def test_the_paper_method_on_a_real_model(cli, small_model):
    table = table_of(
        cli("sample", "--verb", "hit", "--sense", "hit.01", "--method", "paper", "--model", small_model)
    )
    assert list(table.columns) == [*COLUMNS.split(), "prompt_surprisal"]
    assert table["rank"].tolist() == [1, 2, 3, 4]
    assert table["sentence"].is_unique and table["id"].is_unique
    assert table["prompt_surprisal"].is_monotonic_increasing
    assert table["sentence"].equals("The " + table["subject"] + " hit the " + table["object"] + ".")
    assert set(table["typicality"]) == {""}


def test_rows_depend_on_the_seed_and_not_on_other_senses(small_model):
    def rows(**options):
        table = stimgen.sample(
            method="paper", model=small_model, n=10, sampling=stimgen.Sampling(candidates=10), **options
        )
        return table[table["sense"] == "kick.01"].to_csv(index=False)

    alone = rows(verb="kick")
    assert rows(verbset=pd.DataFrame({"verb": ["chop", "kick"]})) == alone
    assert rows(verb="kick", seed=1) != alone


@pytest.mark.parametrize("grammar", shipped("grammar"))
def test_each_grammar_on_llama_2s_vocabulary(tiny_llama2, grammar):
    sampling = stimgen.Sampling(top_k=0, min_p=0, top_p=1, max_tokens=60)
    table = stimgen.sample(
        "throw", gloss="toss", method="paper", grammar=grammar, model=tiny_llama2, sampling=sampling
    )
    assert stimgen.check_grammar(grammar, table["sentence"], verb="throw")["accepted"].all()
    # Nothing makes a random model end a clause of any length.
    assert len(table) == 4 or grammar == "that-clause"


def test_a_weighted_grammar_with_open_nouns(small_model, write):
    grammar = write(
        "weighted.pcfg",
        """
        S -> D SUBJECT '{past}' D OBJECT [1.0]
        D -> 'the' [0.999] | 'a' [0.001]
        SUBJECT -> NOUN [1.0]
        OBJECT -> NOUN [1.0]
        """,
    )
    table = stimgen.sample(sense="kick.01", method="paper", grammar=grammar, model=small_model)
    assert len(table) == 4
    assert table["sentence"].equals("the " + table["subject"] + " kicked the " + table["object"])


def test_a_sense_that_falls_short_gives_what_it_has(cli, tiny_llama2, write):
    grammar = write("two.cfg", "S -> 'it' '{past}'")
    result = cli(
        "sample", "--sense", "kick.01", "--method", "paper", "--grammar", grammar, "--model", tiny_llama2
    )
    assert table_of(result)["sentence"].tolist() == ["it kicked"]
    assert "kick.01 has only 1 of 4" in result.stderr


def test_output_has_a_manifest_and_the_users_columns(cli, tiny_llama2, write):
    write("my verbs.csv", "Verb;Gloss;Group;rank\nzorch;=burn;NA;9\n")
    cli(
        "sample",
        "--verbset",
        "my verbs.csv",
        "--method",
        "paper",
        "--seed",
        "7",
        "--model",
        tiny_llama2,
        "-o",
        "out.xlsx",
    )
    table = pd.read_excel("out.xlsx", keep_default_na=False, dtype=str)
    assert table.loc[0, ["gloss", "Group", "rank", "input_rank"]].tolist() == ["=burn", "NA", "1", "9"]
    manifest = json.loads(Path("out.xlsx.manifest.json").read_bytes())
    assert (manifest["seed"], manifest["options"]["top_k"]) == (7, 40)
    assert set(manifest["inputs"]) == {"grammar", "prompt", "verbset"}
    assert re.fullmatch("[0-9a-f]{64}", manifest["model"]["sha256"])


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_resumes_to_the_same_table(cli, tiny_llama2, write, stop):
    write("verbs.csv", "verb\nbreak\nhit\npass\n")
    command = ["sample", "--verbset", "verbs.csv", "--method", "paper", "--model", str(tiny_llama2), "-o"]
    with subprocess.Popen(
        [*STIMGEN, *command, "resumed.csv"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores Ctrl-C.
    ) as process:
        while process.poll() is None and not any(file.stat().st_size for file in Path().glob("*.partial")):
            time.sleep(0.01)
        process.send_signal(getattr(signal, stop))
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert not Path("resumed.csv").exists()
    assert "Resuming" in cli(*command, "resumed.csv").stderr
    cli(*command, "whole.csv")
    assert Path("resumed.csv").read_bytes() == Path("whole.csv").read_bytes()
    assert not list(Path().glob("*.partial"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--verb hit --grammar broken.lark", "broken.lark, line 1, column 12"),
        ("--verb hit --grammar transitiv", "Did you mean: transitive"),
        ("--verb hit --prompt prompt.txt", "{glos}"),
        ("--verb hit -n 0", "n must be"),
        ("--verb hit --top-k 5", "need --method paper"),
        ("--verb hit --method paper --spare 2", "need --method search"),
        ("--verb hit --nouns missing.txt", "missing.txt"),
        ("--verb hit --nouns dog --exclude dogs", "No noun is left"),
        ("--verb clean --grammar intransitive --object floor", "no slot 'object'"),
        ("--verb hit --top-p nan", "top_p must be"),
        ("--verb hit --threads 0", "threads must be"),
        ("--verb hit -o out.doc", "must end in"),
        ("--verb hit --verbset cao-96", "not both"),
        ("--gloss strike", "Give a verb"),
    ],
)
def test_bad_input_is_refused_before_a_model_is_looked_for(cli, write, arguments, message):
    write("broken.lark", 'start: "a" )')
    write("prompt.txt", "Say {glos}:")
    assert message in cli("sample", "--model", "missing", *arguments.split(), status=1).stderr


def test_check_grammar_exits_by_whether_every_text_is_accepted(cli):
    good, check = "The dog ate the bone.", ("check-grammar", "transitive", "--verb", "eat")
    assert "subject: dog" in cli(*check, good).stdout
    assert "ends too early" in cli(*check, good, good[:-1], status=1).stdout
    assert "character 22" in cli(*check, good + " ", status=1).stdout
    assert "is valid" in cli("check-grammar", "passive").stdout
    assert "--verb" in cli("check-grammar", "passive", good, status=1).stderr


def test_senses_writes_a_verb_set(cli, propbank, tiny_llama2):
    assert table_of(cli("senses", "look", "up"))["sense"].tolist() == ["look_up.05"]
    cli("senses", "melt", "-o", "melt.csv")
    assert set(stimgen.sample(verbset="melt.csv", method="paper", model=tiny_llama2)["sense"]) == {"melt.01"}


def test_data_lists_and_copies(cli):
    installed = table_of(cli("data")).set_index("name")["installed"]
    assert installed[["propbank", "smollm2-1.7b", "cao-96"]].tolist() == [False, False, True]
    cli("data", "copy", "passive")
    assert Path("passive.lark").read_bytes() == shipped("grammar")["passive"].read_bytes()
    assert "exists already" in cli("data", "copy", "passive", status=1).stderr


def test_a_terminal_gets_a_readable_table(capsys, monkeypatch):
    from stimgen.cli.printing import print_table

    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    table = pd.DataFrame({"sense": "hit.01", "sentence": ["[bold]A :dog:"], "score": 1.234, "flags": ""})
    print_table(table, ["sentence", "score", "flags"], group_by=["sense"])
    plain = re.sub(r"\x1b\[\d*m", "", capsys.readouterr().out)
    assert plain.split() == ["hit.01", "sentence", "score", "[bold]A", ":dog:", "1.2"]


@pytest.mark.parametrize("command", [[], ["sample"]])
def test_help_imports_nothing_heavy(command):
    arguments = [sys.executable, "-X", "importtime", *STIMGEN[1:], *command, "--help"]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip().split(".")[0] for line in imports.splitlines()}
    assert "click" in imported
    assert not imported & {
        "numpy",
        "pandas",
        "llama_cpp",
        "lark",
        "nltk",
        "huggingface_hub",
        "rich",
        "lemminflect",
    }
