"""eICU's labs, vital signs, FiO2, urine and weight."""

import ibis

from equipoise.sources.contract import NOT_ASKED_FOR, Events, Source
from equipoise.sources.readers.eicu.tables import LABELS, UNNAMED, hours
from equipoise.sources.written import no_number, result

_MONITOR_MINUTES = 5


def read(source: Source) -> tuple[list[Events], dict[tuple[str, str], int]]:
    """The measurements, and the rows that were passed over, by table and reason."""
    tables, skipped = source.tables, {}

    def only(name: str, wanted: ibis.Value, why: str = NOT_ASKED_FOR) -> ibis.Table:
        skipped[name, why] = int(tables[name].count(where=~wanted.fill_null(False)).execute())
        return tables[name].filter(wanted)

    parts = [_labs(tables["lab"], source.settings.lab_delay), _weight(tables["patient"])]
    if (rows := tables.get("vitalperiodic")) is not None:
        step = source.settings.monitor_minutes
        minute = (rows.observationoffset % step + step) % step
        why = f"monitor readings between those taken every {step} minutes"
        rows = only("vitalperiodic", minute >= step - _MONITOR_MINUTES, why)
        parts.append(_wide("vitalperiodic", rows))
    if (rows := tables.get("vitalaperiodic")) is not None:
        parts.append(_wide("vitalaperiodic", rows))
    if (rows := tables.get("nursecharting")) is not None:
        name, label = rows.nursingchartcelltypevalname, rows.nursingchartcelltypevallabel
        rows = only("nursecharting", (name != UNNAMED) | label.isin(list(LABELS["nurse_labels"])))
        name = rows.nursingchartcelltypevalname.nullif(UNNAMED)
        name = name.fill_null(rows.nursingchartcelltypevallabel)
        readings = _readings(rows, rows.nursingchartoffset, name, rows.nursingchartvalue)
        names = LABELS["nursecharting"] | LABELS["nurse_labels"]
        parts.append(Events("nursecharting", readings, names))
    if (rows := tables.get("respiratorycharting")) is not None:
        rows = rows.filter(rows.respchartvaluelabel.isin(LABELS["fio2_labels"]))
        readings = _readings(rows, rows.respchartoffset, ibis.literal("fio2"), rows.respchartvalue)
        parts.append(Events("respiratorycharting", readings))
    if (rows := tables.get("intakeoutput")) is not None:
        rows = only("intakeoutput", _is_urine(rows))
        volume = rows.cellvaluenumeric
        readings = _readings(rows, rows.intakeoutputoffset, ibis.literal("urine"), volume)
        parts.append(Events("intakeoutput", readings))
    return parts, skipped


def _readings(
    rows: ibis.Table, offset: ibis.Value, name: ibis.Value, written: ibis.Value
) -> ibis.Table:
    read = result(written)
    dropped = no_number(read["value"], written)
    return rows.select(
        stay_id=rows.patientunitstayid, time=hours(offset), concept=name, **read, dropped=dropped
    )


def _wide(table: str, rows: ibis.Table) -> Events:
    columns = []
    for column, name in LABELS[table].items():
        filled = rows.filter(rows[column].notnull())
        columns.append(
            filled.select(
                stay_id=filled.patientunitstayid,
                time=hours(filled.observationoffset),
                concept=ibis.literal(name),
                value=filled[column],
            )
        )
    return Events(table, ibis.union(*columns), are_cells=True)


def _weight(units: ibis.Table) -> Events:
    weighed = units.filter(units.admissionweight.notnull())
    readings = _readings(weighed, ibis.literal(0), ibis.literal("weight"), weighed.admissionweight)
    return Events("patient (admission weights)", readings)


def _is_urine(rows: ibis.Table) -> ibis.Value:
    label = rows.celllabel.lower()
    return (
        rows.cellpath.contains("Output (ml)")
        & label.re_search("|".join(LABELS["urine"]))
        & ~label.re_search("|".join(LABELS["not_urine"]))
    )


def _labs(labs: ibis.Table, delay: float) -> Events:
    """Of a result's versions only the last counts, and only from when it was entered."""
    read = result(labs.labresulttext, labs.labresult)
    value = read.pop("value")
    in_mmol = (labs.labname == "ionized calcium") & (
        value < LABELS["ionized_calcium_in_mmol_below"]
    )
    rows = labs.select(
        stay_id=labs.patientunitstayid,
        concept=labs.labname,
        time=hours(labs.labresultoffset),
        available=hours(labs.labresultrevisedoffset).fill_null(hours(labs.labresultoffset) + delay),
        value=(labs.labname == "Base Deficit").ifelse(0 - value, value),
        unit=in_mmol.ifelse("mmol/L", labs.labmeasurenamesystem),
        **read,
        dropped=no_number(value, labs.labresulttext),
    )
    newest_first = [rows.available.desc(), rows.value.desc(), rows.unit.desc()]
    version = ibis.row_number().over(group_by=["stay_id", "concept", "time"], order_by=newest_first)
    rows = rows.mutate(version=version)
    dropped = (rows.version > 0).ifelse("revised later", rows.dropped)
    return Events("lab", rows.mutate(dropped=dropped).drop("version"), LABELS["labs"])
