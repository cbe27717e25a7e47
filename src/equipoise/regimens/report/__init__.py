"""The study's sections, from shared tables and parameters alone."""
