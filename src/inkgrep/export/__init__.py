"""Hits and readings as files that other tools open."""
