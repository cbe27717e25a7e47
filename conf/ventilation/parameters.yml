# Where clinicians disagree on intubation, and whether a model of it transfers. All values are ours.
# FiO2, PaO2 and GCS are left out: they follow the ventilator's settings, the tube and the sedation,
# and are often charted before the ventilation itself is.
representation:
  cohort:
    # Hypoxaemia, respiratory distress or hypercapnia.
    entry:
      - {concept: spo2, below: 92}
      - {concept: resp_rate, above: 25}
      - {concept: paco2, above: 50}
  states:
    concepts: [spo2, resp_rate, paco2, ph, bicarbonate, heart_rate, map, temperature, urine, weight,
               lactate, creatinine, bun, wbc, hemoglobin, platelets, bilirubin]
  # The usual alternative to a tube.
  second_treatment: noninvasive_ventilation
  kernel:
    always: [spo2, resp_rate]

decision_regions:
  treatment: invasive_ventilation
  profiles:
    features: [spo2, resp_rate, paco2, ph, bicarbonate, heart_rate, map, temperature, lactate,
               creatinine, urine, wbc, hemoglobin, age, hours_on, hours_of_noninvasive_ventilation]

onset_generalization:
  treatment: invasive_ventilation
  features:
    values: [
      heart_rate, sbp, dbp, map, resp_rate, spo2, temperature, weight, alt, ast, bilirubin, bun,
      creatinine, glucose, hemoglobin, bicarbonate, paco2, ph, potassium, sodium, lactate, magnesium,
      platelets, wbc, inr,
    ]
    # None for the past hour, in which a blood gas is often the first one on the ventilator.
    past_hour: []
    past_8_hours: [temperature, bilirubin, creatinine, glucose, hemoglobin, paco2, lactate, wbc, inr]
    ever: [paco2, lactate]
  interpretation:
    curves: [spo2, resp_rate, paco2, ph, heart_rate, lactate]
