# MIMIC's item ids. Those from 220000 up are MetaVision's, and the same in MIMIC-III and MIMIC-IV.

# chartevents. Left out on purpose: 619 and 224688 (ventilator settings), 677 and 679 (computed copies).
charted:
  heart_rate: [211, 220045]
  sbp_arterial: [51, 6701, 220050, 225309]
  dbp_arterial: [8368, 8555, 220051, 225310]
  map_arterial: [52, 6702, 220052, 225312]
  sbp: [442, 455, 220179]
  dbp: [8440, 8441, 220180]
  map: [443, 456, 220181]
  resp_rate: [615, 618, 220210, 224690]
  spo2: [646, 220277]
  temperature: [676, 678, 223761, 223762]
  fio2: [190, 3420, 3422, 223835]
  gcs_eye: [184, 220739]
  gcs_verbal: [723, 223900]
  gcs_motor: [454, 223901]
  gcs: [198]
  weight: [762, 763, 224639, 226512, 226531]
  glucose: [807, 225664] # finger-stick; other charted labs are copies of labevents
# The chart's copies of arterial gases, for MEDS, where a lab's specimen is not known.
charted_gases: {pao2: [220224], paco2: [220235], ph: [223830]}
# `valueuom` is garbled there, so the item decides. All others are in the dictionary's unit.
charted_units: {678: °F, 223761: °F, 226531: lb}
code_status: [128, 223758, 228687]

# outputevents. Published lists also have 40086, which is a drain.
urine:
  [40055, 40056, 40057, 40069, 40085, 40094, 40096, 40405, 40428, 40473, 40651, 40715, 43175,
   226557, 226558, 226559, 226560, 226561, 226563, 226564, 226565, 226567, 226584]
irrigant_in: [227488]
irrigant_out: [227489] # with urine

# labevents: [concept, text that its label in d_labitems must hold]. Ids have changed between
# releases, so one whose label differs is named by that label, like every id that is not listed.
labs:
  50802: [base_excess, base excess]
  50803: [bicarbonate, bicarbonate]
  50806: [chloride, chloride]
  50808: [calcium_ionized, calcium]
  50809: [glucose, glucose]
  50810: [hematocrit, hematocrit]
  50811: [hemoglobin, hemoglobin]
  50813: [lactate, lactate]
  50816: [fio2, oxygen]
  50822: [potassium, potassium]
  50824: [sodium, sodium]
  50861: [alt, alt]
  50862: [albumin, albumin]
  50878: [ast, ast]
  50882: [bicarbonate, bicarbonate]
  50885: [bilirubin, bilirubin]
  50893: [calcium, calcium]
  50902: [chloride, chloride]
  50912: [creatinine, creatinine]
  50931: [glucose, glucose]
  50954: [ldh, dehydrogenase]
  50960: [magnesium, magnesium]
  50970: [phosphate, phosphate]
  50971: [potassium, potassium]
  50983: [sodium, sodium]
  51002: [troponin_i, troponin i]
  51003: [troponin_t, troponin t]
  51006: [bun, urea]
  51133: [lymphocytes_absolute, lymphocyte]
  51146: [basophils_percent, basophils]
  51200: [eosinophils_percent, eosinophils]
  51221: [hematocrit, hematocrit]
  51222: [hemoglobin, hemoglobin]
  51237: [inr, inr]
  51244: [lymphocytes_percent, lymphocytes]
  51245: [lymphocytes_percent, lymphocytes]
  51253: [monocytes_absolute, monocyte]
  51254: [monocytes_percent, monocytes]
  51256: [neutrophils_percent, neutrophils]
  51265: [platelets, platelet]
  51275: [ptt, ptt]
  51300: [wbc, wbc]
  51301: [wbc, white blood]
  52074: [monocytes_absolute, monocyte]
  52075: [neutrophils_absolute, neutrophil]
  52769: [lymphocytes_absolute, lymphocyte]
  # Their labels would do, but MEDS has only the ids.
  50863: [alkaline_phosphatase, alkaline]
  50868: [anion_gap, anion gap]
  50883: [bilirubin_direct, bilirubin]
  50889: [crp, reactive]
  50976: [total_protein, protein]
  51007: [uric_acid, uric]
  51214: [fibrinogen, fibrinogen]
  51274: [pt, pt]
  52069: [basophils_absolute, basophil]
  52073: [eosinophils_absolute, eosinophil]
lab_units:
  mimic-iii: {51133: /µL, 51253: /µL}
  mimic-iv: {51253: /µL, 52769: /µL}

# One id serves all kinds of blood; a row of `specimen_type` says which.
specimen_type: [50800, 52033]
gases:
  50817: {arterial: sao2, venous: so2_venous, unknown: so2_unknown_specimen}
  50818: {arterial: paco2, venous: pco2_venous, unknown: pco2_unknown_specimen}
  50820: {arterial: ph, venous: ph_venous, unknown: ph_unknown_specimen}
  50821: {arterial: pao2, venous: po2_venous, unknown: po2_unknown_specimen}

# inputevents. 229617 is epinephrine as a push, not an infusion.
infusions:
  norepinephrine: [30047, 30120, 221906]
  epinephrine: [30044, 30119, 30309, 221289]
  dopamine: [30043, 30307, 221662]
  phenylephrine: [30127, 30128, 221749, 229630, 229631, 229632]
  vasopressin: [30051, 222315]
  angiotensin ii: [229709, 229764]
  dobutamine: [30042, 30306, 221653]
  milrinone: [30125, 221986]
per_minute_not_per_kg: [30044, 30047, 30127]
fluids:
  saline bolus: [30018, 30190, 225158]
  lactated ringers bolus: [30021, 225828]
  albumin bolus: [30008, 30009, 220862, 220864]
# A bolus is more than this many mL and, for a crystalloid with a rate, faster than as many mL/h.
# A CareVue entry above `largest` is a total, such as an operation's.
bolus_ml: {crystalloid: 248, colloid: 100, largest: 2000}

# procedureevents: intervals of organ support.
support:
  invasive_ventilation: [225792]
  noninvasive_ventilation: [225794]
  dialysis: [225441, 225802, 225803, 225805, 225809, 225955]
# chartevents: [item, a pattern in its lower-case value, the device]. The first that fits counts.
# CareVue has no intervals, and MetaVision has none for high flow.
devices:
  - [720, other, unknown] # ventilator mode
  - [720, ".", invasive_ventilation]
  - [467, ventilator, invasive_ventilation] # oxygen device; its "None" is no sign of extubation
  - [467, bipap|cpap, noninvasive_ventilation]
  - [467, vapotherm, high_flow_oxygen]
  - [467, cannula|mask|tent|aerosol|neb|rebreather|t-piece|hood, unsupported]
  - [640, extubat, unsupported] # significant events
  - [226732, high flow nasal, high_flow_oxygen] # oxygen device
  - [226732, ".", unsupported]
dialysis_type: [152] # CareVue
