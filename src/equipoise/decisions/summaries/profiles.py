"""What patients look like at decision points, in clinical units."""

import numpy as np
import pandas as pd

from equipoise.decisions.settings import ProfileSettings
from equipoise.disclosure.rule import SmallCounts
from equipoise.disclosure.summary import Summary, Table
from equipoise.errors import TooFewDataError
from equipoise.model import Bools
from equipoise.representation.actions import status_name
from equipoise.representation.labels import REPRESENTATIONS, label
from equipoise.representation.settings import EntryRule
from equipoise.sources.dictionary import concept, in_sentence

QUANTILES = {"p10": 0.1, "q1": 0.25, "median": 0.5, "q3": 0.75, "p90": 0.9}
IN_NO_REGION, OTHER_HOURS = "In no region", "Other hours"
_CELLS_ACROSS = (20, 14, 10, 7, 5, 3)
_SHOWN_SHARE = 0.95


def summarise_profiles(
    states: pd.DataFrame,
    hours: pd.DataFrame,
    raw: pd.DataFrame,
    lstm: pd.DataFrame,
    settings: ProfileSettings,
    entry: list[EntryRule],
    by_status: bool,
    rule: SmallCounts,
) -> Summary:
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
    values = states[features].iloc[hours["row"]].set_axis(hours.index).join(hours["person"])
    names = {treated: status_name(treated, by_status) for treated in (False, True)}
    points = values.join(regions).assign(decision=hours["treated"].map(names))[disputed]
    by_region = {
        IN_NO_REGION if pd.isna(number) else f"Region {number} ({own['decision'].iloc[0]})": own
        for number, own in points.groupby("region", dropna=False)
    }
    against_others = {
        f"{kind}{side}": values[(disputed == wanted) & on_side]
        for side, on_side in _sides(states, hours, entry).items()
        for kind, wanted in (("Decision points", True), (OTHER_HOURS, False))
    }
    tables = [
        *_projection(points, features, rule),
        _distributions("region_profiles", by_region, features),
        _distributions("decision_point_profiles", against_others, features),
    ]
    return Summary(tables, facts={"features": features})


def _sides(states: pd.DataFrame, hours: pd.DataFrame, entry: list[EntryRule]) -> dict[str, Bools]:
    """Either side of the first entry rule's limit, as the paper splits at a MAP of 65."""
    name = concept(entry[0].concept).name if entry else ""
    if name not in states:
        return {"": np.ones(len(hours), bool)}
    limit = entry[0].above if entry[0].below is None else entry[0].below
    values, shown = states[name].to_numpy()[hours["row"]], in_sentence(label(name).name)
    return {f", {shown} ≤ {limit:g}": values <= limit, f", {shown} > {limit:g}": values > limit}


def _distributions(name: str, groups: dict[str, pd.DataFrame], features: list[str]) -> Table:
    """Without counts of hours, which would repeat those that the cards may have to hide."""
    rows = pd.DataFrame(
        {"group": group, "feature": feature, "unit": label(feature).unit}
        | {"patients": own.loc[own[feature].notna(), "person"].nunique()}
        | dict(zip(QUANTILES, own[feature].quantile(list(QUANTILES.values())), strict=True))
        for group, own in groups.items()
        for feature in features
    )
    return Table(name, rows, {"patients": list(QUANTILES)})


def _projection(points: pd.DataFrame, features: list[str], rule: SmallCounts) -> list[Table]:
    """Means in the finest grid whose cells with enough patients hold nearly all points."""
    place = ["decision", "column", "row"]
    for across in _CELLS_ACROSS:
        points[["column", "row"]] = (points[["x", "y"]] * across).round().astype(int)
        enough = rule.is_enough(points.groupby(place)["person"].transform("nunique"))
        if enough.mean() >= _SHOWN_SHARE:
            break
    shown = points[enough]
    regions = shown.fillna({"region": 0}).groupby(place)["region"].agg(lambda x: x.mode().iloc[0])
    means = pd.concat(
        shown.dropna(subset=name)
        .groupby(place)
        .agg(patients=("person", "nunique"), mean=(name, "mean"))
        .assign(feature=name)
        .join(regions.replace(0, pd.NA))
        for name in features
    )
    coverage = {"share": enough.mean(), "_left_out": points.loc[~enough, "person"].nunique()}
    return [
        Table("projection", means.reset_index(), {"patients": ["mean"]}),
        Table("coverage", pd.DataFrame([coverage]), {"_left_out": ["share"]}),
    ]
