# Bedside concepts. `range` is inclusive; a value outside it is dropped, never clipped.
# `units` holds what units.yml does not: a factor, or [factor, offset], to this concept's unit.
heart_rate: {label: Heart rate, unit: /min, range: [1, 300], normal: 80, reference: [60, 100], aliases: [hr, heartrate, pulse, pulse_rate]}
sbp: {label: Systolic pressure, unit: mmHg, range: [1, 300], normal: 115, reference: [90, 140], aliases: [systolic, nisysabp, nibp_systolic, bp_systolic, systolic_bp, systolic_blood_pressure, sysbp]}
dbp: {label: Diastolic pressure, unit: mmHg, range: [1, 200], normal: 70, reference: [60, 90], aliases: [diastolic, nidiasabp, nibp_diastolic, bp_diastolic, diastolic_bp, diastolic_blood_pressure, diasbp]}
map: {label: Mean arterial pressure, unit: mmHg, range: [14, 250], normal: 85, reference: [65, 110], aliases: [mbp, nimap, nibp_mean, meanbp, mean_bp, mean_blood_pressure]}
sbp_arterial: {label: Arterial-line systolic pressure, unit: mmHg, range: [1, 300], normal: 115, reference: [90, 140], also: sbp, aliases: [sysabp, abp_systolic]}
dbp_arterial: {label: Arterial-line diastolic pressure, unit: mmHg, range: [1, 200], normal: 70, reference: [60, 90], also: dbp, aliases: [diasabp, abp_diastolic]}
map_arterial: {label: Arterial-line mean pressure, unit: mmHg, range: [14, 250], normal: 85, reference: [65, 110], also: map, aliases: [abp_mean]}
resp_rate: {label: Respiratory rate, unit: /min, range: [1, 70], normal: 16, reference: [12, 20], aliases: [rr, resp, resprate, respiration]}
spo2: {label: SpO2, unit: "%", range: [50, 100], normal: 98, reference: [95, 100], aliases: [o2sat, o2_sat, pulse_oximetry]}
temperature: {label: Temperature, unit: °C, range: [26, 45], normal: 37, reference: [36, 38], aliases: [temp, temp_c, body_temperature]}
# Sources mix fractions and percentages under either unit, so the value decides.
fio2: {label: FiO2, unit: fraction, range: [0.21, 1], normal: 0.21, percent_or_fraction: true, units: {"%": 1}, aliases: [fio2_set]}
gcs: {label: Glasgow Coma Scale, unit: points, range: [3, 15], normal: 15, aliases: [gcs_total], sum_of: [gcs_eye, gcs_verbal, gcs_motor]}
gcs_eye: {label: GCS eye, unit: points, range: [1, 4], normal: 4}
gcs_verbal: {label: GCS verbal, unit: points, range: [1, 5], normal: 5}
# A verbal score of 1, where the source says why.
gcs_verbal_tube: {label: GCS verbal prevented by a tube, unit: points, range: [1, 1], normal: 1, also: gcs_verbal}
gcs_verbal_none: {label: GCS verbal without a response, unit: points, range: [1, 1], normal: 1, also: gcs_verbal}
gcs_motor: {label: GCS motor, unit: points, range: [1, 6], normal: 6}
weight: {label: Weight, unit: kg, range: [30, 500], normal: 80, aliases: [weight_kg, body_weight]}
height: {label: Height, unit: cm, range: [100, 250], normal: 170, aliases: [height_cm, body_height]}
# Each entry is the volume since the last one; the normal value is one hour's.
urine: {label: Urine output, unit: mL, range: [0, 5000], normal: 80, summed: true, aliases: [urine_volume, uop]}
