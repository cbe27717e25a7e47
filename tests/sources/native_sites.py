"""Small MIMIC and eICU sites, made up row by row to hold each of their traps."""

# ruff: noqa: E501

from datetime import datetime, timedelta

import pandas as pd

from equipoise.parameters import load_parameters
from equipoise.sources.harmonise import harmonise
from equipoise.sources.sites import find_sites

EVENT_TABLES = ("measurements", "treatments", "diagnoses", "procedures")
START = datetime(2150, 3, 1)


def settings(**changes):
    return load_parameters({"data_engineering": changes}).data_engineering


class Result:
    """The canonical tables in pandas, with each event's `stay_id` and `admission_id`."""

    def __init__(self, folder, credentials=None, **changes):
        chosen = settings(**changes)
        self.tables = harmonise(find_sites(folder, chosen, credentials), chosen)._asdict()
        self.tables |= {name: self.tables[name].to_pandas() for name in EVENT_TABLES}
        self.stays = self.tables["stays"].set_index("stay_id", drop=False)
        self.admissions = self.tables["admissions"].set_index("admission_id", drop=False)

    def events(self, table, **equal):
        rows = self.tables[table].merge(self.admissions[["admission", "admission_id"]])
        if "stay" in rows:
            rows["stay_id"] = rows["stay"].map(self.stays.set_index("stay")["stay_id"])
        for name, value in equal.items():
            rows = rows[rows[name] == value]
        return rows

    def values(self, concept):
        return self.events("measurements", concept=concept)["value"].tolist()

    def count(self, table, reason):
        counts = self.tables["row_counts"]
        return counts["rows"][(counts["table"] == table) & (counts["reason"] == reason)].sum()

    def assert_same_as(self, other):
        for name, table in self.tables.items():
            pd.testing.assert_frame_equal(table, other.tables[name], check_exact=True, obj=name)


def at(hours):
    return START + timedelta(hours=hours)


def table(header, rows, **shared):
    """`rows` are tuples under `header`; `shared` are columns with one value in all of them."""
    columns = header.split()
    padded = [(*row, *[None] * (len(columns) - len(row))) for row in rows]
    frame = pd.DataFrame(padded, columns=columns).assign(**shared)
    return frame.convert_dtypes()


def write(folder, tables, upper_case=False):
    for name, rows in tables.items():
        file = folder / f"{name.upper() if upper_case else name}.csv.gz"
        file.parent.mkdir(parents=True, exist_ok=True)
        rows.rename(columns=str.upper if upper_case else str).to_csv(file, index=False)
    return folder


_ADMISSION = {
    "admission_type": "URGENT",
    "insurance": "Medicare",
    "language": "?",
    "marital_status": "SINGLE",
}
_LAB_LABELS = [
    (50800, "SPECIMEN TYPE", "Blood"), (52033, "Specimen Type", "Blood"), (50821, "pO2", "Blood"),
    (50813, "Lactate", "Blood"), (51003, "Troponin T", "Blood"), (50931, "Glucose", "Blood"),
    (51478, "Glucose", "Urine"), (50825, "Temperature", "Blood"), (50924, "Ferritin", "Blood"),
    (51133, "Absolute Lymphocyte Count", "Blood"), (51256, "Neutrophils", "Blood"),
    (51301, "White Blood Cells", "Blood"), (52075, "Absolute Neutrophil Count", "Blood"),
    (50983, "Digoxin", "Blood"), (59999, "Sodium", "Blood"), (50912, "Creatinine", "Blood"),
]  # fmt: skip
_INPUT = "itemid starttime endtime rate rateuom amount amountuom ordercategoryname statusdescription patientweight"
_ORDER = "drug drug_type dose_val_rx dose_unit_rx route"


