"""Listing documents, and telling when they have changed."""
