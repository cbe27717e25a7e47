# For each of the dictionary's units: other units, with the factor, or [factor, offset], to it.
# Case, spaces, brackets and the spelling of micro (µ, u, mc) make no difference.
"": {units: 1, unit: 1, pH: 1, pH units: 1, no units: 1, "1": 1}
ratio: {INR: 1, units: 1, no units: 1, "1": 1}
fraction: {ratio: 1, "1": 1}
points: {point: 1, score: 1, "1": 1}
/min: {bpm: 1, 1/min: 1, per min: 1, per minute: 1, /minute: 1, beats/min: 1, beats/minute: 1, beats per minute: 1, breaths/min: 1, breaths/minute: 1, breaths per minute: 1, insp/min: 1, counts/min: 1}
mmHg: {torr: 1, kPa: 7.50062}
"%": {percent: 1, pct: 1, fraction: 100, L/L: 100}
°C:
  {Cel: 1, Celsius: 1, K: [1, -273.15], Kelvin: [1, -273.15],
   °F: &fahrenheit [0.5555555555555556, -17.77777777777778], Fahrenheit: *fahrenheit}
kg: {kilograms: 1, g: 0.001, lb: 0.45359237, lbs: 0.45359237, lb_av: 0.45359237, pounds: 0.45359237, oz: 0.028349523}
cm: {m: 100, in: 2.54, inch: 2.54, inches: 2.54, in_i: 2.54, in_us: 2.54}
mL: {cc: 1, L: 1000, dL: 100, cL: 10}
s: {sec: 1, secs: 1, second: 1, seconds: 1}
mmol/L: {mM: 1, µmol/L: 0.001}
mg/dL: {mg%: 1, mg/100mL: 1, mg/L: 0.1, g/L: 100, g/dL: 1000}
mg/L: {µg/mL: 1, mg/dL: 10}
g/dL: {gm/dL: 1, g%: 1, g/L: 0.1, mg/dL: 0.001}
ng/mL: {µg/L: 1, ng/L: 0.001, pg/mL: 0.001}
U/L: {IU/L: 1, units/L: 1, unit/L: 1, I.U.: 1, µkat/L: 60}
10³/µL:
  {K/µL: 1, 10^3/µL: 1, 10*3/µL: 1, 10e3/µL: 1, 1000/µL: 1, thousand/µL: 1, K/mm3: 1, 10^3/mm3: 1, 10*3/mm3: 1,
   10^9/L: 1, 10*9/L: 1, 10e9/L: 1, 10⁹/L: 1, G/L: 1, /nL: 1,
   /µL: 0.001, "#/µL": 0.001, cells/µL: 0.001, /mm3: 0.001, cells/mm3: 0.001}
