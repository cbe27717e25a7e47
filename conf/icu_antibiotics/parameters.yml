# Which antibiotics are started together, in any admission.
treatment_variation:
  diagnoses: []
  treatments: [antibiotic]
  cohort:
    # Later drugs answer cultures and the course of the illness, not the patient on arrival.
    window_hours: 24
    # Many courses start on arrival, and the eICU demo has labs for few stays.
    require_labs: false
  variables:
    conditions: []
    labs_of_interest: [wbc, lactate, creatinine, platelets, bilirubin]
  labels:
    optional: []
    regimens: []
  prognosis:
    outcome: died
    transplant_or_salvage: []
