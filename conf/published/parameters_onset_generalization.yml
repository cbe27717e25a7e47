onset_generalization:
  controls: published
  features:
    squares_about: zero
