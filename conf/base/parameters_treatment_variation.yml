treatment_variation: {}
