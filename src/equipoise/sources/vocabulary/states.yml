# Treatments that plain tables often chart among the measurements, as 1 or 0, and their other names.
invasive_ventilation: [mechvent, mech_vent, mechanical_ventilation, ventilated, ventilation, ventilator, vent, on_vent, intubated, imv]
dialysis: [rrt, crrt, renal_replacement_therapy, hemodialysis, haemodialysis]
