"""The design matrices of a formula, for a table of ratings."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from stimgen.errors import StimgenError, did_you_mean
from stimgen.study.analysis.formula import Term, name_in, parse_formula
from stimgen.tables.numbers import are_numbers, numbers

log = logging.getLogger(__name__)

DEFAULT_GROUPS = ("participant", "verb", "sense", "sentence")
MOST_COEFFICIENTS = 100
INTERCEPT = "Intercept"


class Grouping(NamedTuple):
    name: str
    codes: np.ndarray  # Each row's level.
    columns: pd.DataFrame  # The intercept, and any slopes.


@dataclass(frozen=True)
class Design:
    ratings: np.ndarray
    raters: np.ndarray
    fixed: pd.DataFrame
    groupings: list[Grouping]
    formula: str  # With the default random effects written out.
    coding: list[str]  # How each variable was coded.


def design_for(table: pd.DataFrame, formula: str, references: Mapping[str, str]) -> Design:
    parsed = parse_formula(formula)
    slopes_by_group = {_column(table, effect.group): effect.slopes for effect in parsed.random}
    if len(slopes_by_group) < len(parsed.random):
        raise StimgenError("Give each group once, with all of its slopes: (1 + a + b | participant).")
    columns = {variable: _column(table, variable) for variable in parsed.variables()}
    levels = {_column(table, name): level for name, level in references.items()}
    if unused := set(levels) - set(columns.values()):
        raise StimgenError(f"{unused.pop()} has a reference level, but is not in the formula.")
    cells = _complete_cells(table, columns.values())
    table = table.loc[cells.index]
    if table["participant"].nunique() < 2:
        raise StimgenError("The model needs two participants or more, with values for all of its variables.")

    blocks, coding = {}, []
    for variable, column in columns.items():
        blocks[variable], note = _coded(cells[column], variable.startswith("factor("), levels.get(column))
        coding.append(note)
    written = f"rating ~ {parsed.right_side}"
    if not slopes_by_group:
        slopes_by_group = {group: [] for group in _default_groups(table)}
        written += "".join(f" + (1 | {group})" for group in slopes_by_group)
    groupings = [
        Grouping(group, _codes(table, group), _matrix(slopes, blocks, table.index))
        for group, slopes in slopes_by_group.items()
    ]
    fixed = _matrix(parsed.fixed, blocks, table.index)
    _check_full_rank(fixed)
    return Design(
        ratings=table["rating"].to_numpy(float) / 100,
        raters=_codes(table, "participant"),
        fixed=fixed,
        groupings=groupings,
        formula=written,
        coding=coding,
    )


def _complete_cells(table: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
    """These columns as text, in the rows that have a value in each."""
    text = table[list(dict.fromkeys(columns))].astype(object).fillna("").astype(str)
    for column in text:  # Among numbers, NA is R's empty cell. Among words, it is a word.
        if are_numbers(text[column][~text[column].isin(["", "NA"])]):
            text[column] = text[column].replace("NA", "")
    is_complete = text.ne("").all(axis=1)
    if left_out := (~is_complete).sum():
        log.info("The model leaves out %d ratings that lack a value for one of its variables.", left_out)
    return text[is_complete]


def _check_full_rank(matrix: pd.DataFrame) -> None:
    distinct_rows = matrix.drop_duplicates().to_numpy()
    for count, effect in enumerate(matrix.columns, 1):
        if np.linalg.matrix_rank(distinct_rows[:, :count]) < count:
            raise StimgenError(
                f"The effect {effect} can't be told from the others: "
                "some combination of levels has no ratings, or two variables say the same."
            )


def _column(table: pd.DataFrame, variable: str) -> str:
    return find_column(table, name_in(variable))


def find_column(table: pd.DataFrame, name: str) -> str:
    found = name if name in table else {column.lower(): column for column in table}.get(name.lower())
    if found is None:
        raise StimgenError(f"The ratings have no column '{name}'.{did_you_mean(name, table.columns)}")
    return str(found)


def _coded(cells: pd.Series, is_factor: bool, reference: str | None) -> tuple[pd.DataFrame, str]:
    """Numbers are z-scored, unless they are a coding of two levels. Text is dummy coded."""
    name, levels = str(cells.name), sorted(set(cells), key=str.lower)
    if len(levels) < 2:
        raise StimgenError(f"{name} has only the value '{levels[0]}', so it can have no effect.")
    values = numbers(cells) if not is_factor and reference is None and are_numbers(cells) else None
    if values is not None and values.notna().all() and values.nunique() > 1:
        if len(levels) == 2:
            return values.to_frame(name), f"{name} was entered as it stands"
        return ((values - values.mean()) / values.std()).to_frame(f"{name} (z)"), f"{name} was z-scored"
    if len(levels) > MOST_COEFFICIENTS:
        raise StimgenError(f"{name} has {len(levels)} values. Make it a random effect: (1 | {name}).")
    matches = [level for level in levels if level == reference] or [
        level for level in levels if reference is None or level.lower() == reference.lower()
    ]
    if not matches:
        raise StimgenError(f"{name} has no level '{reference}'. It has: {'; '.join(levels)}.")
    dummies = {f"{name}[{level}]": (cells == level).astype(float) for level in levels if level != matches[0]}
    return pd.DataFrame(dummies), f"{name} was dummy coded, with “{matches[0]}” as the reference"


def _matrix(terms: list[Term], blocks: Mapping[str, pd.DataFrame], index: pd.Index) -> pd.DataFrame:
    if sum(np.prod([blocks[name].shape[1] for name in term]) for term in terms) > MOST_COEFFICIENTS:
        raise StimgenError(f"The formula has more than {MOST_COEFFICIENTS} coefficients.")
    columns = {INTERCEPT: np.ones(len(index))}
    for term in terms:
        for parts in product(*(blocks[name].items() for name in term)):
            columns[":".join(name for name, _ in parts)] = np.prod([values for _, values in parts], axis=0)
    return pd.DataFrame(columns)


def _codes(table: pd.DataFrame, group: str) -> np.ndarray:
    """A label such as "1" names another sense for each verb."""
    keys = table["verb"] + " " + table["sense"] if group == "sense" else table[group].astype(str)
    return np.asarray(pd.factorize(keys, use_na_sentinel=False)[0])


def _default_groups(table: pd.DataFrame) -> list[str]:
    """Those that vary, and that do not divide the ratings just as a finer one does."""
    codes = {group: _codes(table, group) for group in DEFAULT_GROUPS}
    return [
        group
        for at, group in enumerate(DEFAULT_GROUPS)
        if codes[group].any()
        and not any(np.array_equal(codes[group], codes[finer]) for finer in DEFAULT_GROUPS[at + 1 :])
    ]
