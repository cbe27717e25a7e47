"""Each regimen's share by site."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from equipoise.regimens.figures.common import HIDDEN, ROW, as_percent, name_rows
from equipoise.report.style import panels, wrap

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_sites(table: pd.DataFrame, colors: Mapping[str, str]) -> "Figure":
    sites = list(table["site"].unique())
    row = max(ROW, 0.1 * len(sites) + 0.1)
    table = table[table["adjusted_share"].gt(0).groupby(table["group"]).transform("any")]
    groups = table.drop_duplicates("group").head(int(9 / row))
    figure, (axis,) = panels(height=row * len(groups) + 1.2)
    for place, site in enumerate(sites):
        own = table[table["site"] == site].head(len(groups))
        y, color = np.arange(len(own)) + 0.8 * ((place + 0.5) / len(sites) - 0.5), colors[site]
        axis.hlines(y, own["low"], own["high"], color=color, linewidth=1.1, label=wrap(site, 24, 1))
        faces = np.where(own["significant"], color, "white").tolist()
        axis.scatter(own["adjusted_share"], y, 22, faces, edgecolors=color, zorder=3)
        axis.scatter(own["share"], y, 14, color, marker="x", linewidths=0.7, zorder=4)
    for place in range(0, len(groups), 2):
        axis.axhspan(place - 0.5, place + 0.5, color="#F1F3F5", zorder=0, linewidth=0)
    axis.set_xlabel("Share of the site's admissions")
    as_percent(axis)
    name_rows(axis, groups["label"].fillna(HIDDEN))
    figure.legend(loc="outside lower center", ncols=min(len(sites), 4))
    return figure
