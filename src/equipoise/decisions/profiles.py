"""What patients look like at decision points, in clinical units."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from equipoise.decisions.projection import projection_exhibit
from equipoise.decisions.settings import ProfileSettings
from equipoise.errors import TooFewDataError
from equipoise.report.legacy import Exhibit
from equipoise.report.palette import NEUTRAL, PALETTE
from equipoise.report.section import ReportContext, Section
from equipoise.report.style import panels, wrap
from equipoise.representation.actions import status_name
from equipoise.representation.labels import REPRESENTATIONS, label
from equipoise.representation.settings import EntryRule
from equipoise.sources.dictionary import concept, in_sentence

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_QUANTILES = {"p10": 0.1, "q1": 0.25, "median": 0.5, "q3": 0.75, "p90": 0.9}
_MOST_DRAWN = 12
_READING = (
    "Dots are medians, bars the quartiles and lines the 10th to 90th percentiles of the hours in "
    "which the feature had been measured. A row is empty if few patients had it measured."
)


def profile_section(
    states: pd.DataFrame,
    hours: pd.DataFrame,
    raw: pd.DataFrame,
    lstm: pd.DataFrame,
    settings: ProfileSettings,
    entry: list[EntryRule],
    by_status: bool,
    context: ReportContext,
) -> Section:
    """`raw` and `lstm` hold each hour's `region, x, y`, which only decision points have."""
    regions = raw if settings.representation == "raw" else lstm
    disputed = regions["x"].notna()
    if not disputed.any():
        shown = REPRESENTATIONS[settings.representation]
        raise TooFewDataError(f"{shown} states give 0 decision points to draw.")
    varying = (x for x in settings.features if x in states and states[x].min() < states[x].max())
    features = list(dict.fromkeys(varying))[: settings.shown]
    if not features:
        raise TooFewDataError("The states hold 0 of the features that were asked to be drawn.")
    values = states[features].iloc[hours["row"]].set_axis(hours.index)
    values = values.assign(patient=hours["patient"])
    names = {treated: status_name(treated, by_status) for treated in (False, True)}
    points = values.join(regions).assign(decision=hours["treated"].map(names))[disputed]
    numbers = sorted(points["region"].dropna().unique())
    by_region = {}
    for number in numbers:
        own = points[(points["region"] == number).fillna(False)]
        by_region[f"Region {number} ({own['decision'].iloc[0]})"] = own
    if points["region"].isna().any():
        by_region["In no region"] = points[points["region"].isna()]

    sides = _sides(states, hours, entry)
    against_others = {
        f"{kind}{side}": values[(disputed == wanted) & on_side]
        for side, on_side in sides.items()
        for kind, wanted in (("Decision points", True), ("Other hours", False))
    }
    return Section(
        context,
        f"Patients at decision points ({in_sentence(REPRESENTATIONS[settings.representation])} "
        "states)",
        exhibits=[
            projection_exhibit(points, features, context.min_count),
            _distributions("region_profiles", "Features by region", by_region, features),
            _distributions(
                "decision_point_profiles",
                "Decision points against other hours",
                against_others,
                features,
            ),
        ],
    )


def _sides(
    states: pd.DataFrame, hours: pd.DataFrame, entry: list[EntryRule]
) -> dict[str, np.ndarray]:
    """Either side of the first entry rule's limit, as the paper splits at a MAP of 65."""
    name = concept(entry[0].concept).name if entry else ""
    if name not in states:
        return {"": np.ones(len(hours), bool)}
    limit = entry[0].above if entry[0].below is None else entry[0].below
    values, shown = states[name].to_numpy()[hours["row"]], in_sentence(label(name).name)
    return {f", {shown} ≤ {limit:g}": values <= limit, f", {shown} > {limit:g}": values > limit}


def _distributions(
    name: str, title: str, groups: dict[str, pd.DataFrame], features: list[str]
) -> Exhibit:
    rows = []
    for group, own in groups.items():
        for feature in features:
            measured = own.loc[own[feature].notna(), ["patient", feature]]
            quantiles = measured[feature].quantile(list(_QUANTILES.values()))
            rows.append(
                {"group": group, "feature": feature, "unit": label(feature).unit}
                | {"patients": measured["patient"].nunique(), "hours": len(measured)}
                | dict(zip(_QUANTILES, quantiles, strict=True))
            )
    cut = f" The {_MOST_DRAWN} largest are drawn." * (len(groups) > _MOST_DRAWN)
    return Exhibit(
        name,
        title,
        _READING + cut,
        pd.DataFrame(rows),
        counts={"patients": ["hours", *_QUANTILES]},
        draw=partial(_draw, features=features),
    )


def _draw(table: pd.DataFrame, features: list[str]) -> "Figure":
    groups = list(table["group"].unique())[:_MOST_DRAWN]
    plain = [name.startswith(("Other", "In no")) for name in groups]
    colors = np.where(plain, NEUTRAL, PALETTE[0])
    figure, axes = panels(len(features), 4, height=0.75 + 0.17 * len(groups), sharey=True)
    places = np.arange(len(groups))
    for axis, feature in zip(axes, features, strict=True):
        own = table[table["feature"] == feature].set_index("group").loc[groups, list(_QUANTILES)]
        own = own.astype(float)
        axis.hlines(places, own["p10"], own["p90"], list(colors), linewidth=1)
        axis.hlines(places, own["q1"], own["q3"], list(colors), linewidth=5)
        axis.plot(own["median"], places, "o", color="white", markeredgecolor="k", markersize=4)
        axis.set_title(wrap(label(feature).title, 26), fontsize=8.5)
        axis.locator_params(axis="x", nbins=4)
    axes[0].set_yticks(places, [wrap(name, 34, 1) for name in groups])
    axes[0].set_ylim(len(groups) - 0.4, -0.6)
    return figure
