"""Made-up sites in CLIF, OMOP, MEDS and plain tables, with each format's traps."""

# ruff: noqa: E501

from datetime import datetime

import pandas as pd
from tests.sources.native_sites import at, table

BIG = -(2**62) - 1  # an id that a float would round


def day(hours):
    return at(hours).replace(hour=0, minute=0)


def clif():
    """Admission h1 has ward 2-10, ICU 10-40 in two beds, and ward 40-60."""
    own = {"hospitalization_id": "h1"}
    return {
        "clif_patient": table(
            "patient_id sex_category race_category ethnicity_category death_dttm",
            [("p1", "Female", "White", "Hispanic", at(500)), ("p2", "Male", "Asian")],
        ),
        "clif_hospitalization": table(
            "patient_id hospitalization_id admission_dttm discharge_dttm age_at_admission discharge_category",
            [("p1", "h1", at(0), at(60), 70, "Home"), ("p2", "h2", at(0), at(9), 50, "Expired")],
        ),
        "clif_adt": table(
            "hospitalization_id in_dttm out_dttm location_category location_name",
            [
                ("h1", at(0), at(2), "ed", "ED"), ("h1", at(2), at(10), "ward", "5 East"),
                ("h1", at(10), at(20), "ICU", "MICU"), ("h1", at(20), at(40), "icu", "CCU"),
                ("h1", at(40), at(50), "stepdown", "SDU"), ("h1", at(50), None, "ward", "5 East"),
                ("h2", at(0), at(9), "icu", "SICU"),
            ],
            hospital_id="north",
        ),
        "clif_vitals": table(
            "recorded_dttm vital_category vital_value meas_site_name vital_name",
            [
                (at(3), "respiratory_rate", 18.0), (at(11), "map", 61.0, "arterial"),
                (at(12), "map", 62.0, None, "ART BP Mean"), (at(13), "map", 63.0, None, "Mean Arterial Pressure"),
                (at(14), "map", 64.0, None, "Non Invasive Blood Pressure mean"),
            ],
            **own,
        ),
        "clif_labs": table(
            "lab_collect_dttm lab_result_dttm lab_category lab_value_numeric reference_unit lab_value",
            [
                (at(11), at(13), "troponin_t", 40.0, "ng/L"), (at(20), None, "troponin_t", None, None, "<10"),
                (at(11), at(12), "calcium_ionized", 4.8, "mg/dL\t"), (at(11), at(12), "inr", None, None, "clotted"),
            ],
            **own,
        ),
        "clif_patient_assessments": table(
            "recorded_dttm assessment_category numerical_value",
            [
                (at(11), "gcs_eye", 3.0), (at(11), "gcs_verbal", 0.0), (at(11), "gcs_motor", 6.0),
                (at(11), "gcs_total", 15.0), (at(15), "gcs_total", 14.0), (at(15), "RASS", -1.0),
            ],
            **own,
        ),
        "clif_respiratory_support": table("recorded_dttm fio2_set", [(at(11), 0.4), (at(12), None)], **own),
        "clif_medication_admin_continuous": table(
            "admin_dttm med_order_id mar_action_category med_dose",
            [
                (at(17), "a", "start", 0.1), (at(18), "a", "verify", None), (at(22), "a", "dose_change", 0.2),
                (at(30), "a", "stop", 0.2), (at(30), "b", "start", 0.3), (at(31), "b", "stop", None),
            ],
            med_category="norepinephrine", med_dose_unit="mcg/kg/min", **own,
        ),
        "clif_medication_admin_intermittent": table(
            "admin_dttm med_category med_name mar_action_category med_dose med_dose_unit",
            [
                (at(11), "phenylephrine", "Neo", "given", 100.0, "mcg"), (at(12), "cefepime", "", "not_given", 1.0, "g"),
                (at(45), None, "riTUXimab IVPB", "given", 700.0, "mg"),
            ],
            **own,
        ),
        "clif_hospital_diagnosis": table("diagnosis_code diagnosis_code_format", [("C83.30", "ICD10CM")], **own),
        "clif_patient_procedures": table(
            "procedure_code procedure_code_format procedure_billed_dttm",
            [("4104", "ICD9", at(24)), ("99223", "CPT", at(24))],
            **own,
        ),
        "clif_code_status": table(
            "patient_id start_dttm code_status_category", [("p1", at(11), "Full"), ("p1", at(35), "AND")]
        ),
    }  # fmt: skip


