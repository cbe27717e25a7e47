"""Patient rows to aggregate tables.

A group's name and size stand in `sizes` alone, and the report joins them to the other tables.
"""
