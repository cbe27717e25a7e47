"""Whether a concept's values fit another unit far better than the one that they are read in."""

import math
from typing import NamedTuple

from equipoise.sources.dictionary import Concept

_FAR, _NEAR, _MIXED = math.log(1.9), math.log(1.6), math.log(3)
_NARROW_REFERENCE = 1.3
_MEASURED_ON_SUSPICION = ("bilirubin_direct", "crp", "troponin_i", "troponin_t", "lipase")
# In a unit for one kind of patient, even the median of these can lie as far out as a unit moves it.
_HIGH_IN_DISEASE = ("bilirubin", "bun", "creatinine", "glucose", "lactate", "uric_acid", "weight")
_LOW_IN_DISEASE = ("hemoglobin", "urine")


class Spread(NamedTuple):
    """The 10th, 50th and 90th percentile of some positive values, as they are read."""

    low: float
    median: float
    high: float


def distance(value: float, usual: float | None) -> float:
    """The logarithm of the factor between the two."""
    return abs(math.log(value / usual)) if usual and usual > 0 and value > 0 else math.inf


def better_unit(entry: Concept, values: Spread, is_stated: bool) -> str | None:
    """The unit that the values are in, if they cannot be in the dictionary's.

    Where the source states a unit, values that disease could explain do not overrule it.
    """
    if not entry.normal or entry.range is None:
        return None
    unit, converted = _nearest(entry, values.median)
    if not is_plausible(entry, values.median):
        return unit if is_plausible(entry, converted) else None
    if entry.name in _MEASURED_ON_SUSPICION:
        # These may be high in all who are tested, but not beyond belief in a tenth of them.
        return None if is_stated or values.low < 1 or is_plausible(entry, values.high) else unit
    own, other = distance(values.median, entry.normal), distance(converted, entry.normal)
    if own > _FAR and other < max(_NEAR, own / 3):
        is_high = values.median > entry.normal
        may_be_disease = entry.name in (_HIGH_IN_DISEASE if is_high else _LOW_IN_DISEASE)
        # Among sick patients some are still normal, and few wards are healthier than normal.
        highest = entry.reference[1] if entry.reference else entry.normal
        has_normals = values.low <= highest if is_high else values.high >= entry.normal
        is_too_well = is_high and converted < 0.8 * entry.normal
        if not has_normals and not (may_be_disease and (is_stated or is_too_well)):
            return unit
    return _unit_of_a_tail(entry, values)


def is_plausible(entry: Concept, value: float) -> bool:
    return entry.range is None or entry.range[0] <= value <= entry.range[1]


def _unit_of_a_tail(entry: Concept, values: Spread) -> str | None:
    """Where the body holds a value within narrow limits, a mixture of two units shows too."""
    if entry.reference and entry.reference[1] < _NARROW_REFERENCE * entry.reference[0]:
        for tail in (values.low, values.high):
            unit, converted = _nearest(entry, tail)
            is_odd = is_plausible(entry, tail) and distance(tail, entry.normal) > _MIXED
            if is_odd and distance(converted, entry.normal) < _NEAR:
                return unit
    return None


def _nearest(entry: Concept, value: float) -> tuple[str | None, float]:
    """The other unit from which the value comes nearest to normal, and what it becomes."""
    readings = {
        unit: value * how.factor + how.offset
        for unit in entry.other_units
        if (how := entry.conversion(unit)) and how != (1, 0)
    }
    best = min(readings, key=lambda unit: distance(readings[unit], entry.normal), default=None)
    return best, math.nan if best is None else readings[best]
