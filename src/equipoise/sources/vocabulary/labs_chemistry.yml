# Chemistry. The keys are explained in vitals.yml.
bicarbonate: {label: Bicarbonate, unit: mmol/L, range: [1, 60], normal: 24, reference: [22, 29], units: {mEq/L: 1}, aliases: [bicarb, hco3]}
sodium: {label: Sodium, unit: mmol/L, range: [90, 210], normal: 140, reference: [135, 145], units: {mEq/L: 1}, aliases: [na]}
potassium: {label: Potassium, unit: mmol/L, range: [0.5, 12], normal: 4.1, reference: [3.5, 5.1], units: {mEq/L: 1}, aliases: [k]}
chloride: {label: Chloride, unit: mmol/L, range: [50, 175], normal: 102, reference: [98, 107], units: {mEq/L: 1}, aliases: [cl]}
anion_gap: {label: Anion gap, unit: mmol/L, range: [-10, 70], normal: 12, reference: [8, 16], units: {mEq/L: 1}, aliases: [aniongap]}
calcium: {label: Calcium, unit: mg/dL, range: [2, 20], normal: 9.2, reference: [8.5, 10.3], units: {mmol/L: 4.008, mEq/L: 2.004}, aliases: [ca, calcium_total, total_calcium]}
calcium_ionized: {label: Ionised calcium, unit: mmol/L, range: [0.3, 3], normal: 1.2, reference: [1.12, 1.32], units: {mg/dL: 0.25, mEq/L: 0.5}, aliases: [ica, ionized_calcium, calcium_ionised, free_calcium]}
magnesium: {label: Magnesium, unit: mg/dL, range: [0.1, 10], normal: 2, reference: [1.6, 2.6], units: {mmol/L: 2.43, mEq/L: 1.215}, aliases: [mg]}
phosphate: {label: Phosphate, unit: mg/dL, range: [0.1, 20], normal: 3.4, reference: [2.5, 4.5], units: {mmol/L: 3.1}, aliases: [phos, po4, phosphorus]}
bun: {label: Urea nitrogen, unit: mg/dL, range: [1, 280], normal: 15, reference: [6, 20], units: {mmol/L: 2.8}, aliases: [blood_urea_nitrogen]}
creatinine: {label: Creatinine, unit: mg/dL, range: [0.1, 30], normal: 0.9, reference: [0.5, 1.2], units: {µmol/L: 0.011312217, mmol/L: 11.312217}, aliases: [cr, crea, creat, serum_creatinine]}
glucose: {label: Glucose, unit: mg/dL, range: [10, 2000], normal: 100, reference: [70, 110], units: {mmol/L: 18.02}, aliases: [glu, gluc, glucose_serum, glucose_fingerstick, bedside_glucose, blood_glucose]}
uric_acid: {label: Uric acid, unit: mg/dL, range: [0, 50], normal: 5, reference: [2.4, 7], units: {µmol/L: 0.016812, mmol/L: 16.812}, aliases: [urate]}
alt: {label: ALT, unit: U/L, range: [1, 20000], normal: 25, reference: [0, 40], aliases: [sgpt, alat, alt_sgpt, alanine_aminotransferase, alanine_aminotransferase_alt]}
ast: {label: AST, unit: U/L, range: [1, 20000], normal: 20, reference: [0, 40], aliases: [sgot, asat, ast_sgot, aspartate_aminotransferase, aspartate_aminotransferase_ast]}
alkaline_phosphatase: {label: Alkaline phosphatase, unit: U/L, range: [1, 10000], normal: 80, reference: [35, 130], aliases: [alk_phos, alp, alkaline_phos, alkalinephos]}
bilirubin: {label: Bilirubin, unit: mg/dL, range: [0, 80], normal: 0.7, reference: [0, 1.2], units: {µmol/L: 0.058479532}, aliases: [bili, tbili, t_bili, tbil, bilirubin_total, total_bilirubin]}
bilirubin_direct: {label: Direct bilirubin, unit: mg/dL, range: [0, 80], normal: 0.2, reference: [0, 0.3], units: {µmol/L: 0.058479532}, aliases: [dbili, d_bili, direct_bilirubin, bilirubin_conjugated]}
albumin: {label: Albumin, unit: g/dL, range: [0.5, 6.5], normal: 4.2, reference: [3.5, 5.2], aliases: [alb]}
total_protein: {label: Total protein, unit: g/dL, range: [1, 20], normal: 7, reference: [6.4, 8.3], aliases: [protein_total]}
ldh: {label: LDH, unit: U/L, range: [20, 33000], normal: 150, reference: [94, 250], aliases: [lactate_dehydrogenase, lactate_dehydrogenase_ld]}
amylase: {label: Amylase, unit: U/L, range: [0, 50000], normal: 60, reference: [0, 100]}
lipase: {label: Lipase, unit: U/L, range: [0, 100000], normal: 30, reference: [0, 60]}
crp: {label: C-reactive protein, unit: mg/L, range: [0, 1000], normal: 2, reference: [0, 5], aliases: [crp_hs]}
troponin_t: {label: Troponin T, unit: ng/mL, range: [0, 25], normal: 0.01, reference: [0, 0.01], aliases: [tnt, tropt, troponint]}
troponin_i: {label: Troponin I, unit: ng/mL, range: [0, 50], normal: 0.02, reference: [0, 0.04], aliases: [tni, tropi, troponini]}
