"""From patient rows to aggregate tables, with the sums that a reader could check."""
