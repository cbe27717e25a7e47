# Blood gases. The keys are explained in vitals.yml.
lactate: {label: Lactate, unit: mmol/L, range: [0.1, 30], normal: 1, reference: [0.5, 2], units: {mg/dL: 0.111, mEq/L: 1}, aliases: [lac, lact, lactic_acid]}
ph: {label: Arterial pH, unit: "", range: [6.3, 8.4], normal: 7.4, reference: [7.35, 7.45], aliases: [ph_arterial]}
pao2: {label: PaO2, unit: mmHg, range: [15, 700], normal: 90, reference: [75, 100], aliases: [po2_arterial]}
paco2: {label: PaCO2, unit: mmHg, range: [5, 250], normal: 40, reference: [35, 45], aliases: [pco2_arterial]}
sao2: {label: SaO2, unit: "%", range: [10, 100], normal: 98, reference: [95, 100], aliases: [so2_arterial]}
ph_venous: {label: Venous pH, unit: "", range: [6.3, 8.4], normal: 7.36, reference: [7.31, 7.41]}
po2_venous: {label: Venous PO2, unit: mmHg, range: [5, 700], normal: 40}
pco2_venous: {label: Venous PCO2, unit: mmHg, range: [5, 250], normal: 46, reference: [41, 51]}
base_excess: {label: Base excess, unit: mmol/L, range: [-40, 40], normal: 0, reference: [-2, 2], units: {mEq/L: 1}, aliases: [be, baseexcess]}
