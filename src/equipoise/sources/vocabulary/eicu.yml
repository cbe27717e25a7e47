# eICU's columns and labels.

# Wide tables, as {column: concept}.
vitalperiodic:
  heartrate: heart_rate
  systemicsystolic: sbp_arterial
  systemicdiastolic: dbp_arterial
  systemicmean: map_arterial
  respiration: resp_rate
  sao2: spo2
  temperature: temperature
vitalaperiodic: {noninvasivesystolic: sbp, noninvasivediastolic: dbp, noninvasivemean: map}

# By nursingchartcelltypevalname. Temperature (F) is a copy of Temperature (C).
nursecharting:
  Heart Rate: heart_rate
  Respiratory Rate: resp_rate
  O2 Saturation: spo2
  Temperature (C): temperature
  Invasive BP Systolic: sbp_arterial
  Invasive BP Diastolic: dbp_arterial
  Invasive BP Mean: map_arterial
  Non-Invasive BP Systolic: sbp
  Non-Invasive BP Diastolic: dbp
  Non-Invasive BP Mean: map
  Eyes: gcs_eye
  Verbal: gcs_verbal
  Motor: gcs_motor
  GCS Total: gcs
# By nursingchartcelltypevallabel, where the name is just "Value".
nurse_labels:
  Score (Glasgow Coma Scale): gcs
  MAP (mmHg): map
  Arterial Line MAP (mmHg): map_arterial

fio2_labels: [FiO2, FIO2 (%), Set Fraction of Inspired Oxygen (FIO2)]

# Lab names that the dictionary's aliases would miss or mistake.
labs:
  Base Deficit: base_excess # with the sign turned
  O2 Sat (%): sao2
  Temperature: blood gas temperature
  Respiratory Rate: blood gas respiratory rate
# Ionised calcium below this is in mmol/L, although it is labelled mg/dL.
ionized_calcium_in_mmol_below: 2

# intakeOutput: a label under "Output (ml)" is urine if it has one of these words and none of those.
urine:
  [urine, urinary catheter, urinary output, foley, urethral catheter, urethal catheter, external urethral,
   indwelling catheter, straight *cath, condom cath, texas cath, suprapubic, voided amount, nephrostomy, urostomy]
not_urine: [count, occurrence, number, unmeasured, incontinen, stool, irrig, flush, cbi]

# treatment: patterns in the lower-case treatmentstring. The first that fits counts.
support:
  noninvasive_ventilation: non-invasive ventilation
  invasive_ventilation: mechanical ventilation|ventilator weaning
  dialysis: "[|]dialysis($|[|](hemodialysis|peritoneal|c [av] v h|sled|ultrafiltration))"
# A hospital keeps lists of treatments if at least this share of its stays has one.
least_share_with_list: 0.5
# respiratoryCharting. PEEP, rates and pressure support are also charted for masks.
ventilator_labels: [Tidal Volume (set), Plateau Pressure]
