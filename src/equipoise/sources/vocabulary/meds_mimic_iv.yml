# The codes of MIMIC-IV's conversion to MEDS. A template also matches codes with further parts.
# `{mimic_item}` is looked up in mimic.yml.
sex: ["GENDER//{sex}"]
admission: ["HOSPITAL_ADMISSION//{admission_type}"]
discharge: [HOSPITAL_DISCHARGE]
died: [HOSPITAL_DISCHARGE//DIED]
icu_admission: ["ICU_ADMISSION//{care_unit}"]
icu_discharge: [ICU_DISCHARGE]
transfer: ["TRANSFER_TO//{kind}//{care_unit}"]
not_wards: [UNK, Unknown, Emergency Department, Discharge Lounge, PACU, Psychiatry, Intensive Care, Coronary Care, SICU]
# Early releases date a lab by its draw, later ones by its result.
results: ["LAB//RESULT//{mimic_item}//{unit}", "SUBJECT_FLUID_OUTPUT//{mimic_item}//{unit}"]
samples: ["LAB//{mimic_item}//{unit}"]
# The value of an end is an amount, and is not used.
infusion_start: ["INFUSION_START//{mimic_item}"]
infusion_end: ["INFUSION_END//{mimic_item}"]
infusion_units:
  {norepinephrine: mcg/kg/min, epinephrine: mcg/kg/min, dopamine: mcg/kg/min, phenylephrine: mcg/kg/min,
   vasopressin: units/hour, dobutamine: mcg/kg/min, milrinone: mcg/kg/min}
support_start: ["PROCEDURE//START//{mimic_item}"]
support_end: ["PROCEDURE//END//{mimic_item}"]
ordered: ["MEDICATION//START//{treatment}"]
diagnoses: ["DIAGNOSIS//ICD//{icd_version}//{code}"]
procedures: ["PROCEDURE//ICD//{icd_version}//{code}"]
