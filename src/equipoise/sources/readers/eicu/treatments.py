"""eICU's infusions and drug orders."""

import ibis

from equipoise.sources.contract import Events, Source
from equipoise.sources.expressions import number, reason
from equipoise.sources.readers.eicu.tables import hours

_LAST_PARENTHESIS = " *[(]([^()]*)[)] *$"
_DOSAGE = "^ *([0-9.]+) *(- *([0-9.]+))? *([a-z][a-z/2]*)"


def read(source: Source) -> list[Events]:
    infusions = _infusions(source.tables["infusiondrug"])
    orders = [_orders(source.tables["medication"])] if "medication" in source.tables else []
    return [infusions, *orders]


def notes(source: Source) -> list[str]:
    if "medication" not in source.tables:
        return []
    units = source.tables["patient"]
    ordering = units.semi_join(source.tables["medication"], "patientunitstayid")
    hospitals, with_orders = (
        int(rows.hospitalid.nunique().execute()) for rows in (units, ordering)
    )
    if with_orders == hospitals:
        return []
    return [
        f"{hospitals - with_orders} of {hospitals} hospitals record no drug orders, so their "
        "patients seem to get no drug other than infusions."
    ]


def _infusions(rows: ibis.Table) -> Events:
    """The unit ends the drug's name. A pump's rate is a dose only if the mixture is known."""
    unit = rows.drugname.re_extract(_LAST_PARENTHESIS, 1).lower().nullif("").nullif("unknown")
    rate = number(rows.drugrate)
    strength = number(rows.drugamount).nullif(0) / number(rows.volumeoffluid).nullif(0)
    is_mixed = (unit == "ml/hr") & strength.notnull()
    mixed_unit = rows.drugname.lower().contains("vasopressin").ifelse("units/hr", "mg/hr")
    rates = rows.select(
        stay_id=rows.patientunitstayid,
        line=rows.drugname,
        treatment=rows.drugname.re_replace(_LAST_PARENTHESIS, ""),
        start=hours(rows.infusionoffset),
        dose=is_mixed.ifelse(rate * strength, rate),
        unit=is_mixed.ifelse(mixed_unit, unit),
        weight=number(rows.patientweight),
        route=ibis.literal("intravenous"),
        dropped=reason((rate.isnull(), "no rate")),
    )
    # Boluses and antibiotics are charted here too seldom for their absence to mean anything.
    return Events("infusiondrug", rates, classes=("vasopressor", "inotrope"), are_rates=True)


def _orders(rows: ibis.Table) -> Events:
    """Many orders have only the ingredient's code: they get that code's commonest name."""
    rows = rows.mutate(drugname=rows.drugname.nullif(""))
    named = rows.filter(rows.drugname.notnull())
    uses = named.group_by("drughiclseqno", usual_name=named.drugname).aggregate(uses=named.count())
    highest = uses.group_by("drughiclseqno").aggregate(uses=uses.uses.max())
    most = uses.join(highest, ["drughiclseqno", "uses"])
    usual = most.group_by("drughiclseqno").aggregate(usual_name=most.usual_name.min())
    rows = rows.left_join(usual, "drughiclseqno")

    name = rows.drugname.fill_null(rows.usual_name)
    dosage = rows.dosage.lower().replace(",", "")
    low, high = (number(dosage.re_extract(_DOSAGE, group)) for group in (1, 3))
    # An offset of 0 stands for a missing one.
    start = rows.drugstartoffset.nullif(0).fill_null(rows.drugorderoffset.nullif(0))
    end = rows.drugstopoffset.nullif(0)
    orders = rows.select(
        stay_id=rows.patientunitstayid,
        treatment=name,
        kind=ibis.literal("ordered"),
        start=hours(start),
        end=hours(end),
        dose=(low + high.fill_null(low)) / 2,
        unit=dosage.re_extract(_DOSAGE, 4).nullif(""),
        route=rows.routeadmin,
        dropped=reason(
            (rows.drugordercancelled == "Yes", "cancelled"),
            (name.isnull(), "an order without a drug's name"),
            (end < start, "stopped before it was due to start"),
        ),
    )
    return Events("medication", orders)
