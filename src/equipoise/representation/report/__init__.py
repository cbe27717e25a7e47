"""The report's sections on the cohort, its hours and the two representations."""
