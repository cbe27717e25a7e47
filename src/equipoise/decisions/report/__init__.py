"""The report's sections on decision points and regions."""
