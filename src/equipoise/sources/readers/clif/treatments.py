"""CLIF's continuous and intermittent medications."""

from collections.abc import Mapping

import ibis

from equipoise.sources.contract import Events
from equipoise.sources.expressions import later, reason
from equipoise.sources.names import vocabulary
from equipoise.sources.readers.common_models.columns import decimal, optional

_LONGEST_RATE = 72  # hours; a longer silence between two rows means that a stop was not charted
_STOPS_ARE_CHARTED = 0.8  # of a site's infusions end in a stop


def infusions(tables: Mapping[str, ibis.Table], hold_hours: float) -> list[Events]:
    """A rate holds until its order's next row. Without charted stops, for `hold_hours` at most."""
    if "medication_admin_continuous" not in tables:
        return []
    rows = _administrations(tables["medication_admin_continuous"])
    is_stop = (rows.action == "stop") | (rows.dose == 0)
    is_running = rows.dose.notnull() | rows.action.isin(["start", "dose_change", "going"])
    rows = rows.mutate(
        dose=is_stop.ifelse(0.0, rows.dose),
        # At one moment, an old rate comes before a stop, and a stop before a new start.
        turn=ibis.cases((is_stop, 1), (rows.action == "start", 2), else_=0),
        dropped=reason((~(is_stop | is_running).fill_null(False), "neither a rate nor a stop")),
    )
    window = ibis.window(
        group_by=["admission_id", "treatment", "order", "dropped"],
        order_by=[rows.start, rows.turn, rows.dose.fill_null(-1)],
    )
    rows = rows.mutate(following=rows.start.lead().over(window))
    short = later(rows.start, hold_hours)
    limit = later(rows.start, _LONGEST_RATE) if _charts_stops(rows) else short
    rows = rows.mutate(end=(rows.following <= limit).ifelse(rows.following, short))
    return [
        Events("medication_admin_continuous", rows.drop("action", "order", "turn", "following"))
    ]


def _charts_stops(rows: ibis.Table) -> bool:
    rows = rows.filter(rows.dropped.isnull())
    runs = rows.group_by("admission_id", "treatment").aggregate(
        last=rows.start.max(), stopped=rows.start.max(where=rows.turn == 1)
    )
    ended = runs.count(where=runs.stopped == runs.last)
    counts = runs.aggregate(ended=ended, runs=runs.count()).to_pandas().iloc[0]
    return bool(counts["ended"] >= _STOPS_ARE_CHARTED * counts["runs"])


def doses(tables: Mapping[str, ibis.Table]) -> list[Events]:
    if "medication_admin_intermittent" not in tables:
        return []
    rows = _administrations(tables["medication_admin_intermittent"])
    dropped = reason(
        (rows.action.notin(["given", "bolus"]), "not given"),
        (rows.treatment.isin(list(vocabulary("drugs")["vasopressor"])), "a push, not an infusion"),
    )
    rows = rows.mutate(dropped=dropped).drop("action", "order")
    return [Events("medication_admin_intermittent", rows)]


def _administrations(rows: ibis.Table) -> ibis.Table:
    # CLIF's categories have no cytotoxic drugs, so those are known by the site's own names.
    category = rows.med_category.strip().lower().replace("_", " ").nullif("").nullif("other")
    return rows.select(
        admission_id=rows.hospitalization_id,
        treatment=category.fill_null(optional(rows, "med_name")),
        start=rows.admin_dttm,
        dose=decimal(rows.med_dose),
        unit=rows.med_dose_unit,
        route=optional(rows, "med_route_category"),
        action=optional(rows, "mar_action_category").strip().lower(),
        order=optional(rows, "med_order_id"),
    )
