"""The projection of the decision points, as a grid of means."""

import numpy as np
import pandas as pd

from equipoise.report.palette import NEUTRAL, PALETTE, SEQUENTIAL
from equipoise.report.style import Axes, Figure, panels, wrap
from equipoise.representation.labels import label

_UNMEASURED = "#E4E6EA"


def draw_projection(table: pd.DataFrame, features: list[str]) -> Figure:
    cells = table.drop_duplicates(["decision", "column", "row"])
    # Empty bands between islands shrink to one cell, which leaves the room to the islands.
    places = {}
    for name in ("column", "row"):
        used = np.unique(cells[name])
        places[name] = pd.Series(np.cumsum(np.minimum(np.diff(used, prepend=used[0]), 2)), used)
    table, cells = (
        x.assign(**{k: x[k].map(to) for k, to in places.items()}) for x in (table, cells)
    )

    def grid(own: pd.DataFrame, values: pd.Series) -> np.ndarray:
        filled = np.full((cells["row"].max() + 1, cells["column"].max() + 1), np.nan)
        filled[own["row"], own["column"]] = values.astype(float)
        return filled

    figure, (key, *axes) = panels(len(features) + 1, 4, height=1.55)
    _draw_regions(key, cells, grid(cells, cells["region"].fillna(0)))
    for axis, name in zip(axes, features, strict=True):
        own = table[table["feature"] == name].dropna(subset="mean")
        _show(axis, wrap(label(name).title, 30), grid(cells, cells["row"] * 0), [_UNMEASURED])
        if len(own):
            low, high = own["mean"].astype(float).quantile([0.02, 0.98])
            image = axis.imshow(
                grid(own, own["mean"]),
                SEQUENTIAL,
                vmin=low,
                vmax=high,
                origin="lower",
                aspect="auto",
            )
            bar = figure.colorbar(image, cax=axis.inset_axes((1.03, 0.05, 0.04, 0.9)))
            bar.ax.tick_params(labelsize=7)
            bar.ax.locator_params(nbins=3)
    return figure


def _show(axis: Axes, title: str, codes: np.ndarray, colors: list[str]) -> None:
    from matplotlib.colors import ListedColormap

    limits = (-0.5, len(colors) - 0.5)
    axis.imshow(codes, ListedColormap(colors), clim=limits, origin="lower", aspect="auto")
    axis.set_title(title, fontsize=8.5)
    axis.set_axis_off()


def _draw_regions(axis: Axes, cells: pd.DataFrame, regions: np.ndarray) -> None:
    count = int(np.nanmax(regions))
    _show(axis, "Regions", regions, [NEUTRAL, *(PALETTE[n % len(PALETTE)] for n in range(count))])
    box = {"boxstyle": "circle,pad=0.12", "fc": "white", "ec": "none", "alpha": 0.9}
    for region, own in cells.groupby("region"):
        places = own[["column", "row"]].to_numpy(float)
        x, y = places[np.square(places - places.mean(axis=0)).sum(axis=1).argmin()]
        axis.text(x, y, str(region), ha="center", va="center", fontsize=6.5, bbox=box)
    for decision, own in cells.groupby("decision"):
        middle = (own["column"].min() + own["column"].max()) / 2
        style = {"ha": "center", "va": "top", "fontsize": 7.5}
        axis.text(middle, -0.02, str(decision), style, transform=axis.get_xaxis_transform())
