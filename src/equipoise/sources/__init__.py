"""Readers that turn hospital records into the canonical tables."""
