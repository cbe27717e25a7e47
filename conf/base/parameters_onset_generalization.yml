onset_generalization: {}
