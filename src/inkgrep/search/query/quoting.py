"""Quoting a query where others may see it."""

from collections.abc import Callable
from pathlib import Path

from inkgrep.errors import QueryError
from inkgrep.search.query.tokens import Kind, tokenise
from inkgrep.sources.names import as_text


def with_paths_shown(query: str, name: Callable[[Path], str]) -> str:
    """With `name` of each absolute path after like: in its place."""
    try:
        examples = [token.match for token in tokenise(query) if token.kind is Kind.EXAMPLE]
    except QueryError:
        examples = []
    for match in reversed(examples):
        start, end = match.span("rest" if match["body"] is None else "body")
        if (path := Path(query[start:end])).anchor:
            query = query[:start] + name(path) + query[end:]
    return as_text(query)
