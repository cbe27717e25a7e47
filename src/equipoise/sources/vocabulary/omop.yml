# Concept ids of the OMOP standard vocabularies.

# measurement_concept_id: LOINC, and SNOMED for the groin. Sites use the general pressure codes for
# cuff and line alike. Left out on purpose: temperatures of the skin, and calcium corrected for albumin.
measurements:
  heart_rate: [3027018, 21490872]
  sbp: [3004249, 21492239]
  dbp: [3012888, 21492240]
  map: [3027598, 21492241]
  sbp_arterial: [21490853, 21490674]
  dbp_arterial: [21490851, 21490672]
  map_arterial: [21490852, 21490673]
  resp_rate: [3024171, 3007646]
  spo2: [40762499]
  temperature: [3020891, 3006322, 3022060, 3025085, 3025163, 4189949, 21490586, 21490588, 21490870]
  fio2: [3020716, 3024882, 3025408]
  gcs_eye: [3016335, 3026019]
  gcs_verbal: [3009094, 3013144]
  gcs_motor: [3008223, 3026549]
  gcs: [3032652]
  weight: [3025315]
  height: [3036277]
  urine: [3014315, 3007123, 3016267, 21491173]
  lactate: [3047181, 40762125, 3014111]
  ph: [3019977]
  pao2: [3027801]
  paco2: [3027946]
  sao2: [3016502]
  # "In blood", which may be arterial or venous.
  ph_unknown_specimen: [3010421]
  po2_unknown_specimen: [3027315]
  pco2_unknown_specimen: [3013290]
  so2_unknown_specimen: [42869608]
  base_excess: [3012501]
  bicarbonate: [3016293, 3008152, 3014094, 3015632, 3006576]
  sodium: [3019550, 3000285]
  potassium: [3023103, 3005456]
  chloride: [3014576, 3018572]
  anion_gap: [3039000]
  calcium: [3006906, 3032503, 3015377]
  calcium_ionized: [3021119, 3048816]
  magnesium: [3001420, 3012095, 3033836]
  phosphate: [3011904, 3003458]
  bun: [3013682, 3004295, 43534077]
  creatinine: [3016723, 3051825, 3020564]
  glucose: [3004501, 3000483, 3020491]
  uric_acid: [3026493]
  alt: [3006923]
  ast: [3013721]
  alkaline_phosphatase: [3035995]
  bilirubin: [3024128, 3006140, 3043744, 40757494]
  bilirubin_direct: [3005772]
  albumin: [3024561]
  total_protein: [3020630]
  ldh: [3016436, 3022250]
  amylase: [3016771]
  lipase: [3004905]
  crp: [3020460]
  wbc: [3000905, 3010813]
  hemoglobin: [3000963, 40762351]
  hematocrit: [3023314, 3009542, 42869588]
  platelets: [3024929, 3007461]
  rbc: [3026361]
  mcv: [3023599]
  mch: [40762531]
  mchc: [40762530]
  inr: [3022217, 3032080]
  pt: [3034426]
  ptt: [3018677, 3013466]
  fibrinogen: [3016407]
  troponin_t: [3019800, 3048529]
  troponin_i: [3021337, 36306105]
  neutrophils_percent: [3008342, 3017354]
  lymphocytes_percent: [3037511, 3002030]
  monocytes_percent: [3011948, 3019069]
  eosinophils_percent: [3010457, 3006504]
  basophils_percent: [3013869, 3022096]
  neutrophils_absolute: [3013650, 3015586]
  lymphocytes_absolute: [3004327, 3019198]
  monocytes_absolute: [3033575, 3001604]
  eosinophils_absolute: [3028615, 3013115]
  basophils_absolute: [3006315]
# Concepts that count moles where the dictionary weighs, with the unit of a row that has none.
molar:
  mmol/L: [3003458, 3012095, 3015377, 3020491, 3033836, 40762351, 40762530, 43534077]
  µmol/L: [3005772, 3006140, 3020564, 40757494]
# Concepts that are fractions by name, and fractions or percentages in practice.
fractions: [42869588]

# unit_concept_id: UCUM. A unit that is not listed is read from unit_source_value.
units:
  {586323: °C, 9289: °F, 8876: mmHg, 44777602: kPa, 8554: "%", 8541: /min, 8483: /min, 8555: s,
   8840: mg/dL, 8713: g/dL, 8636: g/L, 8751: mg/L, 8753: mmol/L, 8749: µmol/L, 9557: mEq/L,
   8842: ng/mL, 8725: ng/L, 8748: µg/L, 8845: pg/mL, 8923: U/L, 8645: U/L,
   8848: 10³/µL, 8961: 10³/µL, 9444: 10³/µL, 8647: /µL, 8785: /µL,
   9529: kg, 8504: g, 8739: lb, 9373: oz, 8582: cm, 9546: m, 9327: in, 9330: in, 8587: mL, 8519: L,
   8734: 10^12/L, 8583: fL, 710189: amol, 720868: fraction, 8523: ratio, 8482: pH, 8564: pg,
   8815: 10^6/µL, 8784: cells/µL}

# RxNorm ingredients, for drugs that the site's `concept` table does not name.
ingredients:
  {1321341: norepinephrine, 1343916: epinephrine, 1337860: dopamine, 1135766: phenylephrine,
   1507835: vasopressin, 1337720: dobutamine, 1368671: milrinone}

routes:
  {4171047: intravenous, 4170113: intravenous, 4171884: intravenous, 4217202: intrathecal,
   4132161: oral, 4167540: oral, 4132711: oral, 4132254: oral, 4133177: oral, 4186834: oral,
   4303795: oral, 40492301: oral, 4142048: subcutaneous, 4302612: intramuscular, 4290759: rectal,
   45956874: inhaled, 40486069: inhaled, 4263689: topical, 4262914: topical, 4184451: topical,
   40549429: topical, 4023156: topical, 4057765: topical, 4302785: topical, 4181897: buccal,
   4225555: epidural, 4262099: transdermal}

sexes: {8507: M, 8532: F}
races: {8527: White, 8516: Black or African American, 8515: Asian}
hispanic: 38003563
patient_died: 4216643
still_patient: 32220
hospitals: [9201, 8717] # as the place that a patient left for

# procedure_concept_id of organ support. Billing codes are left out, since they have no hours.
support:
  invasive_ventilation: [37158404, 4230167, 4097246] # invasive, artificial, controlled
  noninvasive_ventilation: [4177224, 40486624]
  dialysis: [4032243, 4146536, 4120120, 4051326, 37018292, 4051330, 4324124]
