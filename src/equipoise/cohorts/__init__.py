"""What every study does with its patients: exclusions, splits, groups, Table 1 and outcomes."""
