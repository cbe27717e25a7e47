"""What the report says about the data: sites, patients and concepts."""
