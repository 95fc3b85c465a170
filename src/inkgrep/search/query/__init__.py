"""The query language, and the weighted automata that its terms compile to."""
