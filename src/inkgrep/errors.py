"""The errors that inkgrep raises on purpose. Each message names the cause and what to do."""


class InkgrepError(Exception):
    """The base of all of them."""


class ScanError(InkgrepError):
    """A scan, or the ground truth beside it, cannot be read."""


class QueryError(InkgrepError):
    """A query is malformed, or asks for something that the model cannot read."""


class StoreError(InkgrepError):
    """An index is missing, busy, damaged or of a later format."""


class ModelError(InkgrepError):
    """A model cannot be loaded or trained."""
