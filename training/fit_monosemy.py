"""Fit the shipped monosemy classifiers, and test them on the 64 target verbs of Cao et al.

Usage: python training/fit_monosemy.py    (needs PropBank)

This is `stimgen fit-monosemy` for the default model, with the fallback besides. Signals are kept in the
cache, so a second run only refits.
"""

import numpy as np

from stimgen.defaults import DEFAULT_MODEL
from stimgen.glossing.classifier import FALLBACK_FILE, FITTED
from stimgen.glossing.fit_monosemy import (
    balanced_verbs,
    fit_and_save,
    grid_search,
    nested_accuracy,
    read_signals,
    signal_sets,
)
from stimgen.glossing.verb_signals import questions_in
from stimgen.lexicon.verbset import read_verbset
from stimgen.models.prompt import load_prompt
from stimgen.resources import cache_folder
from stimgen.runner import Runner

prompt = load_prompt("monosemy", ["verb"])
questions = questions_in(prompt)
counts = balanced_verbs(400, seed=0)
runner = Runner(output=cache_folder("signals", "monosemy"), suffixes=("",))
runner.resume((runner.model_file.sha256, prompt.text))
signals = read_signals(runner, questions, list(counts))
monosemous = np.equal([*counts.values()], 1)
fit_and_save(FITTED / f"monosemy-{DEFAULT_MODEL}.json", runner.model_file, questions, signals, monosemous)
fit_and_save(FALLBACK_FILE, None, [], signals, monosemous)

types = {sense.verb: sense.columns["verb_type"] for sense in read_verbset("cao-96")}
study = {verb: kind == "monosemous" for verb, kind in types.items() if kind != "calibration"}
study_signals, study_labels = read_signals(runner, questions, list(study)), np.array([*study.values()])
for name, columns in signal_sets(len(questions)).items():
    fitted = grid_search(len(columns)).fit(signals[columns].to_numpy(), monosemous)
    held_out = fitted.score(study_signals[columns].to_numpy(), study_labels)
    print(
        f"{name}: nested {nested_accuracy(signals[columns], monosemous):.3f} on {len(counts)} verbs; "
        f"on the study's {len(study)}, held out {held_out:.3f}, "
        f"nested {nested_accuracy(study_signals[columns], study_labels):.3f}"
    )
