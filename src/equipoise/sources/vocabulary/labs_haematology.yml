# Blood counts and clotting. The keys are explained in vitals.yml.
wbc: {label: White cells, unit: 10³/µL, range: [0, 1000], normal: 7.5, reference: [4, 11], aliases: [wcc, wbc_x_1000, wbc_count, white_blood_cells, leukocytes]}
hemoglobin: {label: Haemoglobin, unit: g/dL, range: [2, 25], normal: 14, reference: [12, 17], units: {mmol/L: 1.611}, aliases: [hgb, hb]}
hematocrit: {label: Haematocrit, unit: "%", range: [5, 75], normal: 42, reference: [36, 50], aliases: [hct]}
platelets: {label: Platelets, unit: 10³/µL, range: [0, 2000], normal: 250, reference: [150, 400], aliases: [plts, platelet, plt, platelet_count, platelets_x_1000]}
rbc: {label: Red cells, unit: 10⁶/µL, range: [0.3, 10], normal: 4.7, reference: [4, 6], units: {M/µL: 1, 10^6/µL: 1, 10*6/µL: 1, 10^12/L: 1, 10*12/L: 1, T/L: 1, 10e12/L: 1, 10¹²/L: 1, /pL: 1, million/µL: 1, /µL: 1.0e-6, cells/µL: 1.0e-6, /mm3: 1.0e-6, cells/mm3: 1.0e-6}, aliases: [red_blood_cells]}
mcv: {label: MCV, unit: fL, range: [40, 160], normal: 90, reference: [80, 100], units: {µm3: 1}}
mch: {label: MCH, unit: pg, range: [10, 60], normal: 30, reference: [26, 34], units: {fmol: 16.11, amol: 0.01611}}
mchc: {label: MCHC, unit: g/dL, range: [20, 45], normal: 34, reference: [31, 37], units: {"%": 1, mmol/L: 1.611}}
rdw: {label: RDW, unit: "%", range: [5, 45], normal: 13, reference: [10.5, 15.5]}
inr: {label: INR, unit: ratio, range: [0.5, 15], normal: 1, reference: [0.8, 1.2], aliases: [pt_inr, inr_pt]}
pt: {label: Prothrombin time, unit: s, range: [1, 200], normal: 12, reference: [9.4, 13.5]}
ptt: {label: PTT, unit: s, range: [1, 200], normal: 30, reference: [25, 37], aliases: [aptt]}
fibrinogen: {label: Fibrinogen, unit: mg/dL, range: [10, 2000], normal: 300, reference: [180, 400], aliases: [fibrinogen_functional]}
neutrophils_percent: {label: "Neutrophils, %", unit: "%", range: [0, 100], normal: 60, reference: [40, 70], aliases: [polys]}
lymphocytes_percent: {label: "Lymphocytes, %", unit: "%", range: [0, 100], normal: 30, reference: [20, 45], aliases: [lymphs]}
monocytes_percent: {label: "Monocytes, %", unit: "%", range: [0, 100], normal: 5, reference: [2, 10], aliases: [monos]}
eosinophils_percent: {label: "Eosinophils, %", unit: "%", range: [0, 100], normal: 2, reference: [0, 6], aliases: [eos]}
basophils_percent: {label: "Basophils, %", unit: "%", range: [0, 100], normal: 0.5, reference: [0, 2], aliases: [basos]}
# `percent_of` derives a count that was not reported: the first concept, as a percentage of the second.
neutrophils_absolute: {label: Neutrophil count, unit: 10³/µL, range: [0, 1000], normal: 4.5, reference: [1.6, 7], percent_of: [neutrophils_percent, wbc], aliases: [anc, absolute_neutrophil_count]}
lymphocytes_absolute: {label: Lymphocyte count, unit: 10³/µL, range: [0, 1000], normal: 2, reference: [1, 4], percent_of: [lymphocytes_percent, wbc], aliases: [absolute_lymphocyte_count]}
monocytes_absolute: {label: Monocyte count, unit: 10³/µL, range: [0, 1000], normal: 0.5, reference: [0.2, 0.8], percent_of: [monocytes_percent, wbc], aliases: [absolute_monocyte_count]}
eosinophils_absolute: {label: Eosinophil count, unit: 10³/µL, range: [0, 1000], normal: 0.2, reference: [0, 0.5], aliases: [absolute_eosinophil_count]}
basophils_absolute: {label: Basophil count, unit: 10³/µL, range: [0, 1000], normal: 0.04, reference: [0, 0.1], aliases: [absolute_basophil_count]}
