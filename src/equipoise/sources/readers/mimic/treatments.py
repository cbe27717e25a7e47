"""Infusions and boluses as given in the ICU, and every drug as ordered."""

import ibis

from equipoise.sources.contract import Events
from equipoise.sources.expressions import number, reason
from equipoise.sources.readers.mimic.items import items, names_by_id, owners

NOT_A_BOLUS = "fluid that is not a bolus"
_DOSE_RANGE = "^ *[0-9.]+ *- *([0-9.]+)"


def input_items() -> dict[int, str]:
    return names_by_id("infusions", "fluids")


def metavision(inputs: ibis.Table, table: str) -> Events:
    """Each row is an interval at one rate."""
    is_fluid = inputs.itemid.isin(list(names_by_id("fluids")))
    volume = _millilitres(inputs)
    hourly = inputs.rate * (inputs.rateuom.lower() == "ml/min").ifelse(60, 1)
    # Saline also carries drugs, in the categories 01 and 08.
    is_fast = inputs.ordercategoryname.re_search("^0[23]") & (
        hourly.isnull() | (hourly > items("bolus_ml")["crystalloid"])
    )
    is_bolus = _is_large(inputs) & (_is_colloid(inputs) | is_fast)
    is_mislabelled = (inputs.rateuom == "mg/kg/min") & (inputs.patientweight == 1)
    rows = inputs.select(
        **owners(inputs),
        treatment=inputs.itemid,
        start=inputs.starttime,
        end=inputs.endtime,
        dose=is_fluid.ifelse(volume, inputs.rate),
        unit=ibis.cases((is_fluid, "mL"), (is_mislabelled, "mcg/kg/min"), else_=inputs.rateuom),
        weight=inputs.patientweight,
        route=ibis.literal("intravenous"),
        dropped=reason(
            (inputs.statusdescription == "Rewritten", "rewritten, so never given"),
            (is_fluid & ~is_bolus.fill_null(False), NOT_A_BOLUS),
            (~is_fluid & inputs.rate.isnull(), "a push, not an infusion"),
        ),
    )
    return Events(table, rows, input_items())


def carevue(inputs: ibis.Table) -> list[Events]:
    """Each row is a moment: a rate from then on, a stop, or an amount given until then."""
    is_fluid = inputs.itemid.isin(list(names_by_id("fluids")))
    drugs, fluids = inputs.filter(~is_fluid), inputs.filter(is_fluid)
    dose = drugs.stopped.isin(["Stopped", "D/C'd"]).ifelse(0.0, drugs.rate)
    usual_unit = drugs.itemid.isin(items("per_minute_not_per_kg")).ifelse("mcgmin", "mcgkgmin")
    rates = drugs.select(
        **owners(drugs),
        treatment=drugs.itemid.cases(*names_by_id("infusions").items()),
        start=drugs.charttime,
        dose=dose,
        unit=drugs.rateuom.fill_null(usual_unit),
        route=ibis.literal("intravenous"),
        dropped=reason((dose.isnull(), "an amount, not a rate")),
    )
    is_bolus = _is_large(fluids) & (_millilitres(fluids) <= items("bolus_ml")["largest"])
    boluses = fluids.select(
        **owners(fluids),
        treatment=fluids.itemid,
        start=fluids.charttime,
        dose=_millilitres(fluids),
        unit=ibis.literal("mL"),
        route=ibis.literal("intravenous"),
        dropped=reason((~is_bolus.fill_null(False), NOT_A_BOLUS)),
    )
    return [
        Events("inputevents_cv", rates, are_rates=True),
        Events("inputevents_cv", boluses, input_items()),
    ]


def prescriptions(orders: ibis.Table) -> Events:
    """The dose is that of one administration; a range such as `1-2` counts as its middle."""
    written = orders.dose_val_rx.replace(",", "")
    low = number(written.re_extract("^ *([0-9.]+)", 1))
    high = number(written.re_extract(_DOSE_RANGE, 1))
    rows = orders.select(
        **owners(orders),
        treatment=orders.drug,
        kind=ibis.literal("ordered"),
        start=orders.starttime,
        end=orders.stoptime,
        dose=(low + high.fill_null(low)) / 2,
        unit=orders.dose_unit_rx,
        route=orders.route,
        dropped=reason(
            (orders.drug_type == "BASE", "a diluent"),
            (orders.stoptime < orders.starttime, "stopped before it was due to start"),
        ),
    )
    return Events("prescriptions", rows)


def _millilitres(inputs: ibis.Table) -> ibis.Value:
    return inputs.amount * inputs.amountuom.lower().cases(("l", 1000.0), ("ul", 0.001), else_=1.0)


def _is_colloid(inputs: ibis.Table) -> ibis.Value:
    return inputs.itemid.isin(items("fluids")["albumin bolus"])


def _is_large(inputs: ibis.Table) -> ibis.Value:
    limits = items("bolus_ml")
    least = _is_colloid(inputs).ifelse(limits["colloid"], limits["crystalloid"])
    return _millilitres(inputs).round(1) > least
