# Concepts that Equipoise computes from the canonical tables; docs/sources.md defines them.
# `made_of` lists their inputs. For each treatment that one `holds`, there is also a concept such
# as `sofa_without_ventilation`, which is scored without its records.
concepts:
  pf_ratio: {label: PaO2/FiO2 ratio, unit: mmHg, range: [15, 3400], normal: 430, made_of: [pao2, fio2]}
  aki_stage: {label: AKI stage, unit: stage, range: [0, 3], normal: 0, made_of: [creatinine, urine], holds: [dialysis]}
  sofa:
    label: SOFA
    unit: points
    range: [0, 24]
    normal: 0
    made_of: [sofa_respiratory, sofa_coagulation, sofa_liver, sofa_cardiovascular, sofa_neurological, sofa_renal, sofa_observed]
    holds: [vasopressor, ventilation]
  sofa_respiratory: {label: SOFA respiratory, unit: points, range: [0, 4], normal: 0, made_of: [pf_ratio], holds: [ventilation]}
  sofa_coagulation: {label: SOFA coagulation, unit: points, range: [0, 4], normal: 0, made_of: [platelets]}
  sofa_liver: {label: SOFA liver, unit: points, range: [0, 4], normal: 0, made_of: [bilirubin]}
  sofa_cardiovascular: {label: SOFA cardiovascular, unit: points, range: [0, 4], normal: 0, made_of: [map], holds: [vasopressor]}
  sofa_neurological: {label: SOFA neurological, unit: points, range: [0, 4], normal: 0, made_of: [gcs], holds: [ventilation]}
  sofa_renal: {label: SOFA renal, unit: points, range: [0, 4], normal: 0, made_of: [creatinine, urine]}
  sofa_observed: {label: SOFA parts observed, range: [0, 6], normal: 0, holds: [ventilation]}

# The treatments behind each word of `holds`.
treatments:
  vasopressor: [norepinephrine, epinephrine, dopamine, dobutamine]
  ventilation: [invasive_ventilation, noninvasive_ventilation]
  dialysis: [dialysis]
