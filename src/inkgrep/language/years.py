"""The years that a catalogue's date stands for."""

import functools
import re
from typing import TypeAlias

Years: TypeAlias = tuple[int, int]
"""The first and the last."""

EARLIEST, LATEST = 0, 9999
# A filter asks for the same dates at every search.
KEPT_DATES = 50_000

_ORDINAL = r"(?:st|nd|rd|th|e|er|ème|de|ste|\.)"
_CENTURY = r"(?:c\b|cent|jh|jahrh|s\b|siècle|eeuw)"
_TO = r"\s*(?:[-‐-―/]|\.\.|\b(?:to|and|until|bis|und|à|et|tot)\b)\s*"
# Each rule rewrites one way of dating to plain years. They apply in this order.
_RULES = (
    (r"[\[\]()?]|\b(?:circa|ca|c|um|vers|about|approx)\b\.?(?=\s*\d{3})", lambda _: ""),
    (r"\b(\d{4})(?:-\d\d-\d\d|[01]\d[0-3]\d)(?:t[\d:.]+(?:z|[+-][\d:]+)?)?\b", lambda date: date[1]),
    (r"\b(\d{4})-(?:0\d|1[0-2])\b(?![./]\d)|\b(\d{4})([./])\d\d?\3\d\d?\b", lambda date: date[1] or date[2]),
    (r"\b\d\d?([./-]) ?\d\d?\1 ?(\d{4})\b", lambda date: date[2]),
    (
        rf"\b(?:(\d\d?){_ORDINAL}?{_TO})?(\d\d?){_ORDINAL}?[ -]?{_CENTURY}\w*",
        lambda found: f"{int(found[1] or found[2]) - 1}00-{int(found[2]) - 1}99",
    ),
    (r"\b(\d\d)(?:--|xx|uu|\.\.(?!\d))", lambda century: f"{century[1]}00-{century[1]}99"),
    (r"\b(\d{3})(?:0'?s\b|0er\b|[-xu](?!\s*\w))", lambda decade: f"{decade[1]}0-{decade[1]}9"),
    # Days and months, which may stand between the two years of a range.
    (
        r"(?:\b\d\d?(?:st|nd|rd|th|er|\.)? )?\b(?!bis|und|and|until|tot)[^\W\d]{3,}\.?(?: \d\d?,)? (?=\d{3})",
        lambda _: "",
    ),
    (r"\b(\d\d)(\d\d)[-‐-―/](\d\d)\b", lambda short: f"{short[1]}{short[2]}-{short[1]}{short[3]}"),
)
_RANGE = re.compile(rf"(?<!\d)(\d{{3,4}})((?:{_TO}\d{{3,4}})*)(?!\d)")


@functools.lru_cache(KEPT_DATES)
def years_of(date: str) -> list[Years]:
    """From "1755", "c. 1750", "1903-1912", "1755-03-12", "1750s", "18th century" and the like. "c." is ignored."""
    text = date.casefold()
    if bound := re.fullmatch(r"\W*(?:(before|vor|avant|voor)|after|nach|après|na)\s+(\d{3,4})\W*", text):
        return [(EARLIEST, int(bound[2])) if bound[1] else (int(bound[2]), LATEST)]
    for pattern, plain in _RULES:
        text = re.sub(pattern, plain, text)
    ranges = ([int(year) for year in re.findall(r"\d+", found[0])] for found in _RANGE.finditer(text))
    return [(min(years), max(years)) for years in ranges]
