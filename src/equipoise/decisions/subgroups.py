"""Are decision points more common in some groups of patients?"""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from equipoise.decisions.settings import Representation
from equipoise.errors import TooFewDataError
from equipoise.report.legacy import Exhibit
from equipoise.report.palette import NEUTRAL, PALETTE
from equipoise.report.section import ReportContext, Section
from equipoise.report.style import panels, wrap
from equipoise.representation.actions import status_name
from equipoise.representation.estimates import share_of
from equipoise.representation.labels import REPRESENTATIONS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_AGE_BANDS = {"Under 45": 45, "45 to 64": 65, "65 to 74": 75, "75 and over": np.inf}
_MOST_LEVELS = 12
_SHARE = ["marked_hours", "share", "low", "high"]
_PRIVATE = ("stay", "patient", "person", "admission", "stay_id", "patient_id", "admission_id")


def subgroup_section(
    cohort: pd.DataFrame,
    hours: pd.DataFrame,
    raw: pd.DataFrame,
    lstm: pd.DataFrame,
    variables: list[str],
    drawn: Representation,
    context: ReportContext,
) -> Section:
    stays = cohort.set_index("stay")
    levels = {
        name: _levels(stays, name, context.min_count)
        for name in variables
        if name in stays and name not in _PRIVATE and stays[name].nunique() > 1
    }
    if not levels:
        raise TooFewDataError("The cohort varies in 0 of the variables that define subgroups.")
    rows = [
        {"representation": representation, "decision": status_name(treated, True)}
        | {"variable": name, "level": level}
        | share_of(points["is_decision_point"].to_numpy()[own], hours["patient"].to_numpy()[own])
        for name, of_stay in levels.items()
        for (treated, level), own in _members(hours, of_stay).items()
        for representation, points in (("raw", raw), ("lstm", lstm))
    ]
    absent = [name for name in variables if name not in levels]
    exhibit = Exhibit(
        "subgroups",
        "Decision points by subgroup",
        f"The share of hours that are decision points ({REPRESENTATIONS[drawn]} states), with 95% "
        "intervals that treat the patient as the unit. The dotted line is everybody's share. The "
        "shares are not adjusted: a group with more decision points may just spend more time in "
        "the disputed states, and among this many intervals one may stand apart by chance."
        + (f" Not recorded, or the same for all: {', '.join(absent)}." if absent else ""),
        pd.DataFrame(rows),
        counts={"patients": ["hours", *_SHARE], "rarer_patients": _SHARE},
        draw=partial(
            _draw,
            representation=drawn,
            overall=(raw if drawn == "raw" else lstm)["is_decision_point"]
            .groupby(hours["treated"])
            .mean()
            .rename(lambda treated: status_name(treated, True)),
            context=context,
        ),
    )
    return Section(
        context,
        "Subgroups",
        exhibits=[exhibit],
        methods=[
            f"We compared the share of decision points by {', '.join(levels)}, with Wilson "
            "intervals at the effective sample size that a patient-clustered variance implies."
        ],
    )


def _members(hours: pd.DataFrame, of_stay: pd.Series) -> dict[tuple[bool, str], np.ndarray]:
    levels = of_stay.reindex(hours["stay"]).array
    found = hours.groupby([hours["treated"], levels]).indices
    return {key: found[key] for key in sorted(found, key=lambda k: levels.categories.get_loc(k[1]))}


def _levels(stays: pd.DataFrame, name: str, min_count: int) -> pd.Series:
    """Rare levels are pooled, since even their names can point at a patient."""
    if name == "age":
        edges = [-np.inf, *_AGE_BANDS.values()]
        return pd.cut(stays["age"].astype(float), edges, right=False, labels=list(_AGE_BANDS))
    values = stays[name].astype("str")
    if name == "site":
        return values.astype("category")
    if name == "sex":
        values = values.map({"F": "Female", "M": "Male"})
    sizes = stays.groupby(values)["patient"].nunique()
    common = sizes[sizes >= min_count].nlargest(_MOST_LEVELS).index
    values = values.where(values.isin(common) | values.isna(), "All others").fillna("Not recorded")
    order = dict.fromkeys([*common, "All others", "Not recorded"])
    return values.astype(pd.CategoricalDtype(list(order)))


def _draw(
    table: pd.DataFrame, representation: str, overall: pd.Series, context: ReportContext
) -> "Figure":
    table = table[table["representation"] == representation]
    lines = table[["variable", "level"]].drop_duplicates()
    places = np.arange(len(lines)) + 0.6 * pd.factorize(lines["variable"])[0]
    colors = context.site_colors(lines.loc[lines["variable"] == "site", "level"])
    decisions = sorted(table["decision"].unique())
    figure, axes = panels(len(decisions), 2, height=0.9 + 0.2 * places[-1], sharey=True)
    for axis, decision in zip(axes, decisions, strict=True):
        own = lines.merge(table[table["decision"] == decision], how="left")
        for place, row in zip(places, own.itertuples(), strict=True):
            if pd.isna(row.share):
                style = {"color": NEUTRAL, "va": "center", "fontsize": 7.5}
                axis.text(0.01, place, "too few", style, transform=axis.get_yaxis_transform())
                continue
            color = colors[row.level] if row.variable == "site" else PALETTE[-1]
            axis.hlines(place, 100 * row.low, 100 * row.high, color=color, linewidth=1.1)
            axis.plot(100 * row.share, place, "o", color=color, markersize=4)
        axis.axvline(100 * overall[decision], color=NEUTRAL, linestyle=":", linewidth=1)
        axis.set(title=decision.capitalize(), xlabel="Decision points (% of hours)", xlim=(0, None))
    names = [
        wrap(f"{variable.replace('_', ' ').capitalize()}: {level}", 44, 1)
        for variable, level in lines.itertuples(index=False)
    ]
    axes[0].set_yticks(places, names)
    axes[0].set_ylim(places[-1] + 0.7, -0.7)
    return figure
