"""A probabilistic index of the pages, to be loaded into OpenSearch."""
