# Organ support: treatments that are on or off and have no dose, and their other names.
invasive_ventilation:
  [mechvent, mech_vent, mechanical_ventilation, invasive_mechanical_ventilation, mechanically_ventilated,
   invasive_vent, ventilated, ventilation, ventilator, vent, on_vent, intubated, imv]
noninvasive_ventilation:
  [non_invasive_ventilation, non_invasive_mechanical_ventilation, noninvasive_mechanical_ventilation,
   niv, nippv, nppv, bipap, cpap]
high_flow_oxygen: [high_flow, high_flow_nc, high_flow_nasal_cannula, high_flow_nasal_oxygen, hfnc, hfno, optiflow]
dialysis:
  [rrt, crrt, krt, ckrt, renal_replacement_therapy, continuous_renal_replacement_therapy,
   kidney_replacement_therapy, hemodialysis, haemodialysis, intermittent_hemodialysis,
   intermittent_haemodialysis, hemofiltration, haemofiltration, peritoneal_dialysis, cvvh, cvvhd, cvvhdf, sled]
