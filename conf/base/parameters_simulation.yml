simulation: {}
