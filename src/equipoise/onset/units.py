"""Values that look as if they were recorded in another unit, or belong to another test."""

from typing import Any

import numpy as np
import pandas as pd

from equipoise.sources.dictionary import Concept, concept, concepts

_COLUMNS = ["site", "concept", "unit", "results", "sign", "looks_like"]
_FEWEST_RESULTS = 100  # with fewer, a 5th percentile is a patient or two
_IMPLAUSIBLE_SHARE = 0.05
_TAIL_FACTOR, _NARROW_SPREAD = 2.0, 3.0
_SHIFT_FACTOR, _MATCH_FACTOR = 1.5, 1.25


def suspect_units(concept_profile: pd.DataFrame) -> pd.DataFrame:
    """One row for each site and concept with a sign of trouble, from before the range check."""
    profile = concept_profile.assign(results=concept_profile["count"] + concept_profile["dropped"])
    found = []
    for name, sites in profile[profile["results"] >= _FEWEST_RESULTS].groupby("concept"):
        entry = concept(name)
        if entry.is_derived:  # its inputs are checked
            continue
        if entry.summed:  # an amount per entry depends on how often it is charted
            continue
        for row in sites.itertuples():
            others = sites[sites["site"] != row.site].filter(regex=r"^q\d+$").median()
            if suspicion := _implausible(row, entry) or _odd_against(others, row, entry):
                sign, value = suspicion
                usual = others.fillna(entry.normal if entry.normal is not None else np.nan)["q50"]
                found.append(
                    (row.site, name, entry.unit, row.results, sign, _explain(value, usual, entry))
                )
    return pd.DataFrame(found, columns=_COLUMNS)


def _implausible(row: Any, entry: Concept) -> tuple[str, float] | None:
    if entry.range is None:
        return None
    low, high = entry.range
    for share, side, value in (
        (row.below, f"below {low:g}", row.q5),
        (row.above, f"above {high:g}", row.q95),
    ):
        if share >= _IMPLAUSIBLE_SHARE:
            return f"{share:.0%} of the values are {side}, many of them near {value:.2g}", value
    return None


def _odd_against(others: pd.Series, row: Any, entry: Concept) -> tuple[str, float] | None:
    if not (others["q1"] > 0 and row.q5 > 0):
        return None
    if _factor(row.q50, others["q50"]) >= _SHIFT_FACTOR:
        # Sicker patients shift a median too, so a unit must explain the gap, or the gap be vast.
        is_far = (
            not others["q1"] <= row.q50 <= others["q99"] and _factor(row.q50, others["q50"]) >= 5
        )
        is_odder = not entry.normal or _factor(row.q50, entry.normal) > _factor(
            others["q50"], entry.normal
        )
        if is_odder and (is_far or _matching_unit(row.q50, others["q50"], entry)):
            return f"the median is {row.q50:.3g}, against {others['q50']:.3g} elsewhere", row.q50
    if others["q5"] <= row.q50 <= others["q95"] < _NARROW_SPREAD * others["q5"]:
        # A tail far outside a narrow range may be a sicker few, unless something else explains it.
        for side, value, is_far in (
            ("under", row.q5, row.q5 * _TAIL_FACTOR < others["q1"]),
            ("over", row.q95, row.q95 > _TAIL_FACTOR * max(others["q99"], row.q75)),
        ):
            if is_far and _explain(value, others["q50"], entry):
                return f"5% of the values are {side} {value:.2g}, unlike elsewhere", value
    return None


def _explain(value: float, usual: float, entry: Concept) -> str:
    for relative in concepts().values():
        is_relative = relative.name.startswith(f"{entry.name}_") and relative.reference
        if is_relative and relative.normal and _factor(value, relative.normal) <= _MATCH_FACTOR:
            return relative.title
    unit = _matching_unit(value, usual, entry, _TAIL_FACTOR)
    return f"{entry.label} in {unit}" if unit else ""


def _matching_unit(
    value: float, usual: float, entry: Concept, slack: float = _MATCH_FACTOR
) -> str | None:
    """The unit from which this value converts nearest to the usual one, if any is near."""
    gaps = {
        unit: _factor(value * how.factor + how.offset, usual)
        for unit in entry.units
        if (how := entry.conversion(unit))
    }
    near = [unit for unit, gap in gaps.items() if gap <= slack]
    return min(near, key=gaps.__getitem__, default=None)


def _factor(one: float, other: float) -> float:
    return max(one / other, other / one) if one > 0 and other > 0 else np.inf
