"""The JSON API for searching."""

from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Response

from inkgrep.coverage import Coverage
from inkgrep.search.query.parser import parse
from inkgrep.web.advice import widened
from inkgrep.web.api.downloads import hits_download
from inkgrep.web.api.inline_crops import CropWidth, inline_crops
from inkgrep.web.api.parameters import Limit, Offset, Search, SearchParameters
from inkgrep.web.api.serialisers import histogram_json, hit_json
from inkgrep.web.ordered_hits import OrderedHits
from inkgrep.web.state import State

router = APIRouter(prefix="/api")


def _coverage_json(coverage: Coverage) -> dict[str, Any]:
    return {
        "searchable": coverage.searchable,
        "is_empty": coverage.is_empty,
        "hard_pages": coverage.hard_count,
        "unread_files": coverage.unread_files,
    }


def _advice_json(search: SearchParameters, found_nothing: bool) -> dict[str, Any]:
    """What to try next."""
    is_filtered = found_nothing and (search.folder or search.where)
    return {
        "outside": len(replace(search, folder="", where=()).ordered().ranks) if is_filtered else None,
        "similar": [each.word for each in search.state.library.similar_words(search.q)] if found_nothing else [],
        "wider": [{"query": query, "finds": finds} for query, finds in widened(search.q)],
    }


@router.get("/search")
def search_hits(state: State, search: Search, page: str = "", offset: Offset = 0, limit: Limit = 20) -> dict[str, Any]:
    """Hits for a query, in a folder or on one page, with a histogram of the scores."""
    pages, is_by_picture = state.pages, parse(search.q).is_by_picture
    if page and search.hits.more and not is_by_picture:
        # The limit may have cut off some of this page's hits, so its scan is searched alone.
        search = replace(search, folder=pages.full_name(pages.page(page).path))
    hits, ordered = search.hits, search.ordered()
    ranks = ordered.ranks
    if page:
        found_on, shown = hits.pages, pages.page(page)
        ranks = [rank for rank in ranks if found_on[rank] == shown]
    return {
        "query": search.q,
        "is_by_picture": is_by_picture,
        "total": len(ranks),
        "missing": len(ordered.missing.intersection(ranks)),
        "more": search.is_cut_short,
        "histogram": histogram_json(hits),
        "coverage": _coverage_json(hits.coverage),
        "notices": [pages.cleaned(notice) for notice in hits.notices],
        **_advice_json(search, found_nothing=not ranks and not page),
        "hits": [hit_json(hits[rank], pages) for rank in ranks[offset : offset + limit]],
    }


@router.get("/search/best")
def best(state: State, search: Search, limit: Limit = 20, crop_width: CropWidth = 0) -> dict[str, Any]:
    """The first screen of hits, with the crops of their rows or lines.

    A top-k search with a small k prunes far more than the one that counts all hits.
    """
    pages, wanted = state.pages, []
    for hit in search.top(limit):
        search.stop_if_disconnected()
        if hit.record.file.exists():
            wanted.append((hit, hit.row_boxes or hit.context_boxes))
    crops = inline_crops(wanted, crop_width)
    return {"hits": [hit_json(hit, pages) | {"crops": own} for (hit, _), own in zip(wanted, crops, strict=True)]}


@router.get("/search.csv")
def search_csv(state: State, search: Search) -> Response:
    """All the hits above the threshold, in the list's order, for a spreadsheet."""
    hits = search.top(None) if search.is_cut_short else search.hits
    listed = (hits[rank] for rank in OrderedHits.of(hits, search.min_score, search.order).ranks)
    title = "picture" if parse(search.q).is_by_picture else search.q
    return hits_download(listed, state.pages, ["hits", title, search.folder, *search.where])
