"""Made-up text, drawn in fonts or pasted together from real letters."""
