"""Made-up text, drawn in fonts or pasted together from real letters.

Unnamed numbers in this package are the ranges of random variation, set by eye so that the text looks written.
"""
