# With one of these words, a text is not the drug that it mentions, and is kept under its own name.
false_friends:
  [placebo, inv, without, allergy, level, lock, flush, volume, lidocaine, bupivacaine, racemic,
   epipen, auto injector, "1:1000", neomycin, bacitracin, silver, articaine, ropivacaine,
   mepivacaine, polymyxin b trimethoprim, trimethoprim polymyxin, polymyxin b sulf trimethoprim]

# What a row's `kind`, or an action in a medication record, says. The first entry with one of the
# label's words counts. A label with none is unknown, and its row is never taken as given.
kinds:
  - started: [stop start, new bag started]
  - withheld:
      [not, "no", non, never, cancel, cancelled, canceled, refused, declined, missed, omitted, skipped,
       withheld, rewritten, error, void, wasted, returned, due, pending, awaiting, deferred, postponed,
       unable, failed]
  - stopped: [stop, stopped, held, hold, paused, pause, suspended, discontinued, ended, "off"]
  - ordered: [order, orders, ordered, prescribed, prescription, planned, scheduled, dispensed, to be,
              request, requested, intended]
  - started: [start, started, restart, restarted, resumed, unhold, unheld, new bag]
  - given:
      [given, administered, administration, admin, completed, infused, infusion, infusing, running,
       going, change, changed, verify, verified, continue, continued, next bag, new syringe, bolus, push,
       in progress]

# A vasopressor without a rate is a push, not an infusion, if its name, route or kind has one of
# these words, or if it is an amount that went in at once. A larger amount is a bag that was hung.
push_words: [push, bolus, ivp, prefilled syringe]
largest_push:
  norepinephrine: {mg: 0.1, mL: 20}
  epinephrine: {mg: 3, mL: 30}
  phenylephrine: {mg: 2, mL: 20}
  dopamine: {mg: 0, mL: 0}
  vasopressin: {units: 40, mL: 20}

# Routes, as a route column spells them.
routes:
  intravenous: [iv, iv drip, iv bolus, iv push, ivp, ivpb, iv infusion, intravenous central, intraven, intravenou]
  oral: [po, po ng, ng, ngt, po oral, per ng tube, enteral, by mouth]
  intrathecal: [it]
  intramuscular: [im]
  subcutaneous: [sc, sq, subq, sub q, subcut, subcutan]
  rectal: [pr, re, rect]
  inhaled: [ih, inh, neb, svn, inhalation, respiratory tract, nebulization, nebulizer]
  topical: [tp, top, ou, os, od, both eyes, left eye, right eye, ophthalmic, ocular, intravitreal, both ears, left ear, right ear, otic, nu, nas, nasal, vg, vaginal, irr, irrigation]

# Words in a drug's name that give its route away.
route_words:
  intrathecal: [intrathecal]
  oral: [oral]
  rectal: [enema, rectal, suppository]
  inhaled: [inhaled, inhalation, inhalant, neb, nebulizer]
  topical: [topical, ophth, opht, ophthalmic, eye, otic, nasal, cream, oint, ointment, gel, vaginal, irrigation]

# By these routes a drug is another treatment, such as "intrathecal methotrexate".
# Keys are `all`, a class or a drug. Only the routes in `same_class` keep the drug's class.
apart:
  all: [intrathecal, topical, inhaled, buccal]
  vasopressor: [oral, intramuscular, subcutaneous, rectal, epidural]
  corticosteroid: [rectal]
  vancomycin: [oral, rectal]
same_class: {antineoplastic: [intrathecal], antibiotic: [intrathecal, oral]}

liposomal: [liposomal, liposome, lipo, pegylated]

# Norepinephrine equivalent = factor × rate (Goradia et al., "Vasopressor dose equivalence: a
# scoping review and suggested formula"). A rate outside `lowest` to `highest` is in another unit
# than it says: it still shows that the drug was given, but has no equivalent.
equivalents:
  norepinephrine: {factor: 1, unit: mcg/kg/min, lowest: 0.003, highest: 5}
  epinephrine: {factor: 1, unit: mcg/kg/min, lowest: 0.003, highest: 5}
  dopamine: {factor: 0.01, unit: mcg/kg/min, lowest: 0.3, highest: 100}
  phenylephrine: {factor: 0.1, unit: mcg/kg/min, lowest: 0.02, highest: 20}
  vasopressin: {factor: 2.5, unit: units/min, lowest: 0.002, highest: 0.5}
  angiotensin ii: {factor: 10, unit: mcg/kg/min, lowest: 0.0005, highest: 0.2}

# Dose units: {unit: {spelling: factor}}. Rates become mcg/min, units/min or mL/h.
amounts:
  mg: {mg: 1, milligram: 1, milligrams: 1, g: 1000, gm: 1000, gram: 1000, grams: 1000, µg: 0.001, microgram: 0.001, micrograms: 0.001, ng: 0.000001}
  mL: {mL: 1, cc: 1, L: 1000}
  units: {units: 1, unit: 1, U: 1, IU: 1, milliunits: 0.001, milli-units: 0.001}
  mEq: {mEq: 1}
  mmol: {mmol: 1}
minutes: {min: 1, minute: 1, h: 60, hr: 60, hour: 60}
