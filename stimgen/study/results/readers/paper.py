"""The rating files of Cao et al."""

from pathlib import Path

import pandas as pd

from stimgen.defaults import TASKS
from stimgen.errors import StimgenError


def paper_trials(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """The task and the method are in the file's name, as in naturalness_reddit.csv."""
    task, _, source = Path(name).name.lower().split(".")[0].partition("_")
    if task not in TASKS or not source:
        raise StimgenError(
            f"{name} is laid out as Cao et al.'s ratings. Name it TASK_SOURCE.csv, as theirs are."
        )
    table = table.rename(
        columns={"rater_id": "participant", "sentence_type": "kind", "pair_type": "kind"}
        | {scale: f"intended_{scale}" for scale in TASKS}
    )
    # The calibration items are the experts' sentences, in whichever file they are.
    table["source"] = pd.Series(source, table.index).where(table["kind"] != "calibration", "manual")
    if {"sense1", "sense2"} <= set(table):
        table["sense"] = table["sense1"] + " | " + table["sense2"]
    if {"intended_naturalness", "intended_typicality"} <= set(table):
        manual = "manual, " + table["intended_naturalness"] + ", " + table["intended_typicality"]
        table["condition"] = manual.where(table["source"] == "manual", table["source"])
    usual = table["participant"].value_counts().mode().max()
    return table.assign(task=task, session=table["participant"], list_length=str(usual))
