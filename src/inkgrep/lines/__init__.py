"""From a page to its lines, and between a line and its strip."""
