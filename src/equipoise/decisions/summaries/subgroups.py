"""Are decision points more common in some groups of patients?"""

import pandas as pd

from equipoise.cohorts.flow import cohort_sizes
from equipoise.cohorts.groups import age_bands, ethnicities, pool_rare, sexes
from equipoise.disclosure.rule import SmallCounts
from equipoise.disclosure.summary import Sum, Summary, Table
from equipoise.errors import TooFewDataError
from equipoise.model import Bools, Ints
from equipoise.representation.actions import status_name
from equipoise.representation.estimates import SHARE, SIZES, guards, share_of
from equipoise.representation.margins import BOTH, margin_of, side_of
from equipoise.stats.estimate import count_patients

_AGE_LIMITS = (45, 65, 75)
_MOST_LEVELS = 12
_IDS = ("stay", "patient", "person", "admission", "stay_id", "patient_id", "admission_id")


def summarise_subgroups(
    cohort: pd.DataFrame,
    hours: pd.DataFrame,
    raw: pd.DataFrame,
    lstm: pd.DataFrame,
    variables: list[str],
    rule: SmallCounts,
    earlier: Summary,
) -> Summary:
    stays = cohort.set_index("stay")
    levels = {
        name: _levels(stays, name, rule)
        for name in variables
        if name in stays and name not in _IDS and stays[name].nunique() > 1
    }
    if not levels:
        raise TooFewDataError("The cohort varies in 0 of the variables that define subgroups.")
    rows = pd.DataFrame(
        {"representation": representation, "decision": status_name(treated, True)}
        | {"variable": name, "level": level}
        | _share(points["is_decision_point"].to_numpy()[own], hours["person"].to_numpy()[own])
        for name, of_stay in levels.items()
        for (treated, level), own in _members(hours, of_stay).items()
        for representation, points in (("raw", raw), ("lstm", lstm))
    )
    # The cards give a site's decision points, so only its hours can hide a few that are none.
    is_site = rows["variable"] == "site"
    rows["_rarer_patients"] = rows["_with"].where(is_site, rows["_rarer_patients"])
    rows["_without"] = rows["_without"].where(is_site)
    table = Table("subgroups", rows, guards() | {"_without": ["hours", *SHARE]})
    return Summary([table], _sums(table, earlier), after=[earlier])


def _share(marked: Bools, persons: Ints) -> dict[str, float]:
    sides = {"_with": persons[marked], "_without": persons[~marked]}
    return share_of(marked, persons) | {name: count_patients(own) for name, own in sides.items()}


def _levels(stays: pd.DataFrame, name: str, rule: SmallCounts) -> pd.Series:
    match name:
        case "age":
            return age_bands(stays["age"], _AGE_LIMITS)
        case "sex":
            return sexes(stays)
        case "ethnicity":
            return ethnicities(stays, rule)
        case "site":
            return stays["site"].astype("str").astype("category")
    return pool_rare(stays[name], stays["person"], rule, _MOST_LEVELS)


def _members(hours: pd.DataFrame, of_stay: pd.Series) -> dict[tuple[bool, str], Ints]:
    levels = of_stay.reindex(hours["stay"]).array
    found = hours.groupby([hours["treated"], levels]).indices
    return {key: found[key] for key in sorted(found, key=lambda k: levels.categories.get_loc(k[1]))}


def _sums(table: Table, cards: Summary) -> list[Sum]:
    """Levels add up to a decision's hours. A site's also stand in the flow and on the cards."""
    (points,), rows, by = cards.after, table.rows, ["representation"]
    is_raw, is_site = rows["representation"] == "raw", rows["variable"] == "site"
    sizes, level = ["hours", "patients"], ["decision", "variable", "level"]
    sums = [
        Sum(
            [table.cells(SIZES, [*by, "variable"], decision=margin_of(rows["decision"]))],
            side_of(points["points"], BOTH, SIZES, by),
        ),
        Sum([table.cells(sizes, level, is_raw)], table.cells(sizes, level, ~is_raw)),
        Sum(
            [table.cells("hours", by, is_site, site=rows["level"])],
            cohort_sizes(points.after[0]["hour_flow"], ("remaining",)),
        ),
    ]
    if cards.tables:
        sites, keys = cards["sites"], [*by, "decision"]
        on_cards = sites.cells("hours", [*keys, "site"], sites.rows["region"].isna())
        sums.append(Sum([table.cells("marked_hours", keys, is_site, site=rows["level"])], on_cards))
    return sums
