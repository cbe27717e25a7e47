"""The study's figures. Each is drawn from its exhibit's table, with small counts blank."""
