"""The report's figures, after figures 1 to 4 of Cao et al. Each is an SVG image in a data address."""

import base64
import io
import textwrap
import warnings

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK, ACCENT = "#222222", "#1f6fb2"


def distribution(items: pd.DataFrame, scale: str) -> str:
    axes = _axes(3)
    axes.hist(items["mean_z"], bins="sturges" if len(items) < 100 else 25, color=ACCENT, edgecolor="white")
    axes.locator_params("y", integer=True)
    axes.set(xlabel=f"Mean z-scored {scale}", ylabel="Items")
    return _address(axes)


def by_condition(items: pd.DataFrame, by: list[str], scale: str) -> str:
    groups = list(items.groupby(by, dropna=False))
    axes, jitter = _axes(1 + 0.5 * len(groups)), np.random.default_rng(0)
    for at, (_, own) in enumerate(groups):
        places = at + jitter.uniform(-0.28, 0.28, len(own))
        axes.scatter(
            own["mean"], places, s=9, color=INK, alpha=0.4, linewidths=0, rasterized=len(items) > 5_000
        )
        axes.scatter(own["mean"].mean(), at, s=130, color=f"C{at % 10}", edgecolors="white", zorder=3)
    labels = [textwrap.fill(" / ".join(dict.fromkeys(map(str, key)))[:80], 32) for key, _ in groups]
    axes.set_yticks(range(len(groups)), labels, parse_math=False)
    axes.set(xlabel=f"Mean {scale}", xlim=(-2, 102), ylim=(len(groups) - 0.5, -0.5))
    return _address(axes)


def predicted_against_rated(items: pd.DataFrame, scale: str) -> str:
    axes = _axes(4.5)
    axes.plot([0, 100], [0, 100], color="#bbbbbb", linewidth=1, zorder=0)
    axes.scatter(items["predicted"], items["mean"], s=14, color=ACCENT, alpha=0.6, linewidths=0)
    axes.set(
        xlabel=f"Predicted {scale}", ylabel=f"Rated {scale}", xlim=(-2, 102), ylim=(-2, 102), aspect="equal"
    )
    return _address(axes)


def effects(fixed: pd.DataFrame) -> str:
    axes, places = _axes(1 + 0.4 * len(fixed)), range(len(fixed))
    axes.axvline(0, color="#bbbbbb", linewidth=1)
    axes.hlines(places, fixed["lower"], fixed["upper"], color=INK)
    axes.scatter(fixed["mean"], places, color=ACCENT, zorder=3)
    axes.set_yticks(places, [textwrap.fill(term[:120], 44) for term in fixed["term"]], parse_math=False)
    axes.set(xlabel="Log-odds, with 95% interval", ylim=(len(fixed) - 0.5, -0.5))
    return _address(axes)


def _axes(height: float) -> Axes:
    axes = Figure(figsize=(7.5, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _address(axes: Axes) -> str:
    image = io.BytesIO()
    # The browser sets the text, so a glyph that Matplotlib's font lacks does no harm.
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "stimgen"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph")
        axes.figure.savefig(image, format="svg", metadata={"Date": None})  # type: ignore[union-attr]
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
