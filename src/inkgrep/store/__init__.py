"""The catalogue and the segments. All SQL is here."""
