"""What MIMIC-III and MIMIC-IV share. Their item ids are in `vocabulary/mimic.yml`."""
