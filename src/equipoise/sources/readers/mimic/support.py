"""Organ support: MetaVision's timed procedures, and what nurses charted at the bedside."""

from collections.abc import Mapping

import ibis

from equipoise.sources.contract import Events
from equipoise.sources.expressions import reason
from equipoise.sources.readers.common_models.columns import optional
from equipoise.sources.readers.mimic.items import items, names_by_id, owners
from equipoise.sources.support import from_devices


def procedure_items() -> dict[int, str]:
    return names_by_id("support")


def chart_items() -> list[int]:
    return sorted({*(item for item, _, _ in items("devices")), *items("dialysis_type")})


def read(tables: Mapping[str, ibis.Table]) -> list[Events]:
    """Nothing without the procedures, or MetaVision's patients would seem never to be treated."""
    if "procedureevents" not in tables:
        return []
    chart = tables["chartevents"]
    chart = chart.filter(
        chart.itemid.isin(chart_items()), optional(chart, "error", "int64").fill_null(0) != 1
    )
    return [_procedures(tables["procedureevents"]), _bedside(chart)]


def _procedures(rows: ibis.Table) -> Events:
    intervals = rows.select(
        **owners(rows),
        treatment=rows.itemid,
        start=rows.starttime,
        end=rows.endtime,
        dropped=reason((rows.statusdescription == "Rewritten", "rewritten, so never given")),
    )
    return Events("procedureevents", intervals, procedure_items(), are_rates=False)


def _bedside(chart: ibis.Table) -> Events:
    meanings = (
        ((chart.itemid == item) & chart.value.lower().re_search(pattern), device)
        for item, pattern, device in items("devices")
    )
    device = ibis.cases(*meanings).nullif("unknown")
    breathing = from_devices(chart.select(**owners(chart), start=chart.charttime, device=device))
    kidney = chart.filter(chart.itemid.isin(items("dialysis_type")), chart.value != "")
    kidney = kidney.select(
        **owners(kidney),
        start=kidney.charttime,
        treatment=ibis.literal("dialysis"),
        kind=ibis.literal("given"),
    )
    return Events("chartevents", ibis.union(breathing, kidney), are_rates=True)
