"""The paper's consistency heatmap, beside the two scores that show what it is worth."""

from itertools import groupby

import numpy as np
import pandas as pd

from equipoise.report.palette import SEQUENTIAL, WORSE
from equipoise.report.style import Axes, Figure, panels

_TITLES = {
    "consistency": "Consistency",
    "shuffled": "Consistency with shuffled labels",
    "adjusted_rand": "Adjusted Rand index",
}


def draw_heatmaps(table: pd.DataFrame) -> Figure:
    """A row of three heatmaps for each decision."""
    decisions = list(table.groupby("decision", sort=False))
    figure, axes = panels(len(_TITLES) * len(decisions), len(_TITLES), height=3.3)
    for row, (decision, pairs) in enumerate(decisions):
        grid = pairs.drop_duplicates(["method", "metric", "size"])
        for column, (score, title) in enumerate(_TITLES.items()):
            panel = axes[row * len(_TITLES) + column]
            values = pairs[score].to_numpy(float).reshape(len(grid), len(grid))
            image = panel.imshow(values, cmap=SEQUENTIAL, vmin=0, vmax=1)
            panel.set_title(f"{title}\n{decision}, mean {values.mean():z.2f}")
            _label_axes(panel, grid, with_rows=column == 0)
    figure.colorbar(image, ax=axes, shrink=0.6 / len(decisions) ** 0.5, pad=0.015)
    return figure


def _label_axes(panel: Axes, grid: pd.DataFrame, with_rows: bool) -> None:
    """A label for each block of sizes that share a method and a metric."""
    blocks = [(name, len(list(rows))) for name, rows in groupby(grid.method + " " + grid.metric)]
    names, sizes = [name for name, _ in blocks], np.array([size for _, size in blocks])
    ends = np.cumsum(sizes) - 0.5
    panel.set_xticks(ends - sizes / 2, names, rotation=45, ha="right", rotation_mode="anchor")
    panel.set_yticks(ends - sizes / 2 if with_rows else [], names if with_rows else [])
    panel.tick_params(length=0, labelsize=7)
    panel.spines[:].set_visible(False)
    span = (-0.5, ends[-1])
    panel.hlines(ends[:-1], *span, color="white", linewidth=0.6)
    panel.vlines(ends[:-1], *span, color="white", linewidth=0.6)
    chosen = np.flatnonzero(grid.chosen)
    panel.plot(
        ends[-1:] + 0.03 * len(grid), chosen, "<", color=WORSE, ms=4, clip_on=False, scalex=False
    )
