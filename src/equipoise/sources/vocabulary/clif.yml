# respiratory_support: device_category in lower case, with _ for spaces. `Other` says nothing.
devices:
  invasive_ventilation: [imv]
  noninvasive_ventilation: [nippv, cpap]
  high_flow_oxygen: [high_flow_nc, hfnc]
  unsupported: [face_mask, trach_collar, t_piece, nasal_cannula, room_air]
