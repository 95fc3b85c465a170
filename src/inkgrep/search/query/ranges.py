"""Ranges of whole numbers, such as 1905..1908, as regular expressions."""

import re

RANGE = re.compile(r"(?P<low>[0-9]{1,9})(?:\.{2,3}|…)(?P<high>[0-9]{1,9})")


def range_pattern(low: int, high: int) -> str:
    """Matches the numbers from `low` to `high`. Each alternative is a prefix, a class of digits, and free digits."""
    alternatives = []
    while low <= high:
        free = 0
        while low and low % 10 ** (free + 1) == 0 and low + 10 ** (free + 1) - 1 <= high:
            free += 1
        step = 10**free
        prefix, first = divmod(low // step, 10)
        count = min(10 - first, (high + 1 - low) // step)
        alternatives.append(f"{prefix or ''}[{first}-{first + count - 1}]{'[0-9]' * free}")
        low += count * step
    return "|".join(alternatives)
