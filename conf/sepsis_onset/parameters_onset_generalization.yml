# For the PhysioNet/CinC Challenge 2019, whose only event is the first hour labelled septic.
onset_generalization:
  treatment: sepsis_label
