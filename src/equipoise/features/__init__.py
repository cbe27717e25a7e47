"""Cohort steps and look-back features that the studies share."""
