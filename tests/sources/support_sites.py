"""The made-up site of each format, with ventilation and dialysis added."""

# ruff: noqa: E501

import pandas as pd
from tests.sources import common_model_sites, native_sites
from tests.sources.common_model_sites import BIG, day
from tests.sources.native_sites import at, table


def extended(tables, more):
    return tables | {
        name: pd.concat([tables[name], rows], ignore_index=True) if name in tables else rows
        for name, rows in more.items()
    }


def mimic_iv():
    own = {"subject_id": 1, "hadm_id": 10, "stay_id": 100}
    return extended(native_sites.mimic_iv(), {
        "icu/procedureevents": table(
            "itemid starttime endtime",
            [(225794, at(31), at(33)), (225792, at(33), at(45)), (225802, at(50), at(125)), (224385, at(33), at(34))],
            statusdescription="FinishedRunning", **own,
        ),
        "icu/chartevents": table(
            "charttime value",
            [(at(44), "Endotracheal tube"), (at(45), "High flow nasal cannula"), (at(45), "Face tent"), (at(49), "High flow neb")],
            itemid=226732, **own,
        ),
    })  # fmt: skip


def mimic_iii():
    return extended(native_sites.mimic_iii(), {
        "procedureevents_mv": table(
            "itemid starttime endtime statusdescription",
            [(225792, at(1), at(30), "Rewritten"), (225792, at(2), at(9), "FinishedRunning")],
            subject_id=2, hadm_id=20, icustay_id=200,
        ),
        "chartevents": table(
            "itemid charttime value error",
            [
                (720, at(1), "Assist Control", 1), (720, at(2), "Other/Remarks"),
                (720, at(4), "Assist Control"), (467, at(6), "None"), (720, at(8), "CPAP+PS"),
                (720, at(12), "CPAP+PS"), (640, at(12), "Extubated"),
                (720, at(20), "CPAP+PS"), (467, at(20), "Bipap Mask"), (467, at(23), "Nasal Cannula"),
                (152, at(30), "CVVHD"), (152, at(31), "CVVHD"),
            ],
            subject_id=1, hadm_id=10, icustay_id=100,
        ),
    })  # fmt: skip


def eicu():
    """Stay 12 lasts from hour 10 to 30. Hospital 2 lists treatments in one of its three stays."""
    tables, lungs = native_sites.eicu(), "pulmonary|ventilation and oxygenation|"
    third = tables["patient"][tables["patient"]["hospitalid"] == 2]
    others = [third.assign(uniquepid=f"p{n}", patienthealthsystemstayid=n, patientunitstayid=n) for n in (4, 5)]  # fmt: skip
    return extended(tables, {
        "patient": pd.concat(others),
        "treatment": table(
            "patientunitstayid treatmentoffset treatmentstring",
            [
                (12, 60, f"{lungs}mechanical ventilation|non-invasive ventilation"),
                (12, 180, "renal|dialysis|insertion of venous catheter for hemodialysis"),
                (12, 300, f"{lungs}mechanical ventilation"),
                (12, 600, f"{lungs}ventilator weaning"), (12, 600, "renal|dialysis|C V V H D"),
                (12, 900, "renal|dialysis|C V V H D"),
                (31, 60, f"{lungs}oxygen therapy (< 40%)"), (21, 60, f"{lungs}mechanical ventilation"),
            ],
        ),
        "respiratoryCharting": table(
            "respchartoffset respchartvaluelabel respchartvalue",
            [(120, "Tidal Volume (set)", "450"), (180, "Tidal Volume (set)", "0"), (180, "PEEP", "5"), (240, "Plateau Pressure", "22")],
            patientunitstayid=12,
        ),
    })  # fmt: skip


def clif():
    own = {"hospitalization_id": "h1"}
    return extended(common_model_sites.clif(), {
        "clif_respiratory_support": table(
            "recorded_dttm device_category",
            [
                (at(13), "High Flow NC"), (at(15), "NIPPV"), (at(16), "IMV"), (at(18), "Other"),
                (at(21), "imv"), (at(29), "Trach Collar"), (at(33), "Room Air"),
            ],
            **own,
        ),
        "clif_crrt_therapy": table(
            "recorded_dttm crrt_mode_category blood_flow_rate",
            [(at(19),), (at(20), "cvvhdf"), (at(21), None, 200.0), (at(22), "cvvhdf", 0.0)],
            **own,
        ),
    })  # fmt: skip


def omop():
    rows = table(
        "procedure_concept_id procedure_datetime procedure_end_datetime",
        [(37158404, at(12), at(30)), (40486624, at(30), at(33)), (37018292, at(20), at(26)), (4120120, day(30))],
        person_id=1, visit_occurrence_id=BIG, procedure_source_value="local",
    )  # fmt: skip
    rows["procedure_date"] = rows["procedure_datetime"].dt.date
    return extended(common_model_sites.omop(), {"procedure_occurrence": rows})


def meds():
    courses = [(225792, 9.5, 20), (225794, 20, 22), (225802, 12, 30), (225441, 14, 16), (224385, 11, 12)]  # fmt: skip
    events = [
        (at(hour), f"PROCEDURE//{edge}//{item}")
        for item, *hours in courses
        for edge, hour in zip(("START", "END"), hours, strict=True)
    ]
    return extended(common_model_sites.meds(), {"data": table("time code", events, subject_id=1)})


def plain():
    courses = [("BiPAP", 1, 2), ("Mechanical Ventilation", 2, 9), ("HFNC", 9, 12), ("CRRT", 5, 30)]
    rows = [(name, at(start), at(end)) for name, start, end in courses]
    more = {"treatments": table("treatment start end", rows, stay_id="01")}
    return extended(common_model_sites.plain(), more)


SITES = {site.__name__: site for site in (mimic_iii, mimic_iv, eicu, clif, omop, meds, plain)}