def mimic_iv():
    """Patient 1 has admission 10 with stays 100 and 101, and later 11 without an ICU stay."""
    own = {"subject_id": 1, "hadm_id": 10}
    drip, bolus = "01-Drips", "03-IV Fluid Bolus"
    return {
        "hosp/patients": table(
            "subject_id gender anchor_age anchor_year anchor_year_group dod",
            [(1, "F", 60, 2148, "2011 - 2013", "2150-06-09"), (2, "M", 91, 2150, "2008 - 2010")],
        ),
        "hosp/admissions": table(
            "subject_id hadm_id admittime dischtime deathtime hospital_expire_flag",
            [
                (1, 10, at(0), at(200), None, 0),
                (1, 11, at(1000), at(1100), None, 0),
                (2, 20, at(0), at(-5), at(30), 1),  # discharged "before" admission, at a death
            ],
            race="WHITE", **_ADMISSION,
        ),
        "icu/icustays": table(
            "subject_id hadm_id stay_id intime outtime",
            [(1, 10, 100, at(30), at(60)), (1, 10, 101, at(120), at(150)), (2, 20, 200, at(1), at(30))],
            first_careunit="MICU",
        ),
        "icu/chartevents": table(
            "itemid charttime valuenum value valueuom",
            [
                (220045, at(31), 80.0), (220045, at(32), 0.0), (220045, at(59), 82.0),
                (220052, at(31), 70.0), (220181, at(32), 75.0), (224688, at(31), 14.0),
                (223761, at(31), 98.6, None, "?F"), (223762, at(32), 38.0), (226531, at(31), 220.462),
                (223835, at(31), 0.4), (223835, at(32), 50.0), (223835, at(33), 4.0),
                (220739, at(31), 4.0), (223900, at(31), 1.0, "No Response-ETT"), (223901, at(31), 6.0),
                (220739, at(35), 3.0), (223758, at(33), None, "Full code"),
                (223758, at(50), None, "Comfort measures only"),
            ],
            stay_id=100, caregiver_id=7, warning=1, storetime=at(0), **own,
        ),
        "icu/outputevents": table(
            "itemid charttime value",
            [(226559, at(32), 100.0), (227489, at(34), 1200.0), (227488, at(34), 1000.0), (226588, at(34), 50.0)],
            stay_id=100, **own,
        ),
        "hosp/d_labitems": table("itemid label fluid", _LAB_LABELS),
        "hosp/labevents": table(
            "hadm_id specimen_id itemid charttime storetime valuenum valueuom value comments",
            [
                (10, 1, 50813, at(2), at(3), 1.0, "mmol/L"),  # over 24 hours before the ICU
                (10, 2, 50813, at(20), at(21.5), 2.0, "mmol/L", "___"),
                (None, 3, 50813, at(40), None, 3.0, "mmol/L"),
                (10, 4, 50813, at(41), at(40), 4.0, "mmol/L"),
                (None, 5, 50813, at(500), at(501), 5.0, "mmol/L"),  # an outpatient draw
                (None, 6, 50813, at(1010), at(1011), 6.0, "mmol/L"),
                (10, 7, 52033, at(33), at(33), None, None, "ART."),
                (10, 7, 50821, at(33), at(33), 90.0, "mm Hg"),
                (10, 8, 52033, at(33), at(33), None, None, "CENTRAL VENOUS."),
                (10, 8, 50821, at(33), at(33), 38.0, "MM HG"),
                (10, 9, 50821, at(36), at(36), 60.0, "mm Hg"),
                (10, 10, 51003, at(33), at(34), None, "ng/ml", None, "<0.01.  Above 0.10,\n\"MI\"."),
                (10, 11, 50931, at(33), at(34), 120.0, "mg/dL"),
                (10, 12, 51478, at(33), at(34), 1000.0, "mg/dL"),
                (10, 13, 51478, at(35), at(36), None, "mg/dL", "NEG"),
                (10, 7, 50825, at(33), at(33), 36.0),
                (10, 14, 50924, at(33), at(34), 300.0, "ng/mL"),
                (10, 15, 51133, at(33), at(34), 1.5, "K/uL"),
                (10, 16, 51301, at(37), at(38), 200.0, "K/uL"),
                (10, 16, 51256, at(37), at(39), 60.0, "%"),
                (10, 17, 51301, at(45), at(46), 10.0, "K/uL"),
                (10, 17, 51256, at(45), at(46), 50.0, "%"),
                (10, 17, 52075, at(45), at(46), 5.1, "K/uL"),
                (10, 18, 50983, at(33), at(34), 1.1, "ng/mL"),  # an id that now means another test
                (10, 18, 59999, at(33), at(34), 141.0, "mEq/L"),
            ],
            subject_id=1,
        ),
        "icu/inputevents": table(
            _INPUT,
            [
                (221906, at(31), at(32), 0.1, "mcg/kg/min", 1.0, "mg", drip, "ChangeDose/Rate", 80.0),
                (221906, at(32), at(33), 0.2, "mg/kg/min", 1.0, "mg", drip, "Paused", 1.0),
                (229630, at(33), at(34), 80.0, "mcg/min", 1.0, "mg", drip, "Stopped", 80.0),
                (222315, at(34), at(35), 2.4, "units/hour", 1.0, "units", drip, "Stopped", 80.0),
                (222315, at(35), at(36), 0.04, "units/min", 1.0, "units", drip, "Stopped", 80.0),
                (229709, at(36), at(37), 20.0, "ng/kg/min", 1.0, "mg", drip, "Stopped", 80.0),
                (221653, at(37), at(38), 5.0, "mcg/kg/min", 1.0, "mg", drip, "Stopped", 80.0),
                (229617, at(38), at(38.1), None, None, 1.0, "mg", "05-Med Bolus", "FinishedRunning", 80.0),
                (225158, at(39), at(39.1), None, None, 1.0, "L", bolus, "FinishedRunning", 80.0),
                (225158, at(40), at(40.1), None, None, 500.0, "ml", "08-Antibiotics (IV)", "FinishedRunning", 80.0),
                (225158, at(41), at(42), 300.0, "mL/hour", 300.0, "ml", drip, "FinishedRunning", 80.0),
                (225828, at(42), at(52), 100.0, "mL/hour", 1000.0, "ml", "02-Fluids (Crystalloids)", "Stopped", 80.0),
                (220864, at(43), at(44), 250.0, "mL/hour", 250.0, "ml", "04-Fluids (Colloids)", "Stopped", 80.0),
            ],
            stay_id=100, **own,
        ),
        "hosp/prescriptions": table(
            f"{_ORDER} hadm_id starttime stoptime",
            [
                ("0.9% Sodium Chloride", "BASE", "250", "mL", "IV", 11, at(1001), at(1002)),
                ("VinCRIStine (Oncovin)", "ADDITIVE", "1-2mg", "mg", "IV", 11, at(1001), at(1002)),
                ("Cyclophosphamide", "MAIN", "1.5", "gm", "IV", 11, at(1001), None),
                ("Methotrexate Sodium P.F.", "MAIN", "12", "mg", "IT", 11, at(1001), at(1002)),
                ("Heparin", "MAIN", "25,000", "UNIT", "IV", 10, at(25), at(35)),
                ("Insulin", "MAIN", "0", "UNIT", "SC", 10, at(70), at(80)),
                ("CARBOplatin", "MAIN", "500", "mg", "IV", 11, at(1005), at(1003)),
            ],
            subject_id=1,
        ),
        "hosp/diagnoses_icd": table("icd_code icd_version", [("C8330 ", 10), ("0389", 9)], **own),
        "hosp/procedures_icd": table("icd_code icd_version chartdate", [("4101", 9, "2150-03-03")], **own),
    }  # fmt: skip


