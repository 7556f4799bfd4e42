"""PsychoPy's data file, one for each participant."""

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.study.list_table import PREFIX
from stimgen.study.results.readers.exported import items_of, not_ours


def psychopy_trials(table: pd.DataFrame, name: str) -> pd.DataFrame:
    if table.empty:
        raise not_ours(name, "PsychoPy")
    # Newer versions write slider.response again as trials.slider.response.
    named = [column for column in table if column.endswith(".response")]
    sliders = table[[column for column in named if column.partition(".")[2] not in named]].replace("None", "")
    is_item = table.get(f"{PREFIX}id", pd.Series("", table.index)) != ""
    if len(unclear := table[is_item & (sliders.ne("").sum(axis=1) > 1)]):
        raise StimgenError(
            f"{name}, row {unclear.index[0]} has several responses: {', '.join(sliders)}. Remove the others."
        )
    about = table.reindex(columns=["participant", "date"], fill_value="")
    started = about["date"].replace("", name)
    return items_of(table).assign(
        session=about["participant"] + started,
        participant=about["participant"].where(about["participant"] != "", started),
        started=about["date"],
        rating=pd.Series(["".join(cells) for cells in sliders.to_numpy()], table.index).where(is_item, ""),
    )
