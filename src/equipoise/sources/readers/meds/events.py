"""Results and treatments from MEDS events."""

from collections.abc import Mapping, Sequence
from functools import cache

import ibis

from equipoise.sources.common_model_settings import CodeMap
from equipoise.sources.contract import Events
from equipoise.sources.dictionary import concept
from equipoise.sources.drugs import drug
from equipoise.sources.expressions import later, reason
from equipoise.sources.readers.meds.codes import MISSING_PART, fields, matches, pick, with_ends
from equipoise.sources.readers.mimic.items import items, names_by_id
from equipoise.sources.settings import SourceSettings
from equipoise.sources.written import no_number, result

TABLE = "data"

_FIRST_CHARTED_ITEM = 220_000


def results(events: ibis.Table, codes: CodeMap, settings: SourceSettings) -> Events:
    templates = [*codes.results, *codes.samples]
    written = events.filter(matches(events.written, templates)).select("written").distinct()
    names, units, delayed, charted = {}, {}, [], []
    for code in sorted(written.written.to_list()):
        template, parts = _first_match(templates, code)
        item = parts.get("mimic_item", "")
        if name := parts.get("concept") or settings.concept_names.get(item) or _mimic().get(item):
            names[code] = name
            own_name = concept(settings.concept_names.get(name, name))
            is_charted = item.isdecimal() and int(item) >= _FIRST_CHARTED_ITEM
            is_bedside = is_charted and int(item) not in names_by_id("charted_gases")
            if template not in codes.results and own_name.kind == "lab" and not is_bedside:
                delayed.append(code)
            if is_charted:  # whose units are garbled
                charted.append(code)
            if unit := _unit(parts, is_charted):
                units[code] = unit
    rows = events.filter(events.written.isin(list(names)))
    read = result(rows.text, rows.value)
    rows = rows.select(
        "patient_id",
        "time",
        **read,
        concept=rows.written,
        unit=rows.written.isin(charted).ifelse(ibis.null("string"), rows.own_unit),
        available=rows.written.isin(delayed).ifelse(
            later(rows.time, settings.lab_delay), rows.time
        ),
        dropped=no_number(read["value"], rows.text),
    )
    return Events(TABLE, rows, names, units)


def _first_match(templates: Sequence[str], code: str) -> tuple[str, dict[str, str]]:
    found = ((template, fields(template, code)) for template in templates)
    return next(((template, parts) for template, parts in found if parts is not None), ("", {}))


def _unit(parts: Mapping[str, str], is_charted: bool) -> str | None:
    item = int(parts["mimic_item"]) if parts.get("mimic_item", "").isdecimal() else None
    by_item = {**items("charted_units"), **items("lab_units")["mimic-iv"]}.get(item)
    written = None if is_charted or parts.get("unit") == MISSING_PART else parts.get("unit")
    return by_item or written


@cache
def _mimic() -> dict[str, str]:
    """MEDS has no text to say which blood a gas was measured in, except by the chart's copy."""
    names = names_by_id("charted") | {item: entry[0] for item, entry in items("labs").items()}
    names |= {item: kinds["unknown"] for item, kinds in items("gases").items()}
    names |= dict.fromkeys(items("urine"), "urine") | names_by_id("charted_gases")
    return {str(item): name for item, name in names.items()}


def infusions(events: ibis.Table, codes: CodeMap) -> Events:
    known = [(str(item), name) for item, name in names_by_id("infusions").items()]

    def named(templates: Sequence[str]) -> ibis.Table:
        rows = pick(events, templates, "treatment", "mimic_item")
        rows = rows.mutate(treatment=rows.treatment.fill_null(rows.mimic_item.cases(*known)))
        return rows.filter(rows.treatment.notnull())

    starts = named(codes.infusion_start)
    rows = with_ends(starts, named(codes.infusion_end), ["patient_id", "treatment"])
    rows = pick(rows, codes.infusion_start, "unit")
    rows = rows.mutate(unit=rows.unit.fill_null(rows.own_unit))
    usual = {drug(name).name: unit for name, unit in codes.infusion_units.items()}
    found = starts.select("treatment").distinct().treatment.to_list()
    units = [(name, usual[drug(name).name]) for name in sorted(found) if drug(name).name in usual]
    rows = rows.select(
        "patient_id",
        "treatment",
        "end",
        start=rows.time,
        dose=rows.value,
        unit=rows.unit.fill_null(rows.treatment.cases(*units)) if units else rows.unit,
        route=ibis.literal("intravenous"),
    )
    return Events(TABLE, rows, are_rates=True)


def doses(events: ibis.Table, templates: Sequence[str], kind: str) -> Events:
    rows = pick(events, templates, "treatment", "unit", "route")
    rows = rows.select(
        "patient_id",
        "treatment",
        unit=rows.unit.fill_null(rows.own_unit),
        route=rows.route.fill_null(rows.own_route),
        start=rows.time,
        dose=rows.value,
        kind=ibis.literal(kind),
        dropped=reason((rows.treatment.isnull(), "a drug without a name")),
    )
    return Events(TABLE, rows)


def icd_codes(events: ibis.Table, templates: Sequence[str], admissions: ibis.Table) -> Events:
    """A code that is dated by a discharge is that admission's, even if the next has begun."""
    rows = pick(events, templates, "code", "icd_version")
    ends = admissions.group_by("patient_id", time=admissions.discharged)
    rows = rows.left_join(
        ends.agg(admission_id=admissions.admission_id.min()), ["patient_id", "time"]
    )
    return Events(TABLE, rows.select("patient_id", "admission_id", "time", "code", "icd_version"))
