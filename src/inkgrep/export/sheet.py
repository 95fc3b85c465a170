"""A contact sheet: highlighted crops in one HTML file that needs nothing else."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from html import escape

from inkgrep.errors import ScanError
from inkgrep.hit import Hit
from inkgrep.scans.crops import as_data_url
from inkgrep.search.query.quoting import with_paths_shown
from inkgrep.sources.access import Source
from inkgrep.sources.names import as_text, common_folder, shown_name

MARK = '<meta name="generator" content="inkgrep">'
# Pictures have twice the pixels at which they are shown, for sharp screens and for print.
PICTURE_SIZE = (1400, 150)
# A table row is as high as it needs, and is shown at this many pixels a letter.
ROW_LETTER = 10
STYLE = """<style>
.inkgrep { display: grid; gap: 18px; grid-template-columns: repeat(auto-fill, minmax(min(100%, 520px), 1fr)) }
.inkgrep figure { margin: 0; break-inside: avoid; font: 14px/1.45 system-ui, sans-serif }
.inkgrep img { display: block; max-width: 100%; max-height: 75px; margin-bottom: 4px; border-radius: 3px }
.inkgrep .row { grid-column: 1 / -1 }
.inkgrep .row img { max-height: none }
.inkgrep small { display: block; opacity: .7; overflow-wrap: anywhere }
.inkgrep mark { background: #ffde6e }
</style>"""


def contact_sheet(
    title: str,
    hits: Sequence[Hit],
    remarks: Sequence[str] = (),
    name: Callable[[Source], str] | None = None,
    footer: str = "",
    nil: Sequence[str] = (),
    failed: Sequence[str] = (),
) -> str:
    """It is made to be sent, so it holds no absolute path.

    `nil` are the queries that had no hits, and `failed` those that could not be searched for.
    """
    title = _without_paths(title)
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8">{MARK}'
        f'<meta name="viewport" content="width=device-width"><title>{escape(title)}</title>\n'
        '<body style="margin: 2em; font-family: system-ui, sans-serif">'
        f"<h1>{escape(title)}</h1><p>{len(hits)} hit{'s' * (len(hits) != 1)}</p>\n{figures(hits, remarks, name)}\n"
        + _queries("No hits", nil)
        + _queries("Not searched", failed)
        + (footer and f"<p>{escape(footer)}</p>\n")
    )


def _queries(heading: str, queries: Sequence[str]) -> str:
    items = "".join(f"<li>{escape(_without_paths(query))}</li>" for query in queries)
    return items and f'<h2>{heading}</h2><ul style="columns: 16em">{items}</ul>\n'


def _without_paths(query: str) -> str:
    return with_paths_shown(query, lambda path: path.name)


def figures(hits: Sequence[Hit], remarks: Sequence[str] = (), name: Callable[[Source], str] | None = None) -> str:
    """The hits in their own order, each with its remark if there are any."""
    name = name or partial(shown_name, root=common_folder(hit.page for hit in hits))
    # Cut page by page, so that a scan with no preview yet is decoded once.
    ordered = sorted(hits, key=lambda hit: (str(hit.page), hit.page_number))
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        pictures = dict(zip(ordered, threads.map(_picture, ordered), strict=True))
    notes = remarks or [""] * len(hits)
    body = "\n".join(_figure(hit, pictures[hit], note, name(hit.page)) for hit, note in zip(hits, notes, strict=True))
    return f'{STYLE}<div class="inkgrep">\n{body}\n</div>'


def _picture(hit: Hit) -> str:
    try:
        picture = hit.crop(context=True, quick=True)
    except ScanError as error:
        return f"<em>{escape(as_text(str(error).replace(str(hit.page), hit.page.name)))}</em>"
    width = round(hit.table_row.box[2 + hit.turns % 2] / hit.letter_width * ROW_LETTER) if hit.table_row else 0
    picture.thumbnail((2 * width, picture.height) if width else PICTURE_SIZE)
    return f'<img alt="{escape(hit.text)}" src="{as_data_url(picture)}"{f" width={width}" * bool(width)}>'


def _figure(hit: Hit, picture: str, remark: str, scan: str) -> str:
    before, word, after = map(escape, hit.row_parts())
    query = _without_paths(hit.query) + (hit.form and f" as {hit.form}")
    place = hit.citation if hit.metadata else f"{scan}, page {hit.page_number}"
    source = escape(f"{hit.score:.0%} · {query} · {place}")
    note = f"<p>{escape(remark)}</p>" if remark else ""
    caption = f"{before}<mark>{word}</mark>{after}<small>{source}</small>{note}"
    return f"<figure{' class=row' * bool(hit.table_row)}>{picture}<figcaption>{caption}</figcaption></figure>"
