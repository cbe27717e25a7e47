"""Judging units by the values: what an empty unit means, and which results are set aside."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from equipoise.sources.dictionary import Conversion
from equipoise.sources.harmonise.spellings import STRAY_UNIT_SHARE, Spelling
from equipoise.sources.harmonise.tally import Fault
from equipoise.sources.harmonise.workspace import Workspace, scan
from equipoise.sources.names import unit_key
from equipoise.sources.unit_fit import Spread, better_unit, distance, is_plausible

OTHER_UNIT = "set aside, since the values fit another unit"
NO_UNIT = "no unit, where other rows leave it in doubt"

_FEWEST_VALUES, _FEWEST_ADMISSIONS = 10, 3
_STEPS = 200  # of the logarithm, so that percentiles are right to half a percent
_CLEARLY = np.log(1.5)
_SAME = Conversion(1.0)

Histogram = Counter[int]


def judge_units(
    spellings: Sequence[Spelling], files: Sequence[Path], workspace: Workspace
) -> list[Spelling]:
    """The spellings, corrected. The files' column `spelling` has each row's place among them."""
    histograms: dict[int, Histogram] = defaultdict(Counter)
    groups: dict[str, dict[tuple[str, str], list[int]]] = defaultdict(lambda: defaultdict(list))
    for place, step, rows in workspace.rows(f"""
        SELECT spelling, round(ln(value) * {_STEPS})::INTEGER, count(*) FROM {scan(files)}
        WHERE value > 0 AND is_known AND (reason IS NULL OR reason = '{Fault.OUT_OF_RANGE}')
        GROUP BY ALL"""):
        histograms[place][step] = rows
    for place in sorted(histograms):
        one = spellings[place]
        groups[one.concept.name][one.table, unit_key(one.unit)].append(place)

    judged = list(spellings)
    for name in sorted(groups):
        own = [groups[name][key] for key in sorted(groups[name])]
        values = [sum((histograms[place] for place in places), Histogram()) for places in own]
        stated = [(spellings[places[0]], some) for places, some in zip(own, values, strict=True)]
        stated = [(one, some) for one, some in stated if not one.is_blank]
        for places, some in zip(own, values, strict=True):
            one = spellings[places[0]]
            if one.is_confirmed:
                continue
            conversion = _meant(one, some, stated) if one.is_blank else one.conversion
            changes: Mapping[str, object] = {"conversion": conversion}
            if conversion is None:
                changes = {"verdict": NO_UNIT}
                workspace.tally.findings.append(_doubt(one, workspace.site))
            elif conversion == one.conversion and (
                unit := _misfit(one, some, places, files, workspace)
            ):
                changes = {"verdict": OTHER_UNIT}
                workspace.tally.findings.append(_set_aside(one, unit, workspace.site))
            for place in places:
                judged[place] = replace(spellings[place], **changes)  # type: ignore[arg-type]
    return judged


def _meant(
    blank: Spelling, values: Histogram, stated: Sequence[tuple[Spelling, Histogram]]
) -> Conversion | None:
    """What an empty unit means, given the units that the concept's other rows state."""
    everything = sum((some for _, some in stated), Histogram())
    common = [one for one, some in stated if some.total() > STRAY_UNIT_SHARE * everything.total()]
    others = sorted({one.conversion or _SAME for one in common} - {_SAME})
    if not others:
        return _SAME
    median, usual = _spread(values).median, _spread(everything).median
    gaps = {how: distance(median * how.factor + how.offset, usual) for how in others}
    best = min(others, key=gaps.__getitem__)
    lead = distance(median, usual) - gaps[best]
    beside = {one.conversion for one in common if one.table == blank.table and blank.has_unit_cells}
    # Empty cells among two units may be of both. Only degrees tell themselves apart.
    if len(beside) > 1 and not best.offset:
        return None
    is_habit = beside == {best} and everything.total() >= values.total()
    if lead > 0 if is_habit else lead > _CLEARLY > gaps[best]:
        return best
    return _SAME if lead < -_CLEARLY or (lead <= _CLEARLY and beside <= {_SAME}) else None


def _misfit(
    one: Spelling, values: Histogram, places: list[int], files: Sequence[Path], workspace: Workspace
) -> str | None:
    """The unit that the values fit far better, if they are enough to tell."""
    if values.total() < _FEWEST_VALUES:
        return None
    spread, how = _spread(values), one.conversion or _SAME
    if how == _SAME:
        unit = better_unit(one.concept, spread, is_stated=not one.is_blank)
    else:  # a wrong label has turned values that were right as written into odd ones
        written = (spread.median - how.offset) / how.factor
        normal = one.concept.normal
        is_odd = not is_plausible(one.concept, spread.median)
        is_right = distance(written, normal) < _CLEARLY
        unit = one.concept.unit if is_odd and is_right else None
    if unit is None or not is_plausible(one.concept, spread.median):
        return unit
    [(admissions,)] = workspace.rows(f"""
        SELECT count(DISTINCT admission) FROM {scan(files)}
        WHERE spelling IN ({", ".join(map(str, places))})""")
    return unit if admissions >= _FEWEST_ADMISSIONS else None


def _spread(values: Histogram) -> Spread:
    steps = sorted(values)
    counts = [values[step] for step in steps]
    found = np.quantile(steps, [0.1, 0.5, 0.9], weights=counts, method="inverted_cdf")
    return Spread(*np.exp(found / _STEPS).tolist())


def _set_aside(one: Spelling, unit: str, site: str) -> str:
    name, ours = one.concept.name, one.concept.unit
    if one.is_blank:
        return (
            f"{name} in {one.table} is set aside: it has no unit, and its values fit {unit} far "
            f"better than {ours}. {_name_it(one, unit, site)}"
        )
    return (
        f"{name} in {one.table} is set aside: its unit is given as {one.unit}, but its values fit "
        f"{unit} far better. To bring it back, say what that unit means in data_engineering.units, "
        f"such as {_entry(one, unit, site)}."
    )


def _doubt(one: Spelling, site: str) -> str:
    name = one.concept.name
    return (
        f"Rows of {name} in {one.table} that have no unit are set aside, since its other rows are "
        f"not all in {one.concept.unit}. {_name_it(one, one.concept.unit, site)}"
    )


def _name_it(one: Spelling, unit: str, site: str) -> str:
    return (
        f"To bring it back, give its factor in data_engineering.units, such as "
        f"{_entry(one, unit, site)}. If all plain tables have that unit, you can name it in "
        f'data_engineering.plain.concept_units, such as {{{one.concept.name}: "{unit}"}}.'
    )


def _entry(one: Spelling, unit: str, site: str) -> str:
    """The entry of `data_engineering.units` that reads the spelling's values as in `unit`.

    It names the site, since the same spelling may be right at the others.
    """
    how = one.concept.conversion(unit) or _SAME
    offset = f", offset: {how.offset:.6g}" if how.offset else ""
    own = f'concept: {one.concept.name}, unit: "{one.unit or ""}"'
    return f"{{{own}, factor: {how.factor:.6g}{offset}, site: {json.dumps(site)}}}"
