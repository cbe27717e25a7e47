"""The tables and columns of CLIF that studies use."""

from collections.abc import Mapping
from dataclasses import replace

from equipoise.sources.contract import ColumnType, TableSpec
from equipoise.sources.written import has_only_date

_NOT_TEXT = ("_dttm", "_value", "_numeric", "_dose", "_set", "_volume", "age_at_admission")

DIALYSIS_TABLES = ("crrt_therapy", "intermittent_dialysis", "renal_replacement_therapy")
DIALYSIS_MODES = ("crrt_mode_category", "mode_category")
DIALYSIS_FLOWS = (
    "blood_flow_rate",
    "dialysate_flow_rate",
    "ultrafiltration_out",
    "net_ultrafiltration_out",
)


def _columns(names: str) -> Mapping[str, ColumnType]:
    return {
        name: "any" if name.endswith(_NOT_TEXT + DIALYSIS_FLOWS) else "string"
        for name in names.split()
    }


def _table(name: str, columns: str, optional: str = "", required: bool = False) -> TableSpec:
    return TableSpec(
        name, _columns(columns), _columns(optional), required, other_names=[f"clif_{name}"]
    )


_DOSES = "hospitalization_id admin_dttm med_category med_dose med_dose_unit"
_DOSE_OPTIONS = "med_name med_order_id med_route_category mar_action_category"

TABLES = [
    replace(
        _table(
            "patient",
            "patient_id sex_category",
            "race_category ethnicity_category language_category death_dttm",
            required=True,
        ),
        key="patient_id",
    ),
    _table(
        "hospitalization",
        "patient_id hospitalization_id admission_dttm discharge_dttm age_at_admission "
        "discharge_category",
        "admission_type_category",
        required=True,
    ),
    _table(
        "adt",
        "hospitalization_id in_dttm out_dttm location_category",
        "hospital_id location_name location_type",
        required=True,
    ),
    _table(
        "vitals",
        "hospitalization_id recorded_dttm vital_category vital_value",
        "vital_name meas_site_name",
    ),
    _table(
        "labs",
        "hospitalization_id lab_result_dttm lab_category lab_value_numeric",
        "lab_collect_dttm lab_value reference_unit lab_specimen_category",
    ),
    replace(
        _table(
            "patient_assessments",
            "hospitalization_id recorded_dttm assessment_category numerical_value",
        ),
        keep=(
            "assessment_category",
            [
                spell(f"gcs_{part}")
                for part in ("total", "eye", "verbal", "motor")
                for spell in (str.lower, str.upper)
            ],
        ),
    ),
    _table(
        "respiratory_support",
        "hospitalization_id recorded_dttm fio2_set",
        "device_category mode_category",
    ),
    *(
        _table(name, "hospitalization_id recorded_dttm", " ".join(DIALYSIS_MODES + DIALYSIS_FLOWS))
        for name in DIALYSIS_TABLES
    ),
    _table(
        "output",
        "hospitalization_id recorded_dttm",
        "output_category output_group output_name output_value output_volume output_unit",
    ),
    _table("medication_admin_continuous", _DOSES, _DOSE_OPTIONS),
    replace(
        _table("medication_admin_intermittent", _DOSES, _DOSE_OPTIONS),
        may_repeat=lambda rows: has_only_date(rows.admin_dttm),
    ),
    replace(
        _table("hospital_diagnosis", "hospitalization_id diagnosis_code diagnosis_code_format"),
        renamed={"diagnostic_code": "diagnosis_code"},
    ),
    _table(
        "patient_procedures",
        "hospitalization_id procedure_code procedure_code_format",
        "procedure_billed_dttm",
    ),
    _table("code_status", "patient_id start_dttm code_status_category"),
]