def omop():
    """Visit BIG is on a ward from 0 to 60, with an ICU nested in that from 10 to 40."""
    own = {"person_id": 1, "visit_occurrence_id": BIG}

    def dated(rows, *stems):
        twins = {f"{stem}_date": rows[f"{stem}_datetime"].dt.date for stem in stems}
        return rows.assign(**twins)

    visits = table(
        "person_id visit_occurrence_id visit_concept_id visit_start_datetime visit_end_datetime",
        [
            (1, BIG, 262, at(0), at(60)),
            (1, BIG - 1, 9202, at(900), at(901)),
            (2, 5, 9201, at(1), at(31)),
            (3, 6, 9202, at(1), at(2)),
        ],
    )
    details = table(
        "visit_detail_concept_id visit_detail_start_datetime visit_detail_end_datetime",
        [(9201, at(0), at(60)), (32037, at(10), at(25)), (32037, at(24), at(40))],
        **own,
    )
    results = dated(
        table(
            "person_id visit_occurrence_id measurement_concept_id measurement_datetime value_as_number unit_concept_id unit_source_value",
            [
                (1, BIG, 3020891, at(11), 98.6, 9289),
                (1, None, 3027018, at(13), 80.0),
                (1, BIG, 3027018, day(30), 81.0),
                (1, BIG, 3027018, at(35), 82.0),
                (1, BIG, 3016723, at(11), 176.8, 0, "umol/L"),
                (1, BIG, 3019550, day(30), 140.0, 8753),
                (1, BIG, 3004410, at(11), 6.5, 8554),
                (1, BIG - 1, 3027018, at(900), 70.0),
                (3, 6, 3027018, at(1), 71.0),
            ],
        ),
        "measurement",
    )
    drugs = table(
        "drug_concept_id drug_type_concept_id drug_exposure_start_datetime drug_exposure_end_datetime drug_source_value route_concept_id",
        [
            (101, 32838, at(11), at(30)),
            (101, 32818, at(17), at(22), None, 4171047),
            (102, 32818, at(12), at(12)),
            (103, 32818, at(13), at(13)),
            (104, 32818, at(26), at(27), "0042"),
            (0, 32818, at(28), at(29), "PHENYLEPHrine 60mL"),
            (105, 32818, at(45), at(45)),
        ],
        **own,
    )
    conditions = table(
        "condition_source_value condition_source_concept_id",
        [("4019  ", 0), ("V1582", 0), ("65363002", 0), ("777", 2_000_000_001), ("E850", 301)],
        condition_start_date=day(1).date(),
        **own,
    )
    return {
        "person": table(
            "person_id gender_concept_id year_of_birth month_of_birth day_of_birth race_concept_id",
            [(1, 8532, at(0).year - 70, 12, 31, 8527), (2, 8507, at(0).year - 50), (3, 8507, 2100)],
        ),
        "death": table("person_id death_date", [(2, day(31).date())]),
        "visit_occurrence": dated(visits, "visit_start", "visit_end"),
        "visit_detail": dated(details, "visit_detail_start", "visit_detail_end"),
        "measurement": results,
        "drug_exposure": dated(drugs, "drug_exposure_start", "drug_exposure_end"),
        "condition_occurrence": conditions,
        "procedure_occurrence": table("procedure_source_value", [("30243Y0",), ("99223",)], procedure_date=day(30).date(), **own),
        "concept": table(
            "concept_id concept_name vocabulary_id concept_class_id",
            [
                (0, "No matching concept"), (101, "norepinephrine 1 MG/ML Injection"),
                (102, "epinephrine 0.01 MG/ML / lidocaine 10 MG/ML Injection"), (103, "phenylephrine 10 MG Oral Tablet"),
                (105, "metformin 500 MG Oral Tablet"), (205, "metformin", "RxNorm", "Ingredient"),
                (301, "Accidental poisoning", "ICD9CM"),
            ],
        ),
        "concept_ancestor": table(
            "ancestor_concept_id descendant_concept_id",
            [(1321341, 101), (1343916, 102), (1135766, 103), (1507835, 104), (205, 105)],
        ),
    }  # fmt: skip


