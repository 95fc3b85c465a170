"""Hits, pages and tasks as JSON. No path of the server's appears in them."""

from typing import Any

import numpy as np

from inkgrep.hit import Hit
from inkgrep.hits import Hits
from inkgrep.page import Page
from inkgrep.web.page_list import PageList
from inkgrep.web.task_queue import Task

HISTOGRAM_BINS = 25


def match_json(hit: Hit, pages: PageList) -> dict[str, Any]:
    """The fields of a hit that need only its own line decoded."""
    return {name: getattr(hit, name) for name in ("page_number", "box", "match_box", "text", "score", "turns")} | {
        "page": pages.name(hit.page),
        "name": pages.full_name(hit.page),
        "page_key": hit.page_key,
        "page_version": str(hit.record.version),
    }


def hit_json(hit: Hit, pages: PageList) -> dict[str, Any]:
    return {
        **hit.as_record(),
        **match_json(hit, pages),
        "context_box": hit.context_boxes[0],
        "context_boxes": hit.context_boxes,
        "context_parts": hit.context_parts(),
        "cells": hit.cells,
        "column": hit.column,
        "row_boxes": hit.row_boxes,
        "partners": hit.partners,
        "citation": hit.citation,
        "doubtful": hit.page_key in pages.positions and pages.page(hit.page_key).is_hard,
        "is_missing": not hit.record.file.exists(),
    }


def histogram_json(hits: Hits) -> list[int]:
    return np.histogram(hits.scores, HISTOGRAM_BINS, (0, 1))[0].tolist()


def page_json(page: Page, pages: PageList) -> dict[str, Any]:
    return {
        "key": page.key,
        "page_version": page.version,
        "page": pages.name(page.path),
        "name": pages.full_name(page.path),
        "page_number": page.number,
        "page_size": page.size,
        "turns": page.turns,
        "metadata": page.metadata,
        "doubtful": page.is_hard,
        "searchable": page.searchable,
        "is_missing": not page.record.file.exists(),
    }


def task_json(task: Task) -> dict[str, Any]:
    """The fields that any reader may see."""
    return {name: getattr(task, name) for name in ("kind", "title", "done", "total", "seconds_left")}
