"""How text is spelt and folded."""
