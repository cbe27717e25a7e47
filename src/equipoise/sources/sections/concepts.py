"""Which concepts each site measures, in how many patients, and how many values were dropped."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from equipoise.report.section import Exhibit, ReportContext, Section
from equipoise.report.style import panels, wrap
from equipoise.report.tables import cell_text
from equipoise.sources.dictionary import concept, concepts
from equipoise.sources.names import unit_key

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_DRAWN = 48
_NOTABLE_LOSS = 0.1
_COMMON = 0.2


def describe_concepts(
    concept_profile: pd.DataFrame, admissions: pd.DataFrame, context: ReportContext
) -> Section:
    patients = concept_profile["site"].map(admissions.groupby("site")["patient"].nunique())
    profile = concept_profile.assign(
        coverage=concept_profile["patients"] / patients.astype(float),  # text if there is no row
        implausible=concept_profile["below"] + concept_profile["above"],
    )
    listed = profile[["site", "concept", "unit", "count", "dropped", "median", "patients"]]
    exhibits = [
        Exhibit(
            "coverage",
            "Coverage and quality by site",
            "Left: the percentage of a site's patients with at least one result. Right: the "
            "percentage of values outside the plausible range, which were dropped; more than a few "
            "suggests another unit. An empty cell has no results, or too few patients to show.",
            _most_measured(profile)[["site", "concept", "patients", "coverage", "implausible"]],
            {"patients": ["coverage", "implausible"]},
            draw=_draw,
        ),
        Exhibit(
            "concepts",
            "Concepts by site",
            "The median of the kept results, and their number. Medians far apart suggest another "
            "unit or assay. The CSV file has every concept, and the rows dropped for any reason.",
            listed,
            {"patients": ["count", "dropped", "median"]},
            view=_medians,
        ),
    ]
    return Section(
        context,
        "Measurements",
        exhibits,
        limits=_limits(profile[profile["patients"] >= context.min_count]),
        metrics={
            "data/concepts": profile["concept"].nunique(),
            "data/results": int(profile["count"].sum()),
        },
    )


def _most_measured(table: pd.DataFrame) -> pd.DataFrame:
    """The concepts that most sites measure widely, in the dictionary's order."""
    share = table["patients"] / table.groupby("site")["patients"].transform("max")
    order = {name: place for place, name in enumerate(concepts())}
    weight = share.astype(float) * np.where(table["concept"].isin(order), 1, 0.25)
    chosen = weight.groupby(table["concept"]).sum().nlargest(_MOST_DRAWN).index
    rows = table[table["concept"].isin(chosen)].sort_values(["concept", "site"])
    return rows.sort_values("concept", key=lambda names: names.map(order), kind="stable")


def _medians(table: pd.DataFrame) -> pd.DataFrame:
    rows = _most_measured(table.dropna(subset="median"))
    pairs = zip(rows["median"], rows["count"], strict=True)
    rows = rows.assign(cell=[f"{cell_text(median)} (n = {count:,})" for median, count in pairs])
    wide = rows.pivot(index="concept", columns="site", values="cell").loc[rows["concept"].unique()]
    titles = pd.Index([concept(name).title for name in wide.index], name=" ")
    return wide.fillna("").set_axis(titles).reset_index()


def _limits(profile: pd.DataFrame) -> list[str]:
    lossy = profile[profile["implausible"] >= _NOTABLE_LOSS]
    named = [f"{row.implausible:.0%} of {row.concept} at {row.site}" for row in lossy.itertuples()]
    limits = (
        [f"Dropped as implausible, perhaps in another unit: {'; '.join(named)}."] if named else []
    )
    common = profile[(profile["unit"] != "") & (profile["coverage"] >= _COMMON)]
    units = common.assign(unit=common["unit"].map(unit_key))
    differing = units.groupby("concept")["unit"].nunique().loc[lambda count: count > 1].index
    if len(differing):
        limits.append(
            "Not in the dictionary, and in different units at different sites, so not "
            f"comparable: {', '.join(differing)}."
        )
    return limits


def _draw(table: pd.DataFrame) -> "Figure":
    names = table["concept"].unique()
    figure, axes = panels(2, height=1.3 + 0.165 * len(names), sharey=True)
    sides = (
        ("coverage", "Patients with a result (%)", "Blues", 100),
        (
            "implausible",
            "Values outside the plausible range (%)",
            "Oranges",
            20,
        ),
    )
    for axis, (column, title, colours, darkest) in zip(axes, sides, strict=True):
        grid = table.pivot(index="concept", columns="site", values=column).loc[names]
        _heatmap(axis, grid.astype(float) * 100, colours, darkest)
        axis.set_title(title)
    axes[0].set_yticks(range(len(names)), [wrap(concept(name).label, 34, 1) for name in names])
    return figure


def _heatmap(axis: "Axes", percents: pd.DataFrame, colours: str, darkest: float) -> None:
    values, sites = percents.to_numpy(), percents.columns
    axis.imshow(values, cmap=colours, vmin=0, vmax=darkest * 1.15, aspect="auto")
    is_crowded = len(sites) > 4
    labels = [wrap(site, 16, 1 if is_crowded else 2) for site in sites]
    axis.set_xticks(range(len(sites)), labels, rotation=90 * is_crowded)
    axis.tick_params(length=0, labeltop=True, labelbottom=False)
    axis.spines[:].set_visible(False)
    if len(sites) > 14:
        return
    for row, column in np.argwhere(np.isfinite(values)):
        value = values[row, column]
        text = "<1" if 0 < value < 1 else f"{value:.0f}"
        colour = "white" if value > 0.65 * darkest else "#222222"
        axis.text(
            column, row, text, ha="center", va="center", size=7, color=colour, in_layout=False
        )
