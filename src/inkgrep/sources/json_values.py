"""Reading JSON-LD as servers really write it: any value may be absent, single, a list or of the wrong type."""

import json
from contextlib import suppress
from typing import Any

from inkgrep.errors import ScanError

# No side of a picture and no limit on its area is larger.
LARGEST_NUMBER = 10**12


def parse_object(content: bytes) -> dict[str, Any]:
    try:
        value = json.loads(content, strict=False)
    except (ValueError, RecursionError) as error:
        raise ScanError(f"it is not valid JSON: {error}") from error
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def dicts(node: dict[str, Any], *keys: str) -> list[dict[str, Any]]:
    return [value for key in keys for value in as_list(node.get(key)) if isinstance(value, dict)]


def positive(value: Any) -> int:
    """0 for anything but a positive number."""
    with suppress(TypeError, ValueError, OverflowError):
        if 0 < (number := round(float(value))) < LARGEST_NUMBER:
            return number
    return 0
