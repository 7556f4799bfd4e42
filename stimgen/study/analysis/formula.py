"""A model formula in lme4's notation, as design matrices. It is parsed, never evaluated."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from stimgen.errors import StimgenError, did_you_mean
from stimgen.tables.reading import numbers

log = logging.getLogger(__name__)

DEFAULT_GROUPS = ("participant", "verb", "sense", "sentence")
MOST_COEFFICIENTS = 100
MOST_CROSSED = 5
INTERCEPT = "Intercept"
_RANDOM = re.compile(r"\(((?:[^()|]|\([^()|]*\))*)\|([^()|]*)\)")
_VARIABLE = re.compile(r"factor\((?P<factor>[^()]+)\)|(?P<plain>[^()|~/^]+)")

Term = tuple[str, ...]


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
    if len(formula) > 1_000:
        raise StimgenError("The formula may have 1,000 characters at most.")
    right = re.sub(r"(?i)^\s*(rating\s*)?~", "", formula)
    fixed = _terms(_RANDOM.sub("1", right))
    random = {_column(table, group): _terms(slopes) for slopes, group in _RANDOM.findall(right)}
    if len(random) < len(_RANDOM.findall(right)):
        raise StimgenError("Give each group once, with all of its slopes: (1 + a + b | participant).")
    variables = list(
        dict.fromkeys(name for terms in [fixed, *random.values()] for term in terms for name in term)
    )
    columns = {name: _column(table, name) for name in variables}
    levels = {_column(table, name): level for name, level in references.items()}
    if unused := set(levels) - set(columns.values()):
        raise StimgenError(f"{unused.pop()} has a reference level, but is not in the formula.")
    text = table[list(dict.fromkeys(columns.values()))].astype(object).fillna("").astype(str)
    for column in text:  # Among numbers, NA is R's empty cell. Among words, it is a word.
        if numbers(text[column][~text[column].isin(["", "NA"])]).notna().all():
            text[column] = text[column].replace("NA", "")
    if not (complete := text.ne("").all(axis=1)).all():
        log.info(
            "The model leaves out %d ratings that lack a value for one of its variables.", (~complete).sum()
        )
    table = table[complete]
    if table["participant"].nunique() < 2:
        raise StimgenError("The model needs two participants or more, with values for all of its variables.")
    coded = {
        name: _coded(text[column][complete], name.startswith("factor("), levels.get(column))
        for name, column in columns.items()
    }
    blocks = {name: block for name, (block, _) in coded.items()}
    groupings = [
        Grouping(group, _codes(table, group), _matrix(terms, blocks, table.index))
        for group, terms in (random or {group: [] for group in _default_groups(table)}).items()
    ]
    matrix = _matrix(fixed, blocks, table.index)
    for count in range(2, matrix.shape[1] + 1):
        if np.linalg.matrix_rank(matrix.drop_duplicates().iloc[:, :count].to_numpy()) < count:
            raise StimgenError(
                f"The effect {matrix.columns[count - 1]} can't be told from the others: "
                "some combination of levels has no ratings, or two variables say the same."
            )
    written = right.strip() + ("" if random else "".join(f" + (1 | {each.name})" for each in groupings))
    ratings, raters = table["rating"].to_numpy(float) / 100, _codes(table, "participant")
    return Design(
        ratings, raters, matrix, groupings, f"rating ~ {written}", [note for _, note in coded.values()]
    )


def _terms(text: str) -> list[Term]:
    terms: dict[frozenset[str], Term] = {}
    for part in map(str.strip, text.split("+")):
        if part == "1":
            continue
        crossed = [[name.strip() for name in factor.split(":")] for factor in part.split("*")]
        if sum(map(len, crossed)) > MOST_CROSSED or not all(
            _VARIABLE.fullmatch(name) and name not in ("0", "-1") for factor in crossed for name in factor
        ):
            raise StimgenError(
                f"Can't read '{part}' in the formula. "
                "It takes a + b, a * b, a:b, factor(a), and (1 + a | group)."
            )
        for size in range(1, len(crossed) + 1):
            for factors in combinations(crossed, size):
                term = tuple(dict.fromkeys(name for factor in factors for name in factor))
                terms.setdefault(frozenset(term), term)
    for term in terms.values():
        if len(term) > 1 and any(frozenset(part) not in terms for part in combinations(term, len(term) - 1)):
            raise StimgenError(
                f"The interaction {':'.join(term)} needs its parts too. Write {' * '.join(term)}."
            )
    return sorted(terms.values(), key=len)


def _column(table: pd.DataFrame, variable: str) -> str:
    return find_column(table, re.sub(r"^factor\((.*)\)$", r"\1", variable.strip()).strip())


def find_column(table: pd.DataFrame, name: str) -> str:
    found = name if name in table else {column.lower(): column for column in table}.get(name.lower())
    if found is None:
        raise StimgenError(f"The ratings have no column '{name}'.{did_you_mean(name, table.columns)}")
    return str(found)


def _coded(cells: pd.Series, is_factor: bool, reference: str | None) -> tuple[pd.DataFrame, str]:
    """Numbers are z-scored, unless they are a coding of two levels. Text is dummy coded."""
    name, values, levels = str(cells.name), numbers(cells), sorted(set(cells), key=str.lower)
    if len(levels) < 2:
        raise StimgenError(f"{name} has only the value '{levels[0]}', so it can have no effect.")
    if values.notna().all() and values.nunique() > 1 and not is_factor and reference is None:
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
