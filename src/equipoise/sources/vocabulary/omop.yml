# Concept ids of the OMOP standard vocabularies.

# measurement_concept_id: LOINC. Sites use the general pressure codes for cuff and line alike.
measurements:
  heart_rate: [3027018]
  sbp: [3004249, 21492239]
  dbp: [3012888, 21492240]
  map: [3027598, 21492241]
  resp_rate: [3024171]
  spo2: [40762499]
  temperature: [3020891, 3006322]
  fio2: [3020716, 3024882]
  gcs_eye: [3016335]
  gcs_verbal: [3009094]
  gcs_motor: [3008223]
  gcs: [3032652]
  weight: [3025315]
  height: [3036277]
  urine: [3014315]
  lactate: [3047181, 40762125]
  ph: [3010421, 3019977]
  pao2: [3027315, 3027801]
  paco2: [3013290, 3027946]
  sao2: [3016502]
  base_excess: [3012501]
  bicarbonate: [3016293, 3008152, 3014094, 3015632]
  sodium: [3019550, 3000285]
  potassium: [3023103, 3005456]
  chloride: [3014576, 3018572]
  calcium: [3006906, 3032503]
  calcium_ionized: [3021119]
  magnesium: [3001420]
  phosphate: [3011904]
  bun: [3013682, 3004295]
  creatinine: [3016723, 3051825]
  glucose: [3004501, 3000483]
  alt: [3006923]
  ast: [3013721]
  alkaline_phosphatase: [3035995]
  bilirubin: [3024128]
  albumin: [3024561]
  total_protein: [3020630]
  ldh: [3016436, 3022250]
  wbc: [3000905, 3010813]
  hemoglobin: [3000963]
  hematocrit: [3023314, 3009542]
  platelets: [3024929]
  inr: [3022217]
  ptt: [3018677]
  troponin_t: [3019800]
  troponin_i: [3021337, 36306105]
  neutrophils_percent: [3008342]
  lymphocytes_percent: [3037511]
  monocytes_percent: [3011948]
  eosinophils_percent: [3010457]
  basophils_percent: [3013869]
  neutrophils_absolute: [3013650]
  lymphocytes_absolute: [3004327]
  monocytes_absolute: [3033575]

# unit_concept_id: UCUM. A unit that is not listed is read from unit_source_value.
units:
  {586323: °C, 9289: °F, 8876: mmHg, 44777602: kPa, 8554: "%", 8541: /min, 8483: /min, 8555: s,
   8840: mg/dL, 8713: g/dL, 8636: g/L, 8751: mg/L, 8753: mmol/L, 8749: µmol/L, 9557: mEq/L,
   8842: ng/mL, 8725: ng/L, 8748: µg/L, 8845: pg/mL, 8923: U/L, 8645: U/L,
   8848: 10³/µL, 8961: 10³/µL, 9444: 10³/µL, 8647: /µL, 8785: /µL,
   9529: kg, 8504: g, 8739: lb, 9373: oz, 8582: cm, 9546: m, 9327: in, 9330: in, 8587: mL, 8519: L}

# RxNorm ingredients, for drugs that the site's `concept` table does not name.
ingredients:
  {1321341: norepinephrine, 1343916: epinephrine, 1337860: dopamine, 1135766: phenylephrine,
   1507835: vasopressin, 1337720: dobutamine, 1368671: milrinone}

routes:
  {4171047: intravenous, 4132161: oral, 4167540: oral, 4132711: oral, 4142048: subcutaneous,
   4302612: intramuscular, 4290759: rectal, 45956874: inhaled, 4263689: topical, 4262914: topical,
   4184451: topical}

sexes: {8507: M, 8532: F}
races: {8527: White, 8516: Black or African American, 8515: Asian}
hispanic: 38003563
patient_died: 4216643
