"""Treatments that stand among the measurements, as `MechVent` = 1 or a pump's rate do."""

import re
from collections.abc import Collection

import ibis

from equipoise.sources.contract import Events
from equipoise.sources.dictionary import concept
from equipoise.sources.drugs import dose_unit, drug
from equipoise.sources.expressions import reason, trimmed
from equipoise.sources.names import snake, unit_key
from equipoise.sources.settings import SourceSettings
from equipoise.sources.support import named_by_user, support_names
from equipoise.sources.written import NO_VALUE

_CHARTED_AS_THEY_RUN = ("vasopressor", "inotrope")
_LEVEL = re.compile("(^|_)(level|trough|peak|random|urine|plasma|serum|free|total)(_|$)")
_ON, _OFF = ("true", "t", "yes", "y", "on"), ("false", "f", "no", "n", "off")


def possible_treatments(names: Collection[str], settings: SourceSettings) -> list[str]:
    """The names that the dictionary, or the user's settings, know as treatments."""
    own = named_by_user(settings) | set(support_names())
    measured = set(map(snake, settings.concept_names))
    return sorted(
        name
        for name in names
        if not (concept(name).known or snake(name) in measured or _LEVEL.search(snake(name)))
        and (snake(name) in own or drug(name).known)
    )


def state(cells: ibis.Value, number: ibis.Value) -> ibis.Value:
    """The number, or 1 and 0 for yes and no."""
    word = trimmed(cells.cast("string")).lower()
    return ibis.cases((word.isin(_ON), 1.0), (word.isin(_OFF), 0.0), else_=number).cast("float64")


def as_treatments(
    table: str, rows: ibis.Table, settings: SourceSettings, are_cells: bool = False
) -> tuple[list[Events], list[str]]:
    """Of `stay_id, time, concept, value, unit`, the treatments and their names as written.

    A drug's name may also stand for its level in the blood, which stays a measurement.
    """
    kinds = rows.group_by("concept").agg(
        amounts=rows.count(where=rows.value.notin([0, 1])),
        values=rows.value.count(),
        unit=rows.unit.max(),
    )
    states, names, units = [], [], {}
    for name, amounts, values, unit in kinds.order_by("concept").to_pandas().to_numpy():
        unit = unit if isinstance(unit, str) else _unit_in(name)
        is_state = values and not amounts and "/" not in (unit or "")
        is_level = re.search("/[dm]?l$", unit_key(unit))
        if is_state or (values and not is_level and _is_rate(name, settings)):
            names.append(name)
            states += [name] * bool(is_state)
        if found := _unit_in(name):
            units[name] = found
    if not names:
        return [], []
    rows = rows.filter(rows.concept.isin(names))
    is_on = rows.concept.isin(states) & (rows.value == 1)
    given = rows.select(
        "stay_id",
        "unit",
        treatment=rows.concept,
        start=rows.time,
        dose=is_on.ifelse(ibis.null("float64"), rows.value),
        dropped=reason((rows.value.isnull(), NO_VALUE)),
    )
    return [Events(table, given, units=units, are_cells=are_cells, are_rates=True)], names


def _is_rate(name: str, settings: SourceSettings) -> bool:
    own = {snake(theirs): ours for theirs, ours in settings.treatment_names.items()}
    found = drug(own.get(snake(name), name))
    return found.treatment_class in _CHARTED_AS_THEY_RUN or (snake(name) in own and not found.known)


def _unit_in(name: str) -> str | None:
    """The rate's unit in a name such as `Norepinephrine (mcg/kg/min)`."""
    words = snake(name).split("_")
    tails = ("/".join(words[cut:]) for cut in range(1, len(words) - 1))
    return next((tail for tail in tails if _is_known_rate(tail)), None)


def _is_known_rate(unit: str) -> bool:
    return bool(re.fullmatch("(mcg|units|mL)(/kg|/m2)?/(min|h)", dose_unit(unit).unit or ""))
