"""Organ support, from the physicians' lists of treatments and from the ventilators' settings."""

from collections.abc import Mapping

import ibis

from equipoise.sources.contract import NOT_ASKED_FOR, Events
from equipoise.sources.expressions import number, reason
from equipoise.sources.readers.eicu.tables import LABELS, hours

FEW_LISTS = "at a hospital that seldom lists treatments"
_STAY = "patientunitstayid"


def read(tables: Mapping[str, ibis.Table]) -> list[Events]:
    if "treatment" not in tables:
        return []
    units = _with_verdict(tables["patient"], tables["treatment"])
    listed = _listed(tables["treatment"], units)
    parts = [Events("treatment", listed, are_rates=False)]
    if "respiratorycharting" in tables:
        settings = _ventilator(tables["respiratorycharting"], units, listed)
        parts.append(Events("respiratorycharting", settings, are_rates=True))
    return parts


def _with_verdict(units: ibis.Table, lists: ibis.Table) -> ibis.Table:
    """A few records at a hospital would make all its other patients seem untreated."""
    listed = lists.select(listed=lists[_STAY]).distinct()
    units = units.left_join(listed, units[_STAY] == listed.listed)
    share = units.listed.notnull().cast("int32").mean().over(group_by="hospitalid")
    few = share < LABELS["least_share_with_list"]
    return units.select(_STAY, "unitdischargeoffset", verdict=reason((few, FEW_LISTS))).distinct()


def _listed(rows: ibis.Table, units: ibis.Table) -> ibis.Table:
    """Each list repeats all that goes on, so it holds until the next one or the discharge."""
    lists = rows.select(_STAY, "treatmentoffset").distinct()
    lists = lists.mutate(
        following=lists.treatmentoffset.lead().over(group_by=_STAY, order_by="treatmentoffset")
    )
    text = rows.treatmentstring.lower()
    name = ibis.cases(*((text.re_search(words), name) for name, words in LABELS["support"].items()))
    rows = rows.mutate(name=name).left_join(lists, [_STAY, "treatmentoffset"], rname="{name}_list")
    rows = rows.left_join(units, _STAY)
    last = ibis.greatest(rows.unitdischargeoffset, rows.treatmentoffset)
    return rows.select(
        stay_id=rows[_STAY],
        treatment=rows.name,
        start=hours(rows.treatmentoffset),
        end=hours(rows.following.fill_null(last)),
        dropped=reason((rows.name.isnull(), NOT_ASKED_FOR)).fill_null(rows.verdict),
    )


def _ventilator(rows: ibis.Table, units: ibis.Table, listed: ibis.Table) -> ibis.Table:
    """The lists are often hours late."""
    is_setting = rows.respchartvaluelabel.isin(LABELS["ventilator_labels"])
    rows = rows.filter(is_setting, number(rows.respchartvalue) > 0)
    rows = rows.select(_STAY, start=hours(rows.respchartoffset)).distinct()
    masks = listed.filter(listed.treatment == "noninvasive_ventilation")
    masks = masks.select(masked="stay_id", put_on="start", taken_off="end")
    during = [rows[_STAY] == masks.masked, rows.start >= masks.put_on, rows.start < masks.taken_off]
    rows = rows.anti_join(masks, during).left_join(units, _STAY)
    return rows.select(
        "start",
        stay_id=rows[_STAY],
        treatment=ibis.literal("invasive_ventilation"),
        dropped=rows.verdict,
    )
