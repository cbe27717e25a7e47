"""What the records hold, before any study: sites, patients and concepts."""