def mimic_iii():
    """Patient 1 is in CareVue, 2 is over 89 and in MetaVision, and 3 is a newborn."""
    own = {"subject_id": 1, "hadm_id": 10}
    return {
        "patients": table(
            "subject_id gender dob dod",
            [(1, "F", datetime(2100, 3, 2)), (2, "M", datetime(1850, 3, 1)), (3, "M", START, at(24))],
        ),
        "admissions": table(
            "subject_id hadm_id hospital_expire_flag deathtime",
            [(1, 10, 0), (2, 20, 0), (3, 30, 1, at(40))],
            admittime=at(0), dischtime=at(40), ethnicity="ASIAN", **_ADMISSION,
        ),
        "icustays": table(
            "subject_id hadm_id icustay_id dbsource outtime",
            [
                (1, 10, 100, "carevue", at(40)), (2, 20, 200, "metavision", at(40)),
                (3, 30, 300, "carevue", at(40)), (3, 30, 301, "carevue", None),
            ],
            intime=at(0), first_careunit="MICU",
        ),
        "chartevents": table(
            "icustay_id itemid charttime valuenum error value valueuom",
            [
                (100, 211, at(1), 80.0), (100, 211, at(2), 81.0, 1), (None, 211, at(3), 82.0, 0),
                (100, 678, at(1), 100.4), (100, 677, at(1), 38.0), (100, 6702, at(1), 66.0),
                (100, 190, at(1), 0.5, None, None, "torr"), (100, 3420, at(2), 60.0),
                (100, 619, at(1), 12.0), (100, 762, at(1), 50.0), (100, 763, at(25), 60.0),
                (100, 184, at(1), 3.0), (100, 723, at(1), 1.0, None, "1.0 ET/Trach"),
                (100, 454, at(1), 5.0), (100, 198, at(1), 9.0),
                (100, 128, at(30), None, None, "Comfort Measures"),
            ],
            **own,
        ),
        "outputevents": table(
            "itemid charttime value iserror", [(40055, at(1), 40.0), (40055, at(2), 900.0, 1)],
            icustay_id=100, **own,
        ),
        "d_labitems": table("itemid label fluid", _LAB_LABELS),
        "labevents": table(
            "hadm_id itemid charttime valuenum valueuom value",
            [
                (10, 50912, at(5), 1.2, "mg/dL"), (None, 50912, at(-900), 0.8, "mg/dL"),
                (10, 51133, at(5), 1500.0, None), (10, 51003, at(5), None, "ng/ml", "LESS THAN 0.01"),
                (10, 50800, at(6), None, None, "ART"), (10, 50821, at(6), 95.0, "mm Hg"),
                (10, 50800, at(7), None, None, "ART"), (10, 50800, at(7), None, None, "VEN"),
                (10, 50821, at(7), 41.0, "mm Hg"),
            ],
            subject_id=1,
        ),
        "inputevents_cv": table(
            "itemid charttime rate rateuom amount amountuom stopped",
            [
                (30120, at(1), 0.1, "mcgkgmin"), (30120, at(1.5), None, None, 0.4, "mg"),
                (30047, at(2), 10.0, "mcgmin"), (30120, at(3), 0.2, "mcgkgmin", None, None, "Stopped"),
                (30120, at(10), 20.0, "mcgkgmin", None, None, "Restart"), (30120, at(20), 0.0, "mcgkgmin"),
                (30051, at(4), 2.4, "Uhr"), (30051, at(4.5), None, None, None, None, "D/C'd"),
                (30125, at(4), 0.5, "mcgkgmin"), (30018, at(5), None, None, 500.0, "ml"),
                (30018, at(6), None, None, 100.0, "ml"), (30021, at(7), None, None, 4000.0, "ml"),
            ],
            icustay_id=100, **own,
        ),
        "inputevents_mv": table(
            _INPUT,
            [
                (221662, at(2), at(3), 5.0, "mcg/kg/min", 1.0, "mg", "01-Drips", "Changed", 80.0),
                (221906, at(4), at(1), 0.1, "mcg/kg/min", 1.0, "mg", "01-Drips", "Rewritten", 80.0),
            ],
            subject_id=2, hadm_id=20, icustay_id=200,
        ),
        "prescriptions": table(
            f"{_ORDER} icustay_id", [("*NF* Rituximab", "MAIN", "700", "mg", "IV", 100)],
            startdate="2150-03-01", enddate="2150-03-02", **own,
        ),
        "diagnoses_icd": table("icd9_code", [("0389",), ("V5811",)], **own),
        "procedures_icd": table("icd9_code", [("0040",)], **own),
    }  # fmt: skip