def filled_clif():
    """The same site, with what hospitals make of the format."""
    tables, own = clif(), {"hospitalization_id": "h1"}
    spells = [
        ("p1", "h1", 0, 60, "Acute Care Hospital"), ("p1", "h3", 75, 90, "Expired"),
        ("p2", "h2", 0, 9, "Missing"), ("p3", "h4", 0, 9, "still_admitted"), ("p4", "h5", 0, None),
    ]  # fmt: skip
    tables["clif_hospitalization"] = table(
        "patient_id hospitalization_id admission_dttm discharge_dttm discharge_category",
        [
            (who, key, at(first), last and at(last), *rest)
            for who, key, first, last, *rest in spells
        ],
        age_at_admission=60,
    )
    tables["clif_patient"] = table(
        "patient_id", [(f"p{n}",) for n in range(1, 5)], sex_category="Male"
    )
    for name, changes in (("adt", {"out_dttm": None}), ("vitals", {"recorded_dttm": at(7)})):
        rows = tables[f"clif_{name}"]
        tables[f"clif_{name}"] = pd.concat(
            [rows, rows[-1:].assign(hospitalization_id="h5", **changes)]
        )
    tables["clif_labs"] = table(
        "lab_category lab_value_numeric lab_specimen_category",
        [("creatinine", 1.0, "plasma_blood"), ("creatinine", 1.1), ("creatinine", 25.0, "urine")],
        lab_result_dttm=at(12),
        **own,
    )
    tables["clif_output"] = table(
        "output_group output_value output_unit output_name",
        [
            ("urine", 120.0, "mL"),
            ("urine", 2.0, "occurrences"),
            ("drains", 50.0, "mL"),
            ("urine", 3100.0, "mL", "CBI out"),
        ],
        recorded_dttm=at(12),
        **own,
    )
    tables["clif_medication_admin_continuous"] = table(
        "admin_dttm med_category mar_action_category med_dose",
        [
            (at(12), "dopamine", "New Bag", 5.0),
            (at(13), "dopamine", "Rate/Dose Verify", 5.0),
            (at(30), "dopamine", "Stopped", 5.0),
            (at(12), "sodium_chloride", "start", 75.0),
        ],
        med_dose_unit="mcg/kg/min",
        **own,
    )
    tables["clif_medication_admin_intermittent"] = table(
        "med_category mar_action_category",
        [("ceftolozane_tazobactam", "New Bag"), ("polymyxin_b", "given"), ("cefepime", "Refused")],
        admin_dttm=at(12),
        med_dose=1.0,
        med_dose_unit="g",
        **own,
    )
    return tables


def filled_omop():
    """The same site, with what hospitals make of the format."""
    tables, own = omop(), {"person_id": 1, "visit_occurrence_id": BIG}
    tables["visit_detail"]["visit_detail_concept_id"] = [9201, 581379, 581379]
    tables["visit_occurrence"]["visit_type_concept_id"] = [32817, 32817, 32220, 32817]
    # Person 1 is seen in a clinic long after the first of these.
    visits = tables["visit_occurrence"]
    visits.loc[1, ["visit_start_datetime", "visit_start_date"]] = at(9000), at(9000).date()
    tables["death"] = table("person_id death_date", [(1, at(30).date()), (1, at(9600).date())])
    tables["measurement"] = table(
        "measurement_concept_id value_as_number unit_concept_id measurement_datetime measurement_time",
        [
            (21490872, 80.0, 8541, datetime(1900, 1, 1, 11)),
            (21490852, 60.0, 8876, None, "9:30:00"),
            (3020564, 176.8, None, at(12)),
            (42869588, 0.3, None, at(12)),
            (3027315, 38.0, 8876, at(12)),
            (40762531, 1900.0, 710189, at(12)),
            (40762530, 21.0, 8753, at(12)),
        ],
        measurement_date=at(0).date(),
        **own,
    )
    products = [
        (1, "methotrexate 25 MG/ML Injectable Solution", 12, "mg", 4217202, []),
        (2, "phenylephrine 0.1 MG/ML Prefilled Syringe", None, None, None, []),
        (3, "prednisone 50 MG Oral Tablet", 2, "mg", None, []),
        (4, "glipizide 5 MG / metformin 500 MG Oral Tablet", 1, "TAB", None, [11, 12]),
        (5, "amoxicillin 875 MG / clavulanate 125 MG Oral Tablet", 1, "TAB", None, [13, 14]),
    ]
    tables["drug_exposure"] = table(
        "drug_concept_id quantity dose_unit_source_value route_concept_id",
        [(key, *rest) for key, _, *rest, _ in products],
        drug_type_concept_id=32818,
        drug_exposure_start_datetime=at(12),
        drug_exposure_start_date=at(12).date(),
        **own,
    )
    parts = enumerate(["glipizide", "metformin", "amoxicillin", "clavulanate"], 11)
    tables["concept"] = table(
        "concept_id concept_name vocabulary_id concept_class_id concept_code",
        [
            *(product[:2] for product in products),
            *((*part, "RxNorm", "Ingredient") for part in parts),
            (21, "Lymphoma", "ICD10CM", None, "C83.30"),
        ],
    )
    tables["concept_ancestor"] = table(
        "ancestor_concept_id descendant_concept_id",
        [(part, product[0]) for product in products for part in product[-1]],
    )
    tables["condition_occurrence"] = table(
        "condition_source_value condition_source_concept_id",
        [("551", 21), ("ICD10CM:I10", 0)],
        condition_start_date=at(1).date(),
        **own,
    )
    return tables


