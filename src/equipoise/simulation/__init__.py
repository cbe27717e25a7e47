"""Simulated hospitals with known truths."""
