"""Fitting the regressions that turn matches into probabilities, on transcribed lines that were held out."""
