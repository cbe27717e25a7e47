"""Hourly patient states and their representations."""
