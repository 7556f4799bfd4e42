"""Item means, means by condition, and how well raters agree. Each takes one task's ratings."""

import numpy as np
import pandas as pd

from stimgen.tables.numbers import numbers

SPLITS = 100
LEAST_POINTS = 3


def item_means(ratings: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """`predicted` is stimgen's own score on the scale of the task."""
    task = ratings["task"].iloc[0]
    keys = list(dict.fromkeys(["task", "id", "verb", "sense", "sentence", *by]))
    predicted = numbers(ratings[task]) if task in ratings and task != "difference" else np.nan
    groups = ratings.assign(predicted=predicted).groupby(keys, sort=False, dropna=False)
    means = groups.agg(
        item_kind=("kind", "max"),
        ratings=("rating", "size"),
        mean=("rating", "mean"),
        sd=("rating", "std"),
        mean_z=("z", "mean"),
        predicted=("predicted", "first"),
    )
    return means.round(3).reset_index().rename(columns={} if "kind" in keys else {"item_kind": "kind"})


def condition_means(items: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Means of item means, with standard errors over items."""
    groups = items.groupby(list(dict.fromkeys(["task", *by])), dropna=False)
    table = groups.agg(
        items=("mean", "size"), mean=("mean", "mean"), se=("mean", "sem"), mean_z=("mean_z", "mean")
    )
    return table.round(3).reset_index()


def rater_table(ratings: pd.DataFrame) -> pd.DataFrame:
    """`agreement` is the correlation of a rater's ratings with the mean z-score that the others gave."""
    own = ratings.groupby(["participant", "id"], as_index=False)["z"].mean()
    item = own.groupby("id")["z"]
    others = item.transform("size") - 1
    own["others"] = (item.transform("sum") - own["z"]) / others.where(others > 0)
    agreement = {name: correlation(rows["z"], rows["others"]) for name, rows in own.groupby("participant")}
    table = (
        ratings.groupby(["task", "participant"])["rating"]
        .agg(ratings="size", mean="mean", sd="std")
        .reset_index()
    )
    return table.assign(agreement=table["participant"].map(agreement)).round(3)


def reliability(ratings: pd.DataFrame, items: pd.DataFrame, raters: pd.DataFrame, seed: int) -> pd.DataFrame:
    predicted = items.dropna(subset="predicted")
    row = {
        "task": ratings["task"].iloc[0],
        "participants": len(raters),
        "items": ratings["id"].nunique(),
        "ratings": len(ratings),
        "split_half": _split_half(ratings, seed),
        "median_agreement": raters["agreement"].dropna().median(),
        "predicted_spearman": correlation(predicted["predicted"].rank(), predicted["mean"].rank()),
    }
    return pd.DataFrame([row]).round(3)


def correlation(first: pd.Series, second: pd.Series) -> float:
    both = pd.concat([first, second], axis=1).dropna().to_numpy(float)
    varied = len(both) >= LEAST_POINTS and (np.ptp(both, axis=0) > 1e-9).all()
    return float(np.corrcoef(both.T)[0, 1]) if varied else np.nan


def _split_half(ratings: pd.DataFrame, seed: int) -> float:
    """Of item means, between random halves of each item's raters, with the Spearman-Brown correction."""
    own = ratings.groupby(["id", "participant"], as_index=False)["z"].mean()
    own = own[own.duplicated("id", keep=False)]
    if own.empty:
        return np.nan
    item_numbers, _ = pd.factorize(own["id"])
    # The rows are in the order of their items, so every other row makes a half of each.
    half_of_item = 2 * item_numbers + np.arange(len(own)) % 2
    randomness = np.random.default_rng(seed)
    correlations = []
    for _ in range(SPLITS):
        shuffled_within_items = own["z"].to_numpy()[np.argsort(item_numbers + randomness.random(len(own)))]
        means = np.bincount(half_of_item, shuffled_within_items) / np.bincount(half_of_item)
        correlations.append(correlation(pd.Series(means[0::2]), pd.Series(means[1::2])))
    half = pd.Series(correlations, dtype=float).mean()
    return float(2 * half / (1 + half)) if half > -1 else np.nan
