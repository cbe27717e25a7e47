"""What the readers of CLIF, OMOP and MEDS share."""
