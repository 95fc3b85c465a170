"""Hits, pages and tasks as JSON. No path of the server's appears in them."""

from typing import Any

from inkgrep.hit import Hit
from inkgrep.page import Page
from inkgrep.web.page_list import PageList
from inkgrep.web.task_queue import Task


def hit_json(hit: Hit, pages: PageList) -> dict[str, Any]:
    return hit.as_record() | {
        "page": pages.name(hit.page),
        "name": pages.full_name(hit.page),
        "page_key": hit.page_key,
        "page_version": str(hit.record.version),
        "context_box": hit.context_boxes[0],
        "context_boxes": hit.context_boxes,
        "context_parts": hit.context_parts(),
        "cells": hit.cells,
        "column": hit.column,
        "row_boxes": hit.row_boxes,
        "partners": hit.partners,
        "citation": hit.citation,
        "turns": hit.turns,
        "doubtful": hit.page_key in pages.positions and pages.page(hit.page_key).is_hard,
        "is_missing": not hit.record.file.exists(),
    }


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
