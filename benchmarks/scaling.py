"""Each command's time and peak memory at ten times a usual input, against that input. Unix only.

Usage: python benchmarks/scaling.py [COMMAND...]
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import stimgen
from speed import measure
from stimgen.english.nouns import lexicon
from stimgen.lexicon.verbset import read_verbset

MODEL = "--model smollm2-135m"
# The usual size, what it counts, and the command.
COMMANDS = {
    "sample": (4, "senses", f"sample --verbset senses.csv {MODEL} -o out.csv"),
    "glosses": (3, "verbs", f"glosses --verbset verbs.csv {MODEL} -o out.csv"),
    "examples": (2, "entries", f"examples generate --entries entries.csv {MODEL} -o out.csv"),
    "score": (60, "sentences", f"score stimuli.csv {MODEL} -o out.csv"),
    "corpus-extract": (2_000, "sentences", f"corpus-extract stimuli.csv --verb hit {MODEL} -o out.csv"),
    "check-grammar": (2_000, "words", "check-grammar words.cfg"),
    "review": (1_000, "sentences", "review stimuli.csv -o review.html"),
    "apply": (1_000, "sentences", "review stimuli.csv --apply decisions.csv -o out.csv"),
    "lists": (1_000, "sentences", "lists stimuli.csv --task typicality -o out.csv"),
    "export": (1_000, "sentences", "export lists.csv -o study"),
    "results": (60, "participants", "results sittings -o out.csv"),
    "analyze": (60, "participants", "analyze results.csv -o report.html"),
}


def write_inputs(command: str, size: int) -> None:
    senses, nouns = read_verbset("cao-96"), list(lexicon())
    rows = pd.DataFrame(
        [(each.verb, each.id, each.gloss) for each in senses], columns=["verb", "sense", "gloss"]
    )
    rows.sample(frac=1, random_state=0).head(size).to_csv("senses.csv")
    rows[["verb"]].drop_duplicates().head(size).to_csv("verbs.csv")
    rows.head(size).rename(columns={"verb": "word", "gloss": "definition"}).assign(pos="v").to_csv(
        "entries.csv"
    )
    Path("words.cfg").write_text("S -> " + " | ".join(f"'word{at}'" for at in range(size)))
    rated = command in ("results", "analyze")
    stimuli = rows.sample(6 * size if rated else size, replace=True, random_state=0)
    pairs = np.random.default_rng(0).choice(nouns, (len(stimuli), 2))
    past = {each.verb: each.forms()["past"] for each in senses}
    stimuli["sentence"] = [
        f"The {a} {past[verb]} the {b}." for verb, (a, b) in zip(stimuli["verb"], pairs, strict=True)
    ]
    stimuli.to_csv("stimuli.csv", index=False)
    stimgen.review(stimuli).assign(decision=(["keep", "drop"] * len(stimuli))[: len(stimuli)]).to_csv(
        "decisions.csv"
    )
    if rated or command == "export":
        lists = stimgen.lists(stimuli, task="typicality", output="lists.csv")
    if rated:
        write_sittings([own for _, own in lists.groupby("list")], size)
    if command == "analyze":
        stimgen.results("sittings", output="results.csv")


def write_sittings(lists: list[pd.DataFrame], count: int) -> None:
    Path("sittings").mkdir()
    random = np.random.default_rng(0)
    for person in range(count):
        trials = [
            {f"stim_{name}": cell for name, cell in item.items()}
            | {"run": person, "participant": person}
            | {"response": {"high": 90, "low": 10}.get(item["expected"], int(random.integers(101)))}
            for item in lists[person % len(lists)].to_dict("records")
        ]
        Path(f"sittings/{person}.json").write_text(json.dumps(trials))


def main(names: list[str]) -> None:
    stimgen.model(MODEL.split()[1])
    stimgen.data_fetch("embedder")
    for name in names or COMMANDS:
        usual, unit, command = COMMANDS[name]
        measured = []
        for size in (usual, 10 * usual):
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                write_inputs(name, size)
                measured.append(measure("-m", "stimgen", *command.split()))
                os.chdir(Path(folder).parent)
        (seconds, memory), (more_seconds, more_memory) = measured
        print(
            f"{name:15}{usual:6,} {unit:13}{seconds:6.1f} s, then {more_seconds / seconds:4.1f} x"
            f"{memory:7.2f} GB, then {more_memory / memory:4.1f} x",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
