"""Sections, figures and the report page."""