def eicu():
    """Patient p1 has stays 12 and then 11 at hospital 1. Hospital 2 records no infusions."""
    output = "flowsheet|Flowsheet Cell Labels|I&O|Output (ml)|"
    return {
        "patient": table(
            "uniquepid patienthealthsystemstayid patientunitstayid hospitalid hospitaladmitoffset "
            "hospitaldischargeoffset unitdischargeoffset age gender hospitaldischargestatus "
            "admissionweight unitstaytype",
            [
                ("p1", 1, 11, 1, -3000, 3000, 600, "> 89", "Female", "Expired", 50.0, "stepdown/other"),
                ("p1", 1, 12, 1, -600, 5400, 1200, "> 89", "Female", "Expired", 50.0, "admit"),
                ("p2", 2, 21, 2, 0, 900, 600, None, "Unknown", None, None, "admit"),
                ("p3", 3, 31, 1, 0, 900, 600, "45", "Male", "Alive", None, "admit"),
            ],
            hospitaldischargeyear=2014, ethnicity="Caucasian", unittype="MICU",
        ),
        "hospital": table("hospitalid region", [(1, "West"), (2, None)]),
        "lab": table(
            "labname labresultoffset labresultrevisedoffset labresult labmeasurenamesystem labresulttext",
            [
                ("creatinine", 60, 90, 1.0, "mg/dL"), ("creatinine", 60, 180, 1.4, "mg/dL"),
                ("lactate", -120, -60, 3.0, "mmol/L"), ("lactate", -90000, -90000, 1.0, "mmol/L"),
                ("Base Deficit", 60, 60, 4.0, "mEq/L"), ("Base Excess", 120, None, 2.0, "mEq/L"),
                ("ionized calcium", 60, 60, 4.8, "mg/dL"), ("ionized calcium", 120, 120, 1.1, "mg/dL"),
                ("troponin - I", 60, 60, None, "ng/mL", "<0.02"), ("Temperature", 60, 60, 37.0, "&#176;C"),
                ("WBC x 1000", 60, 60, 10.0, "K/mcL"), ("-lymphs", 60, 60, 20.0, "%"),
            ],
            patientunitstayid=12,
        ),
        "vitalPeriodic": table(
            "observationoffset heartrate systemicmean",
            [(minute, 100 + minute / 5, 70 if minute == 117 else None) for minute in range(2, 120, 5)],
            patientunitstayid=12, systemicsystolic=None, systemicdiastolic=None, respiration=None,
            sao2=None, temperature=None,
        ),
        "vitalAperiodic": table(
            "observationoffset noninvasivesystolic noninvasivediastolic noninvasivemean",
            [(30, 110, 60, 77)], patientunitstayid=12,
        ),
        "nurseCharting": table(
            "nursingchartoffset nursingchartcelltypevallabel nursingchartcelltypevalname nursingchartvalue",
            [
                (30, "Temperature", "Temperature (C)", "38.0"), (30, "Temperature", "Temperature (F)", "100.4"),
                (30, "Score (Glasgow Coma Scale)", "Value", "13"), (30, "Pain Score/Goal", "Value", "5"),
                (90, "Glasgow coma score", "GCS Total", "Unable to score due to medication"),
            ],
            patientunitstayid=12,
        ),
        "respiratoryCharting": table(
            "respchartoffset respchartvaluelabel respchartvalue",
            [(10, "FiO2", "40%"), (20, "FIO2 (%)", "0.5"), (30, "FiO2", "3"), (30, "LPM O2", "30")],
            patientunitstayid=12,
        ),
        "intakeOutput": table(
            "intakeoutputoffset celllabel cellpath cellvaluenumeric",
            [
                (60, "Urine", output, 100.0), (120, "Urine Output-Foley", output, 50.0),
                (120, "Urine Count", output, 2.0), (120, "Chest Tube", output, 30.0),
                (120, "Foley", "flowsheet|Flowsheet Cell Labels|I&O|Intake (ml)|", 60.0),
            ],
            patientunitstayid=12, outputtotal=5000,
        ),
        "infusionDrug": table(
            "infusionoffset drugname drugrate patientweight drugamount volumeoffluid",
            [
                (60, "Levophed (mcg/min)", "10"), (120, "Levophed (mcg/min)", "10", "100"),
                (130, "Levophed (mcg/min)", "ERROR"), (150, "Levophed (mcg/min)", "0"),
                (60, "EPI (ml/hr)", "12"), (60, "Neo-Synephrine (ml/hr)", "15", None, "50", "250"),
                (60, "Dopamine(Intropin) 400 mg (mcg/kg/min)", "5"), (60, "Vasopressin ()", "6"),
                (60, "Epidural (ml/hr)", "8"), (60, "levothyroxine (mcg/kg/hr)", "1"),
                (60, "IVF without vasoactives (ml/hr)", "10"), (60, "Volume (ml) Phenylephrine ()", "30"),
                (60, "NS BOLUS (ml/hr)", "999"),
            ],
            patientunitstayid=12,
        ),
        "medication": table(
            "drugname drughiclseqno drugordercancelled drugorderoffset drugstartoffset drugstopoffset dosage",
            [
                ("ZOSYN", 5, "No", 10, 60, 600, "4.5 g"), (None, 5, "No", 120, 0, 0, "5 3"),
                ("VANCOMYCIN", 6, "Yes", 10, 60, 600, "1,000 mg"), (None, 7, "No", 10, 60, 600),
            ],
            patientunitstayid=12, routeadmin="IVPB",
        ),
        "diagnosis": table(
            "icd9code", [("276.2, E87.2",), ("276.2, E87.2",), ("E980.2",), (None,)], patientunitstayid=12
        ),
        "carePlanGeneral": table(
            "cplitemoffset cplitemvalue", [(60, "Full therapy"), (300, "Comfort measures only")],
            patientunitstayid=11,
        ),
    }  # fmt: skip
