"""What each platform returns, as one row a trial.

A reader gives text under the items' own columns, and `session` (one sitting), `participant` and `rating`.
It may add `started`, `rt`, `list_length` and `preview`. A trial with no rating stands for its session only.
"""

import html
import json
import re
from pathlib import Path
from urllib.parse import unquote

import pandas as pd

from stimgen.defaults import TASKS
from stimgen.errors import StimgenError
from stimgen.resources import PathLike
from stimgen.study.items import KNOWN, SENTENCE_COLUMNS
from stimgen.study.list_table import LIST_COLUMNS, PREFIX, Study
from stimgen.tables.columns import set_apart
from stimgen.tables.reading import table_from, table_text
from stimgen.tables.stimuli import is_stimulus_id

HEADERS = ("rating", f"{PREFIX}id", "responseid", "v1", "psychopyversion", "trial_type")
PLAIN = "table"
_OTHER_COLUMNS = ("participant", "prolific_pid", "z", "rater_id", *KNOWN, *LIST_COLUMNS)
# Loop 3 of a question is 3_list1_1; in old files it is list1_1(3).
_LOOPED = re.compile(r"(?P<loop>\d{1,6})_.+|.+\((?P<old>\d{1,6})\)")


class NoRatings(StimgenError):
    """A file that is sound, but holds none."""


def read_trials(source: PathLike | pd.DataFrame, study: Study | None) -> tuple[str, pd.DataFrame]:
    """The platform's name, and the trials."""
    if not isinstance(source, pd.DataFrame) and not {".xlsx", ".jsonl"} & set(
        Path(str(source).lower()).suffixes
    ):
        text = table_text(Path(source).expanduser()).strip()
        if not text:
            raise NoRatings(f"{source} is empty.")
        if re.match(r"\[\s*[{\]]", text):
            return "jsPsych", _jspsych(_json_records(text, str(source)), str(source))
        if text.startswith("#") and re.search(r"(?m)^# 1\. ", text):
            return "PCIbex", _pcibex(text, str(source))
    table, name, _ = table_from(source, required=HEADERS, known=_OTHER_COLUMNS)
    if "trial_type" in table and "rating" not in table:
        return "jsPsych", _jspsych(table, name)
    if {"responseid", "v1"} & set(table) and "rating" not in table:
        return "Qualtrics", _qualtrics(table, name, study)
    if {f"{PREFIX}id", "psychopyversion"} & set(table):
        return "PsychoPy", _psychopy(table, name)
    if "rater_id" in table and {"sentence_type", "pair_type"} & set(table):
        return "Cao et al.", _paper(table, name)
    if "participant" not in table or not set(SENTENCE_COLUMNS) & set(table):
        raise StimgenError(
            f"{name} is from no known platform, and lacks the columns participant and sentence."
        )
    return PLAIN, _plain(table, name)


