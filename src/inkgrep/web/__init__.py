"""The reading room: a JSON API, IIIF, and the page that uses both."""
