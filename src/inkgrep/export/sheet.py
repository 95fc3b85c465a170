"""A contact sheet: highlighted crops in one HTML file that needs nothing else."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from html import escape

from inkgrep.errors import ScanError
from inkgrep.hit import Hit
from inkgrep.language.plurals import counted
from inkgrep.scans.crops import as_data_url
from inkgrep.search.query.quoting import with_paths_shown
from inkgrep.sources.access import Source
from inkgrep.sources.names import as_text, common_folder, shown_name

MARK = '<meta name="generator" content="inkgrep">'
# Pictures have twice the pixels at which they are shown, for sharp screens and for print.
DENSITY = 2
PICTURE_SIZE = (700 * DENSITY, 75 * DENSITY)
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
    """The HTML of a sheet. It is made to be sent, so it holds no absolute path.

    `nil` are the queries that had no hits, and `failed` those that could not be searched for.
    """
    title = _without_paths(title)
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8">{MARK}'
        f'<meta name="viewport" content="width=device-width"><title>{escape(title)}</title>\n'
        '<body style="margin: 2em; font-family: system-ui, sans-serif">'
        f"<h1>{escape(title)}</h1><p>{counted(len(hits), 'hit')}</p>\n{figures(hits, remarks, name)}\n"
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
    """The hits as HTML figures, in their own order, each with its remark if there are any."""
    name = name or partial(shown_name, root=common_folder(hit.page for hit in hits))
    by_page = defaultdict(list)
    for rank, hit in enumerate(hits):
        by_page[hit.page, hit.page_number].append(rank)

    def page_figures(ranks: list[int]) -> dict[int, str]:
        return {rank: _figure(hits[rank], remarks[rank] if remarks else "", name(hits[rank].page)) for rank in ranks}

    # A page's hits go to one thread, so that it is decoded once, and no other thread waits for that.
    # The shared pool will not do, since decoding the hits' text may use it.
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        made = {rank: figure for part in threads.map(page_figures, by_page.values()) for rank, figure in part.items()}
    body = "\n".join(made[rank] for rank in range(len(hits)))
    return f'{STYLE}<div class="inkgrep">\n{body}\n</div>'


def _picture(hit: Hit) -> str:
    try:
        picture = hit.crop(context=True, quick=True)
    except ScanError as error:
        return f"<em>{escape(as_text(str(error).replace(str(hit.page), hit.page.name)))}</em>"
    attribute = ""
    if hit.table_row and (width := round(hit.table_row.box[2 + hit.turns % 2] / hit.letter_width * ROW_LETTER)):
        picture.thumbnail((DENSITY * width, picture.height))
        attribute = f" width={width}"
    else:
        picture.thumbnail(PICTURE_SIZE)
    return f'<img alt="{escape(hit.text)}" src="{as_data_url(picture)}"{attribute}>'


def _figure(hit: Hit, remark: str, scan: str) -> str:
    before, word, after = map(escape, hit.row_parts())
    query = _without_paths(hit.query) + (hit.form and f" as {hit.form}")
    place = hit.citation if hit.metadata else f"{scan}, page {hit.page_number}"
    source = escape(f"{hit.score:.0%} · {query} · {place}")
    note = f"<p>{escape(remark)}</p>" if remark else ""
    caption = f"{before}<mark>{word}</mark>{after}<small>{source}</small>{note}"
    tag = "<figure class=row>" if hit.table_row else "<figure>"
    return f"{tag}{_picture(hit)}<figcaption>{caption}</figcaption></figure>"
