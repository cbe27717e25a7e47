"""ICU and ward stays from a record of where patients lay."""

import ibis

from equipoise.sources.expressions import later, reason
from equipoise.sources.settings import SourceSettings

WARD_NOT_WANTED = "not in an ICU, and ward_stays is false"
NEVER_ADMITTED = "outside every admission"

_OWNERS = ["patient_id", "admission_id"]
_SAME_MOMENT = 1 / 60  # hours; some systems end one bed's row a moment before the next begins


def stays_from_locations(locations: ibis.Table, labels: tuple[str, ...] = ()) -> ibis.Table:
    """One stay for each unbroken time in ICUs, or on wards.

    `locations` has `patient_id, admission_id, admitted, discharged, setting` and the `labels`,
    which a stay takes from its first row. Rows may overlap or nest; where they do, the ICU counts.
    A row without an end leaves its stay without one.
    """
    lasts = (locations.admitted < locations.discharged) | locations.discharged.isnull()
    rows = locations.filter(locations.setting.notnull(), lasts)
    edges = ibis.union(
        _edges(rows, rows.admitted, +1, labels), _edges(rows, rows.discharged, -1, labels)
    )
    edges = edges.filter(edges.moment.notnull())
    edges = edges.group_by([*_OWNERS, "moment"]).aggregate(
        icu=edges.icu.sum(),
        ward=edges.ward.sum(),
        **{
            name: edges[name].min(where=edges.icu > 0).fill_null(edges[name].min())
            for name in labels
        },
    )
    so_far = ibis.cumulative_window(group_by=_OWNERS, order_by="moment")
    in_order = ibis.window(group_by=_OWNERS, order_by="moment")
    pieces = edges.mutate(
        setting=ibis.cases(
            (edges.icu.sum().over(so_far) > 0, "icu"), (edges.ward.sum().over(so_far) > 0, "ward")
        ),
        until=edges.moment.lead().over(in_order),
    )
    pieces = pieces.filter(pieces.setting.notnull())
    goes_on = (pieces.setting == pieces.setting.lag().over(in_order)) & (
        pieces.moment <= later(pieces.until.lag().over(in_order), _SAME_MOMENT)
    )
    pieces = pieces.mutate(is_first=goes_on.ifelse(0, 1))
    pieces = pieces.mutate(number=pieces.is_first.sum().over(so_far).cast("int64"))
    stays = pieces.group_by([*_OWNERS, "number", "setting"]).aggregate(
        admitted=pieces.moment.min(),
        discharged=(pieces.until.count() == pieces.count()).ifelse(pieces.until.max(), None),
        **{name: pieces[name].min(where=pieces.is_first == 1) for name in labels},
    )
    stay_id = stays.admission_id.cast("string") + "-" + stays.number.cast("string")
    return stays.mutate(stay_id=stay_id).drop("number")


def with_ends_from_next(locations: ibis.Table) -> ibis.Table:
    """Some sites leave a row open, and let the next one or the discharge, `left`, end it."""
    order = [locations.admitted, locations.discharged.isnull(), locations.discharged]
    following = locations.admitted.lead().over(group_by="admission_id", order_by=order)
    end = ibis.coalesce(locations.discharged, following, locations["left"])
    return locations.mutate(discharged=end).drop("left")


def _edges(rows: ibis.Table, moment: ibis.Value, step: int, labels: tuple[str, ...]) -> ibis.Table:
    return rows.select(
        *_OWNERS,
        moment=moment,
        icu=(rows.setting == "icu").ifelse(step, 0),
        ward=(rows.setting == "ward").ifelse(step, 0),
        **{name: rows[name] if step > 0 else ibis.null("string") for name in labels},
    )


def judged_stays(
    stays: ibis.Table, given: ibis.Table | None, owner: str, settings: SourceSettings
) -> ibis.Table:
    """Add `records_infusions` and `dropped`. `given` has `owner` and `start` of administrations.

    Many sites chart infusions in their ICUs only. Their ward patients are not "never treated".
    """
    stays = stays.mutate(is_icu=(stays.setting == "icu").fill_null(False))
    is_unwanted = ~stays.is_icu & (not settings.ward_stays)
    stays = stays.mutate(dropped=reason((is_unwanted, WARD_NOT_WANTED)))
    if given is None:
        return stays.drop("is_icu").mutate(records_infusions=ibis.literal(False))
    given = given.select(owner=given[owner], start=given.start)
    is_during = [
        stays[owner] == given.owner,
        given.start >= stays.admitted,
        (given.start < stays.discharged) | stays.discharged.isnull(),
    ]
    treated = stays.join(given, is_during).select("stay_id").distinct().mutate(has_any=1)
    stays = stays.left_join(treated, "stay_id")
    places = ["is_icu", *(["hospital"] if "hospital" in stays.columns else [])]
    share = stays.has_any.fill_null(0).mean().over(group_by=places)
    stays = stays.mutate(records_infusions=(share > 0) & (share >= settings.min_infusion_share))
    return stays.drop("is_icu", "has_any", "stay_id_right")


def of_admitted_patients(rows: ibis.Table, admissions: ibis.Table) -> ibis.Table:
    """Mark the rows of people who were never admitted, which is no fault of the data."""
    patients = admissions.select(admitted_patient=admissions.patient_id).distinct()
    joined = rows.left_join(patients, rows.patient_id == patients.admitted_patient)
    dropped = reason((joined.admitted_patient.isnull(), NEVER_ADMITTED))
    if "dropped" in rows.columns:
        dropped = dropped.fill_null(joined.dropped)
    return joined.mutate(dropped=dropped).drop("admitted_patient")


def computed_once(rows: ibis.Table, name: str) -> ibis.Table:
    """For a small table that every event table is joined to. A server may not be written to."""
    engine = rows.get_backend()
    return engine.create_table(name, rows, overwrite=True) if engine.name == "duckdb" else rows
