"""Matching automata against CTC posteriors."""
