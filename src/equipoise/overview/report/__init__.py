"""The report's chapter on the data."""
