"""chartevents and outputevents. A bedside reading is known when taken, not when validated."""

import ibis

from equipoise.sources.contract import Events
from equipoise.sources.expressions import reason
from equipoise.sources.readers.mimic import support
from equipoise.sources.readers.mimic.items import items, names_by_id, owners
from equipoise.sources.written import no_number

IN_ERROR = "marked as an error"
UNMATCHED = "irrigant and its outflow, charted at different times"

_TUBE, _NO_RESPONSE = -1, -2  # our own items: only the text says why a verbal score is 1


def chart_items() -> list[int]:
    return [*names_by_id("charted"), *items("code_status"), *support.chart_items()]


def output_items() -> list[int]:
    return [*items("urine"), *items("irrigant_in"), *items("irrigant_out")]


def charted(chart: ibis.Table) -> Events:
    chart = chart.filter(chart.itemid.notin([*items("code_status"), *support.chart_items()]))
    is_silent = chart.itemid.isin(items("charted")["gcs_verbal"]) & (chart.valuenum == 1)
    text = chart.value.lower()
    rows = chart.select(
        **owners(chart),
        concept=ibis.cases(
            (is_silent & text.re_search("ett|trach"), _TUBE),
            (is_silent & text.contains("no response"), _NO_RESPONSE),
            else_=chart.itemid,
        ),
        time=chart.charttime,
        value=chart.valuenum,
        dropped=reason((_is_error(chart), IN_ERROR)).fill_null(
            no_number(chart.valuenum, chart.value)
        ),
    )
    names = names_by_id("charted") | {_TUBE: "gcs_verbal_tube", _NO_RESPONSE: "gcs_verbal_none"}
    return Events("chartevents", rows, names, items("charted_units"))


def comfort_care(chart: ibis.Table) -> Events:
    chart = chart.filter(chart.itemid.isin(items("code_status")))
    is_comfort = chart.value.lower().startswith("comfort measures").fill_null(False)
    dropped = reason((_is_error(chart), IN_ERROR), (~is_comfort, "another code status"))
    return Events(
        "chartevents", chart.select(**owners(chart), time=chart.charttime, dropped=dropped)
    )


def urine(outputs: ibis.Table) -> Events:
    """One net volume for each time of charting, less the irrigant that went into the bladder.

    Unless both were charted together, nobody knows how much of a bag is in the outflow.
    """
    entries = outputs.select(
        **owners(outputs),
        time=outputs.charttime,
        dropped=reason((_is_error(outputs), IN_ERROR), (outputs.value.isnull(), "no volume")),
        volume=outputs.value,
        went_in=outputs.itemid.isin(items("irrigant_in")).ifelse(1, 0),
        came_out=outputs.itemid.isin(items("irrigant_out")).ifelse(1, 0),
    )
    keys = [*owners(outputs), "time", "dropped"]
    went_in, came_out = (entries[way].max().over(group_by=keys) for way in ("went_in", "came_out"))
    is_alone = (entries.went_in + entries.came_out == 1) & (went_in + came_out == 1)
    entries = entries.mutate(dropped=entries.dropped.fill_null(reason((is_alone, UNMATCHED))))
    # Whole microlitres add up to the same in any order.
    microlitres = (entries.volume * (1000 - 2000 * entries.went_in)).round().cast("int64").sum()
    net = entries.group_by(keys).aggregate(value=microlitres.cast("float64") / 1000)
    return Events("outputevents", net.mutate(concept=ibis.literal("urine")))


def _is_error(rows: ibis.Table) -> ibis.Value:
    """CareVue leaves the flag null, and MIMIC-IV has none."""
    return rows.error == 1 if "error" in rows.columns else ibis.literal(False)
