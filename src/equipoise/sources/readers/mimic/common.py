"""The tables and records that both releases have, under MIMIC-IV's column names."""

from collections.abc import Mapping
from dataclasses import replace

import ibis

from equipoise.sources.contract import ColumnType, Events, Records, Source, TableSpec
from equipoise.sources.readers.mimic import bedside, labs, support, treatments
from equipoise.sources.readers.mimic.items import owners
from equipoise.sources.written import has_only_date

Columns = Mapping[str, ColumnType]

ADMISSION: Columns = {"subject_id": "int64", "hadm_id": "int64"}
STAY: Columns = {**ADMISSION, "stay_id": "int64"}
ITEM: Columns = {"itemid": "int64", "charttime": "timestamp"}
AMOUNTS: Columns = {
    "amount": "float64",
    "amountuom": "string",
    "rate": "float64",
    "rateuom": "string",
}

_MIMIC_III_NAMES = {
    "icustay_id": "stay_id",
    "iserror": "error",
    "startdate": "starttime",
    "enddate": "stoptime",
    "icd9_code": "icd_code",
    "ethnicity": "race",  # also in MIMIC-IV 1.0
}
_OPTIONAL = ("outputevents", "procedureevents", "prescriptions", "diagnoses_icd", "procedures_icd")


def of_type(kind: ColumnType, names: str) -> Columns:
    return dict.fromkeys(names.split(), kind)


def metavision_table(name: str) -> TableSpec:
    columns: Columns = {
        **STAY,
        **AMOUNTS,
        "itemid": "int64",
        "patientweight": "float64",
        **of_type("timestamp", "starttime endtime"),
        **of_type("string", "ordercategoryname statusdescription"),
    }
    return TableSpec(name, columns, keep=("itemid", treatments.input_items()))


def tables(*own: TableSpec, lab_columns: Columns, code_columns: Columns) -> list[TableSpec]:
    result: Columns = {**ITEM, "value": "string", "valuenum": "float64"}
    code: Columns = {**ADMISSION, "icd_code": "string", **code_columns}
    shared = [
        TableSpec(
            "admissions",
            {
                **ADMISSION,
                **of_type("timestamp", "admittime dischtime deathtime"),
                **of_type("string", "admission_type insurance language marital_status race"),
                "hospital_expire_flag": "int64",
            },
        ),
        TableSpec(
            "icustays",
            {**STAY, "first_careunit": "string", **of_type("timestamp", "intime outtime")},
            {"dbsource": "string"},
        ),
        TableSpec(
            "chartevents",
            {**STAY, **result},
            {"error": "int64"},
            keep=("itemid", bedside.chart_items()),
        ),
        TableSpec(
            "outputevents",
            {**STAY, **ITEM, "value": "float64"},
            {"error": "int64"},
            keep=("itemid", bedside.output_items()),
        ),
        TableSpec(
            "procedureevents",
            {
                **STAY,
                "itemid": "int64",
                "statusdescription": "string",
                **of_type("timestamp", "starttime endtime"),
            },
            other_names=["procedureevents_mv"],
            keep=("itemid", support.procedure_items()),
        ),
        TableSpec("labevents", {**ADMISSION, **result, "valueuom": "string", **lab_columns}),
        TableSpec("d_labitems", {"itemid": "int64", **of_type("string", "label fluid")}),
        TableSpec(
            "prescriptions",
            {
                **ADMISSION,
                **of_type("timestamp", "starttime stoptime"),
                **of_type("string", "drug_type drug dose_val_rx dose_unit_rx route"),
            },
            {"stay_id": "int64"},
            may_repeat=lambda rows: has_only_date(rows.starttime),
        ),
        TableSpec("diagnoses_icd", code),
        TableSpec("procedures_icd", code, {"chartdate": "timestamp"}),
    ]
    return [
        replace(spec, renamed=_MIMIC_III_NAMES, required=spec.name not in _OPTIONAL)
        for spec in (*shared, *own)
    ]


def admissions_with_patients(source: Source) -> ibis.Table:
    return source.tables["admissions"].left_join(source.tables["patients"], "subject_id")


def admission_columns(rows: ibis.Table) -> dict[str, ibis.Value]:
    """A death after discharge has only a date."""
    return {
        **owners(rows),
        "admitted": rows.admittime,
        "discharged": rows.dischtime,
        "sex": rows.gender,
        "died": rows.hospital_expire_flag,
        "death_time": ibis.cases(
            (rows.deathtime.notnull(), rows.deathtime),
            (rows.hospital_expire_flag == 1, rows.dischtime),
            else_=rows.dod,
        ),
        "ethnicity": rows.race,
        "insurance": rows.insurance,
        "language": rows.language.nullif("?"),
        "marital_status": rows.marital_status,
        "admission_type": rows.admission_type,
    }


def records(
    source: Source,
    release: str,
    admissions: ibis.Table,
    inputs: list[Events],
    notes: list[str],
    **stay_attributes: ibis.Value,
) -> Records:
    found, stays = source.tables, source.tables["icustays"]
    measurements = [bedside.charted(found["chartevents"]), *labs.labs(source, release)]
    if "outputevents" in found:
        measurements.append(bedside.urine(found["outputevents"]))
    orders = [treatments.prescriptions(found["prescriptions"])] if "prescriptions" in found else []
    return Records(
        stays=stays.select(
            **owners(stays),
            admitted=stays.intime,
            discharged=stays.outtime,
            setting=ibis.literal("icu"),
            care_unit=stays.first_careunit,
            **stay_attributes,
        ),
        stays_table="icustays",
        admissions=admissions,
        measurements=measurements,
        treatments=[*inputs, *orders, *support.read(found)],
        diagnoses=_codes(source, "diagnoses_icd"),
        procedures=_codes(source, "procedures_icd"),
        comfort_care=[bedside.comfort_care(found["chartevents"])],
        notes=[*notes, *(f"There is no table {name}." for name in _OPTIONAL if name not in found)],
    )


def _codes(source: Source, table: str) -> list[Events]:
    if table not in source.tables:
        return []
    rows = source.tables[table]
    version = rows.icd_version if "icd_version" in rows.columns else ibis.literal(9)
    time = {"time": rows.chartdate} if "chartdate" in rows.columns else {}
    return [
        Events(table, rows.select(**owners(rows), code=rows.icd_code, icd_version=version, **time))
    ]