def meds():
    """Subject 1 is on a ward from 0 to 10 and in an ICU until 40. Subject 2 is never admitted."""
    events = [
        (None, "GENDER//F"), (datetime(at(0).year - 70, 1, 1), "MEDS_BIRTH"), (at(40), "MEDS_DEATH"),
        (at(0), "HOSPITAL_ADMISSION//URGENT//EMERGENCY ROOM"), (at(40), "HOSPITAL_DISCHARGE//DIED"),
        (at(0), "TRANSFER_TO//admit//Med/Surg"), (at(10), "TRANSFER_TO//transfer//Medical Intensive Care Unit (MICU)"),
        (at(40), "TRANSFER_TO//discharge//UNK"), (at(10), "ICU_ADMISSION//MICU"), (at(40), "ICU_DISCHARGE//MICU"),
        (at(11), "LAB//223761//UNK", 98.6), (at(11), "LAB//224688//insp/min", 14.0), (at(11), "LAB//50912//mg/dL", 1.1),
        (at(20), "LAB//RESULT//50912//mg/dL", 1.2), (at(20), "LAB//RESULT//51003//ng/mL", None, "<0.01"),
        (at(39), "SUBJECT_FLUID_OUTPUT//226559//ml", 150.0),
        (at(17), "INFUSION_START//221906", 0.1), (at(18), "INFUSION_START//221906", 0.2),
        (at(19), "INFUSION_END//221906", 55.0), (at(30), "INFUSION_END//221906", 66.0),
        (at(20), "INFUSION_START//222315", 2.4), (at(25), "INFUSION_START//222315", 1.2), (at(26), "INFUSION_END//222315", 9.0),
        (at(5), "MEDICATION//START//Vancomycin"), (at(40), "DIAGNOSIS//ICD//10//C8330"), (at(12), "PROCEDURE//ICD//9//4104"),
    ]  # fmt: skip
    rows = [(1, *event) for event in events] + [(2, at(0), "LAB//50912//mg/dL", 0.7)]
    return {"data": table("subject_id time code numeric_value text_value", rows)}


def plain():
    return {
        "stays": table(
            "patient_id stay_id admitted discharged age sex bmi",
            [("p", "01", at(0), at(40), "> 89", "F", "21,5"), ("q", "1", at(3), at(9), "50", "M", "30")],
        ),
        "measurements": table(
            "stay_id time heart_rate temp_f lactate glucose glucose_units specimen",
            [
                ("01", str(at(1)), 80, 98.6, "<0,5", "20,5 H", "mmol/L", "serum"),
                ("01", str(at(2)), None, 100.4, "NA", "H 30", None, "UR"),
                ("1", str(at(4)), 70),
            ],
        ),
        "treatments": table("stay_id treatment start end", [("01", "Levophed", at(7), at(9))]),
    }  # fmt: skip
