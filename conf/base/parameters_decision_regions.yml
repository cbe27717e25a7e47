decision_regions: {}
