"""The projection of the decision points, as a grid of means."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from equipoise.report.palette import NEUTRAL, SEQUENTIAL
from equipoise.report.section import Exhibit
from equipoise.report.style import panels, wrap
from equipoise.representation.labels import label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CELLS_ACROSS = (32, 24, 18, 14, 10, 7, 5, 3)
_SHOWN_SHARE = 0.85


def projection_exhibit(points: pd.DataFrame, features: list[str], min_count: int) -> Exhibit:
    """`points` has `patient, decision, region, x, y` and the features."""
    for across in _CELLS_ACROSS:
        cells = (
            (points[["x", "y"]] * across).round().astype(int).set_axis(["column", "row"], axis=1)
        )
        keys = [points["decision"], cells["column"], cells["row"]]
        shareable = points.groupby(keys)["patient"].transform("nunique") >= min_count
        if shareable.mean() >= _SHOWN_SHARE:
            break
    shown = points.join(cells)[shareable]
    place = ["decision", "column", "row"]
    regions = shown.fillna({"region": 0}).groupby(place)["region"].agg(lambda x: x.mode().iloc[0])
    tables = [
        shown.dropna(subset=name)
        .groupby(place)
        .agg(patients=("patient", "nunique"), mean=(name, "mean"))
        .assign(feature=name)
        .join(regions.replace(0, pd.NA))
        for name in features
    ]
    return Exhibit(
        "projection",
        "The decision points, coloured by clinical features",
        "Every panel is the same map, in which alike decision points lie close together; distances "
        "between islands mean nothing. A cell shows the mean of its measured values, and the "
        "numbers mark regions. A feature that changes across the map helps to define the regions. "
        f"Cells of fewer than {min_count} patients are left out; the rest hold "
        f"{shareable.mean():.0%} of the decision points.",
        pd.concat(tables).reset_index(),
        counts={"patients": ["mean"]},
        draw=partial(_draw, features=features),
    )


def _draw(table: pd.DataFrame, features: list[str]) -> "Figure":
    cells = table.drop_duplicates(["decision", "column", "row"])
    left, bottom = cells["column"].min(), cells["row"].min()
    shape = (cells["row"].max() - bottom + 1, cells["column"].max() - left + 1)
    extent = (left - 0.5, left + shape[1] - 0.5, bottom - 0.5, bottom + shape[0] - 0.5)
    figure, axes = panels(len(features), 4 if shape[1] < 1.5 * shape[0] else 3, height=1.75)
    for axis, name in zip(axes, features, strict=True):
        own = table[table["feature"] == name].dropna(subset="mean")
        axis.set_title(wrap(label(name).title, 36), fontsize=8.5)
        axis.set_axis_off()
        if own.empty:
            axis.text(0.5, 0.5, "too few measured", color=NEUTRAL, ha="center")
            continue
        grid = np.full(shape, np.nan)
        grid[own["row"] - bottom, own["column"] - left] = own["mean"]
        low, high = own["mean"].quantile([0.02, 0.98])
        image = axis.imshow(
            grid, SEQUENTIAL, vmin=low, vmax=high, origin="lower", extent=extent, aspect="auto"
        )
        bar = figure.colorbar(image, cax=axis.inset_axes((1.02, 0.05, 0.035, 0.9)))
        bar.ax.tick_params(labelsize=7)
        bar.ax.locator_params(nbins=4)
        _annotate(axis, cells)
    return figure


def _annotate(axis: "Axes", cells: pd.DataFrame) -> None:
    box = {"boxstyle": "circle,pad=0.15", "fc": "white", "ec": "none", "alpha": 0.85}
    for region, own in cells.groupby("region"):
        places = own[["column", "row"]].to_numpy(float)
        x, y = places[np.square(places - places.mean(axis=0)).sum(axis=1).argmin()]
        axis.text(x, y, str(region), ha="center", va="center", fontsize=7, bbox=box)
    for decision, own in cells.groupby("decision"):
        middle = (own["column"].min() + own["column"].max()) / 2
        style = {"ha": "center", "va": "top", "fontsize": 7, "color": "#444"}
        axis.text(middle, -0.02, str(decision), style, transform=axis.get_xaxis_transform())
