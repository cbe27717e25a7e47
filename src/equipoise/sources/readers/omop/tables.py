"""The tables and columns of OMOP that studies use. Ids are 64-bit integers, never floats."""

from collections.abc import Mapping
from dataclasses import replace

import ibis

from equipoise.sources.contract import ColumnType, TableSpec
from equipoise.sources.expressions import later
from equipoise.sources.names import vocabulary
from equipoise.sources.readers.common_models.columns import optional
from equipoise.sources.settings import SourceSettings
from equipoise.sources.written import has_only_date

_NAMES_IN_5_3 = {
    "discharge_to_concept_id": "discharged_to_concept_id",
    "admitting_source_value": "admitted_from_source_value",
}
_FIRST_YEAR, _LAST_YEAR = 1971, 2998  # outside them, a date stands for none
_CLOCK = "(^|[ T])(([01]?[0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9])?)([.][0-9]+)? *$"
_TYPES: Mapping[tuple[str, ...], ColumnType] = {
    ("vocabulary_id", "concept_class_id", "_value", "_name", "_code", "_time"): "string",
    ("_id", "_of_birth"): "int64",
}


def measured_concepts(settings: SourceSettings) -> dict[int, str]:
    """The dictionary's concept ids, and the ids among the user's `concept_names`."""
    names = {one: name for name, ids in vocabulary("omop")["measurements"].items() for one in ids}
    own = settings.concept_names.items()
    return names | {int(key): name for key, name in own if key.isdecimal() and len(key) < 19}


def specs(settings: SourceSettings) -> list[TableSpec]:
    results = _table(
        "measurement",
        "person_id measurement_concept_id measurement_date value_as_number",
        "visit_occurrence_id measurement_datetime measurement_time unit_concept_id "
        "unit_source_value operator_concept_id",
    )
    visits = _table(
        "visit_occurrence",
        "person_id visit_occurrence_id visit_concept_id visit_start_date visit_end_date",
        "visit_start_datetime visit_end_datetime discharged_to_concept_id "
        "admitted_from_source_value visit_type_concept_id",
    )
    people = _table(
        "person",
        "person_id gender_concept_id year_of_birth",
        "month_of_birth day_of_birth race_concept_id ethnicity_concept_id race_source_value",
    )
    return [
        replace(people, required=True),
        replace(visits, required=True, renamed=_NAMES_IN_5_3),
        _table(
            "visit_detail",
            "visit_occurrence_id visit_detail_concept_id visit_detail_start_date "
            "visit_detail_end_date",
            "visit_detail_start_datetime visit_detail_end_datetime care_site_id",
        ),
        _table("care_site", "care_site_id care_site_name"),
        _table("death", "person_id death_date", "death_datetime"),
        replace(results, keep=("measurement_concept_id", measured_concepts(settings))),
        _table(
            "drug_exposure",
            "person_id drug_concept_id drug_exposure_start_date drug_type_concept_id",
            "visit_occurrence_id drug_exposure_start_datetime drug_exposure_end_date "
            "drug_exposure_end_datetime quantity dose_unit_source_value route_concept_id "
            "route_source_value drug_source_value",
        ),
        _table(
            "condition_occurrence",
            "person_id condition_start_date condition_source_value",
            "visit_occurrence_id condition_start_datetime condition_source_concept_id",
        ),
        _table(
            "procedure_occurrence",
            "person_id procedure_date procedure_source_value",
            "visit_occurrence_id procedure_datetime procedure_source_concept_id "
            "procedure_concept_id procedure_end_date procedure_end_datetime",
        ),
        _table("concept", "concept_id concept_name", "vocabulary_id concept_class_id concept_code"),
        _table("concept_ancestor", "ancestor_concept_id descendant_concept_id"),
    ]


def _table(name: str, columns: str, options: str = "") -> TableSpec:
    def typed(names: str) -> dict[str, ColumnType]:
        return {
            column: next((kind for ends, kind in _TYPES.items() if column.endswith(ends)), "any")
            for column in names.split()
        }

    return TableSpec(
        name,
        typed(columns),
        typed(options),
        required=False,
        key=f"{name}_id" if name in ("person", "care_site", "concept") else None,
        may_repeat=_is_dated_dose if name == "drug_exposure" else None,
        quotes_with_tabs=name != "concept",  # as the vocabularies are published
    )


def _is_dated_dose(rows: ibis.Table) -> ibis.Value:
    stem = "drug_exposure_start"
    return has_only_date(optional(rows, f"{stem}_datetime"), rows[f"{stem}_date"])


def with_agreeing_times(rows: ibis.Table) -> ibis.Table:
    """Each `_datetime` on the day of its mandatory `_date`, unless that is the placeholder.

    Conversions write a time of day without a date as 1900-01-01, or into `measurement_time`.
    """
    times = {}
    for stem in (name.removesuffix("_date") for name in rows.columns if name.endswith("_date")):
        date, stamp = rows[f"{stem}_date"], optional(rows, f"{stem}_datetime", "timestamp")
        day = date.cast("date").cast("string") + " "
        if f"{stem}_datetime" in rows.columns:
            is_near = stamp.between(later(date, -24), later(date, 48))  # time zones may differ
            is_wrong = ~is_near & date.year().between(_FIRST_YEAR, _LAST_YEAR)
            moved = (day + stamp.cast("string").substr(11, 8)).cast("timestamp")
            stamp = times[f"{stem}_datetime"] = is_wrong.ifelse(moved, stamp)
        if f"{stem}_time" in rows.columns:
            clock = rows[f"{stem}_time"].re_extract(_CLOCK, 2).nullif("")
            is_better = clock.notnull() & (stamp.isnull() | (stamp == date))
            times[f"{stem}_datetime"] = is_better.ifelse((day + clock).cast("timestamp"), stamp)
    return rows.mutate(**times) if times else rows


def moment(rows: ibis.Table, stem: str) -> ibis.Value:
    """A `_datetime` column, or else its mandatory `_date` twin."""
    twins = (optional(rows, f"{stem}_{kind}", "timestamp") for kind in ("datetime", "date"))
    return ibis.coalesce(*twins)


def is_date_only(rows: ibis.Table, stem: str) -> ibis.Value:
    """Whether the time of day is missing, or is the midnight that OMOP writes for unknown."""
    return moment(rows, stem) == rows[f"{stem}_date"]


def are_mostly_dates(rows: ibis.Table, stem: str) -> bool:
    share = is_date_only(rows, stem).ifelse(1, 0).mean().execute()
    return share is not None and bool(share > 0.5)
