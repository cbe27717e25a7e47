"""OMOP's visits as admissions, and their details as stays."""

from collections.abc import Mapping

import ibis

from equipoise.sources.common_model_settings import OmopSettings
from equipoise.sources.expressions import later, reason
from equipoise.sources.names import vocabulary
from equipoise.sources.readers.common_models.columns import optional
from equipoise.sources.readers.common_models.stays import (
    computed_once,
    of_admitted_patients,
    stays_from_locations,
    with_ends_from_next,
)
from equipoise.sources.readers.omop.tables import are_mostly_dates, is_date_only, moment

Tables = Mapping[str, ibis.Table]


def read(
    tables: Tables, settings: OmopSettings
) -> tuple[ibis.Table, ibis.Table, ibis.Table | None, list[str]]:
    """All visits, of which those that are no admission are `dropped`; stays; deaths; and notes."""
    visits = tables["visit_occurrence"]
    listed = visits.filter(visits.visit_concept_id.isin(settings.admission_concepts))
    has_dates = are_mostly_dates(listed, "visit_end")
    visits = visits.select(
        patient_id=visits.person_id,
        admission_id=visits.visit_occurrence_id,
        admitted=moment(visits, "visit_start"),
        discharged=_end(visits, "visit_end", has_dates),
        kind=visits.visit_concept_id,
        came_to_stay=optional(visits, "admitted_from_source_value").notnull()
        & (moment(visits, "visit_end") > later(moment(visits, "visit_start"), 24)),
        outcome=optional(visits, "discharged_to_concept_id", "int64"),
        source=optional(visits, "visit_type_concept_id", "int64"),
    )
    stays = stays_from_locations(_locations(tables, visits, settings, has_dates), ("care_unit",))
    stays = computed_once(stays, "omop_stays")
    detailed = stays.select(detailed=stays.admission_id).distinct()
    visits = visits.left_join(detailed, visits.admission_id == detailed.detailed)
    is_listed = visits.kind.isin(settings.admission_concepts) | visits.came_to_stay
    visits = visits.mutate(
        dropped=reason(
            (~is_listed.fill_null(False) & visits.detailed.isnull(), "not an inpatient visit")
        )
    )
    visits = computed_once(visits, "omop_visits")

    whole = visits.filter(visits.dropped.isnull(), visits.detailed.isnull())
    whole = whole.select(
        *("patient_id", "admission_id", "admitted", "discharged"),
        stay_id=whole.admission_id.cast("string"),
        setting=whole.kind.isin(settings.icu_concepts).ifelse("icu", ibis.null("string")),
        care_unit=ibis.null("string"),
    )
    notes = ["Visits have dates without a time of day, so each lasts whole days."] * has_dates
    if count := whole.count(where=whole.setting.isnull()).execute():
        notes.append(
            f"{count:,} admissions have no detail in an ICU or on a ward, so each is one stay."
        )
    admissions = computed_once(_with_people(visits, tables), "omop_admissions")
    deaths = _deaths(tables["death"], visits, has_dates) if "death" in tables else None
    return admissions, ibis.union(stays, whole.select(stays.columns)), deaths, notes


def linked(events: ibis.Table, visits: ibis.Table) -> ibis.Table:
    """Keep a row's visit if that is an admission. Other rows are placed by patient and time."""
    admissions = visits.filter(visits.dropped.isnull())
    known = admissions.select("admission_id").distinct()
    rows = events.left_join(known, events.visit == known.admission_id).drop("visit")
    return of_admitted_patients(rows, admissions)


def _end(rows: ibis.Table, stem: str, has_dates: bool) -> ibis.Value:
    """A last day without a time lasts until its midnight."""
    end = moment(rows, stem)
    lacks_time = optional(rows, f"{stem}_datetime", "timestamp").isnull()
    return (lacks_time | (is_date_only(rows, stem) & has_dates)).ifelse(later(end, 24), end)


def _locations(
    tables: Tables, visits: ibis.Table, settings: OmopSettings, has_dates: bool
) -> ibis.Table:
    if "visit_detail" not in tables:
        nothing = ibis.null("string")
        return visits.limit(0).mutate(setting=nothing, care_unit=nothing)
    details = tables["visit_detail"]
    if "care_site" in tables and "care_site_id" in details.columns:
        details = details.left_join(tables["care_site"], "care_site_id")
    owners = visits.select("patient_id", "admission_id", left="discharged")
    rows = details.join(owners, details.visit_occurrence_id == owners.admission_id)
    locations = rows.select(
        *("patient_id", "admission_id", "left"),
        admitted=moment(rows, "visit_detail_start"),
        discharged=_end(rows, "visit_detail_end", has_dates),
        setting=ibis.cases(
            (rows.visit_detail_concept_id.isin(settings.icu_concepts), "icu"),
            (rows.visit_detail_concept_id.isin(settings.ward_concepts), "ward"),
        ),
        care_unit=optional(rows, "care_site_name"),
    )
    return with_ends_from_next(locations)


def _deaths(deaths: ibis.Table, visits: ibis.Table, has_dates: bool) -> ibis.Table:
    """A visit of whole days ends at midnight, and a death on the next day is not in it."""
    time = moment(deaths, "death")
    if has_dates:
        time = is_date_only(deaths, "death").ifelse(later(time, 24 - 1 / 3600), time)
    seen = visits.group_by("patient_id").aggregate(last_seen=visits.admitted.max())
    rows = deaths.select(patient_id=deaths.person_id, death_time=time).left_join(seen, "patient_id")
    return rows.select("patient_id", "death_time", "last_seen")


def _with_people(visits: ibis.Table, tables: Tables) -> ibis.Table:
    ids, people = vocabulary("omop"), tables["person"]
    rows = visits.left_join(people, visits.patient_id == people.person_id)
    is_open = (rows.source == ids["still_patient"]) | (rows.outcome == ids["still_patient"])
    # Without a month of birth, the age is the one reached in that year.
    month, day = (
        optional(rows, f"{part}_of_birth", "int64").fill_null(1) for part in ("month", "day")
    )
    is_before = rows.admitted.month() * 100 + rows.admitted.day() < month * 100 + day
    race = optional(rows, "race_concept_id", "int64").cases(
        *ids["races"].items(), else_=optional(rows, "race_source_value")
    )
    is_hispanic = optional(rows, "ethnicity_concept_id", "int64") == ids["hispanic"]
    return rows.select(
        *("patient_id", "admission_id", "admitted", "discharged", "dropped"),
        age=rows.admitted.year() - rows.year_of_birth - is_before.ifelse(1, 0),
        sex=rows.gender_concept_id.cases(*ids["sexes"].items()),
        died=rows.outcome.nullif(0) == ids["patient_died"],
        _open=is_open,
        _transferred=rows.outcome.isin(ids["hospitals"]),
        ethnicity=is_hispanic.ifelse("Hispanic", race),
    )
