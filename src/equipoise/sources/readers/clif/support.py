"""CLIF's respiratory support and dialysis, both charted as points."""

from collections.abc import Mapping

import ibis

from equipoise.sources.contract import Events
from equipoise.sources.expressions import reason, trimmed
from equipoise.sources.names import vocabulary
from equipoise.sources.readers.clif.tables import DIALYSIS_FLOWS, DIALYSIS_MODES, DIALYSIS_TABLES
from equipoise.sources.readers.common_models.columns import decimal, optional
from equipoise.sources.support import from_devices


def read(tables: Mapping[str, ibis.Table]) -> list[Events]:
    found = {name: _dialysis(tables[name]) for name in DIALYSIS_TABLES if name in tables}
    breathing = tables.get("respiratory_support")
    if breathing is not None and "device_category" in breathing.columns:
        found["respiratory_support"] = _breathing(breathing)
    return [Events(name, rows, are_rates=True) for name, rows in found.items()]


def _breathing(rows: ibis.Table) -> ibis.Table:
    category = trimmed(rows.device_category).lower().re_replace("[- ]", "_")
    devices = vocabulary("clif")["devices"].items()
    device = ibis.cases(*((category.isin(categories), name) for name, categories in devices))
    mode = optional(rows, "mode_category").lower()
    is_on_tube = (category.fill_null("") == "") & mode.re_search(vocabulary("clif")["tube_modes"])
    device = is_on_tube.fill_null(False).ifelse("invasive_ventilation", device)
    return from_devices(
        rows.select(admission_id=rows.hospitalization_id, start=rows.recorded_dttm, device=device)
    )


def _dialysis(rows: ibis.Table) -> ibis.Table:
    """A row with a mode or a flow shows that it ran, unless no blood flowed."""
    flows = {name: decimal(optional(rows, name, "float64")) for name in DIALYSIS_FLOWS}
    signs = [flow > 0 for flow in flows.values()]
    signs += [trimmed(optional(rows, name)) != "" for name in DIALYSIS_MODES]
    is_stop = (flows["blood_flow_rate"] == 0).fill_null(False)
    says_nothing = ~ibis.or_(is_stop, *signs).fill_null(False)
    return rows.select(
        admission_id=rows.hospitalization_id,
        treatment=ibis.literal("dialysis"),
        start=rows.recorded_dttm,
        kind=is_stop.ifelse("stopped", "given"),
        dropped=reason((says_nothing, "neither a mode nor a flow")),
    )
