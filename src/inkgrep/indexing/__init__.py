"""Bringing an index up to date: what to read, reading it on many cores, and committing it."""
