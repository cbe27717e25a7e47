"""Outcomes by group, and the Sankey diagram of the levels."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from equipoise.regimens.figures.common import ROW, as_percent, name_rows
from equipoise.regimens.prognosis import BETTER, UNCLEAR, UNTESTED, WORSE
from equipoise.report import palette
from equipoise.report.style import PAGE_WIDTH, panels, wrap

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLORS = {
    BETTER: palette.BETTER,
    WORSE: palette.WORSE,
    UNCLEAR: palette.NEUTRAL,
    UNTESTED: "#D5D8DC",
}
_BANDS = 2.6  # inches for all admissions
_NODE = 0.03  # half of a node's width, in columns


def draw_outcomes(table: pd.DataFrame, name: str) -> "Figure":
    shown = table[table["chosen"] & (table["verdict"] != UNTESTED)].dropna(subset="label")
    shown = shown[shown["rate"].notna() | (shown["verdict"] != UNCLEAR)].reset_index(drop=True)
    figure, (axis,) = panels(height=ROW * len(shown) + 1.3)
    for verdict, rows in shown.groupby("verdict"):
        color = _COLORS[str(verdict)]
        axis.hlines(rows.index, rows["low"], rows["high"], color=color)
        axis.plot(rows["rate"], rows.index, "o", color=color, label=str(verdict).capitalize())
    axis.plot(shown["other_rate"], shown.index, "|", color="black", label="All other patients")
    for row in shown[shown["rate"].isna()].itertuples():
        text = f"{row.verdict}; a count is too small to show the rate"
        place = axis.get_yaxis_transform()
        axis.text(0.01, row.Index, text, transform=place, va="center", color="#555", fontsize=7.5)
    numeric = (shown["test"] == "Mann-Whitney").any()
    axis.set_xlabel(f"Mean {name}" if numeric else f"Patients with the outcome: {name}")
    if not numeric:
        as_percent(axis)
        axis.set_xlim(-0.005, None if shown["rate"].notna().any() else 1)
    name_rows(axis, shown["label"])
    figure.legend(loc="outside lower center", ncols=4)
    return figure


def draw_sankey(table: pd.DataFrame, chosen: int) -> "Figure":
    from matplotlib.patches import Patch

    levels = list(table["level"].unique())
    nodes = _stack(table)
    height = nodes["bottom"].max() + ROW / 2
    figure, (axis,) = panels(height=height + 0.9)
    width = int(14.5 * PAGE_WIDTH / (len(levels) + 0.6))
    along = np.linspace(0, 1, 24)
    ease = along**2 * (3 - 2 * along)
    for column, level in enumerate(levels):
        rows, earlier = nodes[nodes["level"] == level], nodes[nodes["level"] > level]
        earlier = earlier[earlier["level"] == earlier["level"].min()]
        colors = [_COLORS[verdict] for verdict in rows["verdict"]]
        axis.bar(column, rows["size"], 2 * _NODE, rows["top"], color=colors, zorder=3)
        for node in rows.itertuples():
            sources = earlier[earlier["joins"] == node.group]
            shares = node.size * sources["size"] / sources["size"].sum()
            for source, share, end in zip(
                sources.itertuples(), shares, shares.cumsum(), strict=True
            ):
                upper = source.top + (node.top + end - share - source.top) * ease
                lower = source.bottom + (node.top + end - source.bottom) * ease
                x = column - 1 + _NODE + (1 - 2 * _NODE) * along
                axis.fill_between(x, upper, lower, color=_COLORS[source.verdict], alpha=0.35, lw=0)
            unchanged = list(sources["label"].dropna()) == [node.label] and level != chosen
            if pd.notna(node.label) and not unchanged:
                text = wrap(node.label, width if column else int(width * 1.5))
                position = (column - 2 * _NODE, node.top + node.size / 2)
                axis.text(*position, text, ha="right", va="center", fontsize=7.5, linespacing=1.0)
    titles = [f"{level} groups{' (chosen)' if level == chosen else ''}" for level in levels]
    axis.set_xticks(range(len(levels)), titles)
    axis.set(xlim=(-1.4, len(levels) - 0.7), ylim=(height, 0), yticks=[])
    axis.tick_params(top=False, bottom=False, labeltop=True, labelbottom=False)
    axis.spines[:].set_visible(False)
    keys = [Patch(color=color, label=name.capitalize()) for name, color in _COLORS.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=4)
    return figure


def _stack(table: pd.DataFrame) -> pd.DataFrame:
    """Each node's top and bottom in inches. A thin node still gets room for its label."""
    admissions = table["admissions"].astype(float).fillna(0)
    total = max(admissions.groupby(table["level"]).sum().max(), 1)
    size = (_BANDS * admissions / total).clip(lower=0.008)
    slot = (size + 0.08).clip(lower=ROW * table["label"].notna())
    by_level = slot.groupby(table["level"])
    stretch = by_level.sum().max() / by_level.transform("sum")
    centre = (by_level.cumsum() - slot / 2) * stretch
    return table.assign(size=size, top=centre - size / 2, bottom=centre + size / 2)
