"""The architectures, and their weights in a model's files."""
