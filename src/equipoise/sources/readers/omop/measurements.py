"""OMOP's measurement table."""

from collections import Counter
from collections.abc import Mapping

import ibis

from equipoise.sources.contract import Events, Source
from equipoise.sources.dictionary import concept
from equipoise.sources.expressions import later, trimmed
from equipoise.sources.names import vocabulary
from equipoise.sources.readers.common_models.columns import decimal, optional
from equipoise.sources.readers.omop.tables import is_date_only, measured_concepts, moment
from equipoise.sources.settings import SourceSettings
from equipoise.sources.written import no_number

_BOUNDS = ((4171756, "<"), (4171754, "<"), (4172704, ">"), (4171755, ">"))


def read(
    tables: Mapping[str, ibis.Table], settings: SourceSettings
) -> tuple[list[Events], list[str]]:
    """The results, and the concepts that mostly lack a time of day."""
    if "measurement" not in tables:
        return [], []
    rows, names = tables["measurement"], measured_concepts(settings)
    time, ids = moment(rows, "measurement"), rows.measurement_concept_id
    is_date = is_date_only(rows, "measurement")
    counts = rows.group_by(id=ids).agg(dates=rows.count(where=is_date), n=rows.count())
    dated = counts.filter(2 * counts.dates > counts.n).id.to_list()
    lacks_time = optional(rows, "measurement_datetime", "timestamp").isnull()
    labs = [one for one, name in names.items() if concept(name).kind == "lab"]
    value = decimal(rows.value_as_number)
    results = rows.select(
        patient_id=rows.person_id,
        visit=optional(rows, "visit_occurrence_id", "int64"),
        concept=ids,
        time=time,
        available=ibis.cases(
            (lacks_time | (ids.isin(dated) & is_date), later(time, 24)),
            (ids.isin(labs), later(time, settings.lab_delay)),
            else_=time,
        ),
        value=value,
        bound=optional(rows, "operator_concept_id", "int64").cases(*_BOUNDS),
        unit=_unit(rows, value),
        dropped=no_number(value),
    )
    return [Events("measurement", results, names)], sorted({names[one] for one in dated})


def unread(source: Source) -> dict[str, int]:
    """The rows that no map names, under their concept's id and, if the site has it, its name."""
    counts = Counter[int]()
    for id_, rows in source.skipped.get("measurement", {}).items():
        counts[id_ or 0] += rows
    names = {0: "(no concept)"}
    if counts and (concepts := source.tables.get("concept")) is not None:
        found = concepts.filter(concepts.concept_id.isin(sorted(counts))).to_pandas()
        names = (
            dict(zip(found["concept_id"], found["concept_name"].fillna(""), strict=True)) | names
        )
    return {f"{id_} {names.get(id_, '')}".strip(): rows for id_, rows in counts.items()}


def _unit(rows: ibis.Table, value: ibis.Value) -> ibis.Value:
    """The row's own, or else the one that its concept implies."""
    known, ids = vocabulary("omop"), rows.measurement_concept_id
    unit = optional(rows, "unit_concept_id", "int64").cases(
        *known["units"].items(), else_=_unlisted_unit(rows)
    )
    implied = ibis.cases(*((ids.isin(some), name) for name, some in known["molar"].items()))
    is_fraction = ids.isin(known["fractions"]) & (value <= 1)
    return is_fraction.ifelse("fraction", unit.fill_null(implied))


def _unlisted_unit(rows: ibis.Table) -> ibis.Value:
    """A unit that is known only by its id is still a unit, and must not pass for a missing one."""
    number = optional(rows, "unit_concept_id", "int64").nullif(0).cast("string")
    return trimmed(optional(rows, "unit_source_value")).nullif("").fill_null("concept " + number)
