"""What a data folder holds, what is wrong with it, and which studies it can support."""
