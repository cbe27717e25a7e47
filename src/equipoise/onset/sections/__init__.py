"""The study's parts of the report."""