def _plain(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """A table that `results` wrote, or a user's own."""
    if "id" in table:
        own = table[(table["id"] != "") & ~table["id"].map(is_stimulus_id).astype(bool)]
        counts = own.groupby("id")["sentence" if "sentence" in own else "sentence1"].nunique()
        for id in counts.index[counts > 1][:1]:
            raise StimgenError(
                f"{name}: the id {id} has several sentences, but an id names one item. Rename that column."
            )
    table = table.rename(columns=set_apart(table.columns, ["session", "started", "preview", "feedback"]))
    return table.assign(session=table["participant"])


def _items_of(table: pd.DataFrame) -> pd.DataFrame:
    own = table[[column for column in table if column.startswith(PREFIX)]]
    return own.rename(columns=lambda column: column.removeprefix(PREFIX))


def _not_ours(name: str, platform: str) -> NoRatings:
    return NoRatings(
        f"{name} looks like {platform} data, but has no ratings from a study of `stimgen export`."
    )


def _json_records(text: str, name: str) -> pd.DataFrame:
    """JATOS joins its participants' arrays into one file."""
    records, at, space = [], 0, re.compile(r"\s*")
    try:
        while at < len(text):
            trials, at = json.JSONDecoder().raw_decode(text, at)
            records += [
                {key: "" if cell is None else str(cell) for key, cell in trial.items()} for trial in trials
            ]
            at += len(space.match(text, at)[0])  # type: ignore[index]
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise StimgenError(f"{name} is cut off, or is not jsPsych's JSON.") from None
    return pd.DataFrame(records, range(1, len(records) + 1), dtype=object).fillna("")


def _jspsych(table: pd.DataFrame, name: str) -> pd.DataFrame:
    if not {f"{PREFIX}id", "run", "participant", "response"} <= set(table):
        raise _not_ours(name, "jsPsych")
    table = table[~table[f"{PREFIX}id"].isin(["", f"{PREFIX}id"])]  # Joined files repeat their header.
    own = table.reindex(columns=["run", "participant", "started", "response", "rt"], fill_value="")
    own[["response", "rt"]] = own[["response", "rt"]].replace("null", "")
    return _items_of(table).assign(**own.rename(columns={"run": "session", "response": "rating"}))


def _pcibex(text: str, name: str) -> pd.DataFrame:
    """Comments declare the columns, and may declare any of them anew further down."""
    columns: dict[int, str] = {}
    records = {}
    for number, line in enumerate(text.splitlines(), 1):
        if declared := re.fullmatch(r"# (\d{1,4})\. (.*?)\.?,*\s*", line):
            columns[int(declared[1]) - 1] = declared[2]
        elif line.strip(", ") and not line.startswith("#"):
            cells = line.split(",")
            record = {columns.get(at, ""): html.unescape(unquote(cell)) for at, cell in enumerate(cells)}
            if record.get("Parameter") == "Choice" and f"{PREFIX}id" in record:
                # Results are sent once a sitting, with the time and a hash of the address.
                session = "-".join(cells[:2])
                participant = record.get("participant", "")
                records[number] = {
                    column: record[column] for column in record if column.startswith(PREFIX)
                } | {
                    "session": session,
                    "participant": session if participant in ("", "undefined", "NULL") else participant,
                    "started": cells[0],
                    "rating": "" if record.get("Value") == "NA" else record.get("Value", ""),
                }
    if not records:
        raise _not_ours(name, "PCIbex")
    table = pd.DataFrame(list(records.values()), list(records), dtype=object).fillna("")
    table["session"] += table["participant"]
    return _items_of(table).assign(**table[["session", "participant", "started", "rating"]])


def _qualtrics(table: pd.DataFrame, name: str, study: Study | None) -> pd.DataFrame:
    if study is None:
        raise StimgenError(
            f"{name} is from Qualtrics, whose files lack the sentences. Give the lists with --lists."
        )
    rows = table.to_dict("index")
    questions: dict[str, str] = next(iter(rows.values()), {})
    # In old files the first columns are V1, V2 and so on, and the second row has their names.
    names = {
        column: questions[column] if re.fullmatch(r"[vV]\d+", column) else column for column in questions
    }
    positions = {
        column: (number, int(looped["loop"] or looped["old"]))
        for column in table
        if (looped := _LOOPED.fullmatch(column)) and (number := _list_of(column, study)) is not None
    }
    if not positions:
        raise StimgenError(
            f"{name} has no column such as 1_list1_1. Name each list's slider question list1, list2…"
        )
    ids = {item["id"] for items in study.lists.values() for item in items}
    for column, (number, loop) in positions.items():
        # Under a looped column's name, Qualtrics repeats the loop's first field, which is our id.
        named = ids.intersection(html.unescape(questions.get(column, "")).split(" - "))
        expected = {item["id"] for item in study.lists.get(number, [])[loop - 1 : loop]}
        if named and expected and not named & expected:
            raise StimgenError(f"{name}: {column} is the item {named.pop()}, but not so in these lists.")
    trials, numbers = [], []
    for at, row in rows.items():
        about = {names[column].lower(): cell for column, cell in row.items()}
        response = about.get("responseid", "")
        if response.lower().replace(" ", "") == "responseid" or "ImportId" in response:
            continue
        session = {
            "session": response,
            "participant": about.get("prolific_pid") or response,
            "started": about.get("startdate", ""),
            "preview": "yes" if about.get("status") in ("1", "2", "Survey Preview", "Survey Test") else "",
        }
        own = [session | {"rating": ""}]
        for column, (number, loop) in positions.items():
            if row[column] not in ("", "-99"):  # Qualtrics's code for seen but unanswered.
                if not 1 <= loop <= len(study.lists.get(number, ())):
                    raise StimgenError(f"{name} has the column {column}, but the lists have no such item.")
                own.append(study.lists[number][loop - 1] | session | {"rating": row[column]})
        trials += own
        numbers += [at] * len(own)
    return pd.DataFrame(trials, numbers, dtype=object).fillna("")


def _list_of(column: str, study: Study) -> int | None:
    """With one list, the slider need not be renamed."""
    if named := re.search(r"(?i)(?:^|_)list(\d{1,6})(?:_1)?(?:\(|$)", column):
        return int(named[1])
    return (
        next(iter(study.lists)) if len(study.lists) == 1 and re.search(r"Q(ID)?\d+_1(\(|$)", column) else None
    )


def _psychopy(table: pd.DataFrame, name: str) -> pd.DataFrame:
    if table.empty:
        raise _not_ours(name, "PsychoPy")
    # Newer versions write slider.response again as trials.slider.response.
    named = [column for column in table if column.endswith(".response")]
    sliders = table[[column for column in named if column.partition(".")[2] not in named]].replace("None", "")
    is_item = table.get(f"{PREFIX}id", pd.Series("", table.index)) != ""
    for row in table.index[is_item & (sliders.ne("").sum(axis=1) > 1)][:1]:
        raise StimgenError(
            f"{name}, row {row} has several responses: {', '.join(sliders)}. Remove the others."
        )
    about = table.reindex(columns=["participant", "date"], fill_value="")
    started = about["date"].replace("", name)
    return _items_of(table).assign(
        session=about["participant"] + started,
        participant=about["participant"].where(about["participant"] != "", started),
        started=about["date"],
        rating=pd.Series(["".join(cells) for cells in sliders.to_numpy()], table.index).where(is_item, ""),
    )


def _paper(table: pd.DataFrame, name: str) -> pd.DataFrame:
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
