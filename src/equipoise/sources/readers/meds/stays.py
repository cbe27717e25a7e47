"""Admissions and stays from MEDS events."""

import ibis

from equipoise.sources.common_model_settings import CodeMap
from equipoise.sources.expressions import later
from equipoise.sources.readers.common_models.stays import stays_from_locations
from equipoise.sources.readers.meds.codes import MISSING_PART, matches, pick, with_ends

_PATIENT = ["patient_id"]


def admissions(events: ibis.Table, codes: CodeMap) -> ibis.Table:
    rows = with_ends(pick(events, codes.admission), pick(events, codes.discharge), _PATIENT)
    rows = pick(rows, codes.admission, "admission_type")
    births = events.filter(events.written == "MEDS_BIRTH")
    lives = births.group_by(_PATIENT).aggregate(born=births.time.min())
    sexes = pick(events, codes.sex, "sex").group_by(_PATIENT).aggregate(sex=ibis._.sex.min())
    rows = rows.left_join(lives, _PATIENT).drop("patient_id_right").left_join(sexes, _PATIENT)
    now, born = (time.month() * 100 + time.day() for time in (rows.time, rows.born))
    outcome = rows.end_code.endswith(f"//{MISSING_PART}").ifelse(None, rows.end_code)
    died = {"died": matches(outcome, codes.died)} if codes.died else {}
    return rows.select(
        "patient_id",
        "sex",
        "admission_type",
        admission_id=rows.patient_id.cast("string") + "-" + rows.number.cast("string"),
        admitted=rows.time,
        discharged=rows.end,
        age=rows.time.year() - rows.born.year() - (now < born).ifelse(1, 0),
        **died,
    )


def stays(events: ibis.Table, codes: CodeMap, admitted: ibis.Table) -> ibis.Table:
    """If the map names no units, each admission is one stay, in an unknown setting."""
    in_icu = with_ends(
        pick(events, codes.icu_admission), pick(events, codes.icu_discharge), _PATIENT
    )
    in_icu = pick(in_icu, codes.icu_admission, "care_unit").mutate(setting=ibis.literal("icu"))
    moves = pick(events, codes.transfer, "care_unit")
    moves = moves.mutate(
        end=moves.time.lead().over(group_by=_PATIENT, order_by=["time", "written"])
    )
    is_ward = ibis.and_(
        moves.care_unit.notnull(), *(~moves.care_unit.contains(word) for word in codes.not_wards)
    )
    on_ward = moves.filter(is_ward).mutate(setting=ibis.literal("ward"))
    columns = ("patient_id", "time", "end", "setting", "care_unit")
    places = ibis.union(in_icu.select(columns), on_ward.select(columns))
    found = stays_from_locations(_in_admissions(places, admitted), ("care_unit",))
    if codes.transfer or codes.icu_admission:
        return found
    unknown = ibis.null("string")
    whole = admitted.mutate(stay_id=admitted.admission_id, setting=unknown, care_unit=unknown)
    return whole.select(found.columns)


def _in_admissions(places: ibis.Table, admitted: ibis.Table) -> ibis.Table:
    """A place belongs to the admission nearest to its start, if that is within a day."""
    spans = admitted.select(
        "admission_id",
        owner=admitted.patient_id,
        opens=admitted.admitted,
        closes=admitted.discharged,
    )
    rows = places.join(
        spans,
        [
            places.patient_id == spans.owner,
            (places.time < later(spans.closes, 24)) | spans.closes.isnull(),
            places.time > later(spans.opens, -24),
        ],
    )
    distance = ibis.greatest(
        rows.opens.epoch_seconds() - rows.time.epoch_seconds(),
        rows.time.epoch_seconds() - rows.closes.fill_null(rows.time).epoch_seconds(),
    )
    nearest = ibis.row_number().over(
        group_by=["patient_id", "time", "setting", "care_unit"], order_by=[distance, rows.opens]
    )
    rows = rows.mutate(rank=nearest).filter(ibis._.rank == 0)
    # Without a transfer out, a ward's row would last until the patient's next admission.
    runs_on = rows.end.isnull() | ((rows.setting == "ward") & (rows.end > later(rows.closes, 24)))
    return rows.select(
        *("patient_id", "admission_id", "setting", "care_unit"),
        admitted=rows.time,
        discharged=runs_on.ifelse(rows.closes, rows.end),
    )
