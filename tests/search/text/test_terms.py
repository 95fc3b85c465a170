"""Other forms, raised letters and ranges, on lines whose posteriors are made up."""

import numpy as np
import pytest

from inkgrep.model import Model
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.search.query.parser import parse
from inkgrep.search.text.retrieval import Context
from inkgrep.search.text.terms import term_matches
from inkgrep.store.annotations import Annotations
from inkgrep.store.segments import Segment
from inkgrep.store.shard import Shard
from inkgrep.store.texts import Texts
from tests.search.text.test_features import SHIPPED, written


def found(query, *lines, folder=None, limit=None):
    """The form and the score of the hit in each line that has one."""
    segment = Segment(np.arange(len(lines)) + 1, PageArrays.join([written(line) for line in lines]))
    shard = Shard(Model(), SHIPPED, [segment], [np.ones(len(lines), bool)])
    context = Context(shard, Annotations(Texts(shard, dict)), folder=folder)
    matches = term_matches(context, parse(query).wanted[0], 0.2, limit)
    matches = matches[matches["score"] >= 0.2]
    pages = shard.locate(matches["first"]).page
    return {lines[page]: (match["form"], match["score"]) for page, match in zip(pages, matches, strict=True)}


@pytest.mark.parametrize(
    ("query", "forms", "others"),
    [
        ("jean~", ["Jn", "Jehan", "Joannes"], ["in", "In", "Jeanne", "jn"]),
        ("joseph~", ["Jos", "Josef", "Jph"], ["Josephine"]),
        ("william~", ["Wm", "Willm", "Gulielmi"], ["will", "with", "wilh"]),
        ("johann~", ["Joannes", "Hans"], ["Johanna"]),
        ("stuart~", ["Stewart", "Steuart"], ["Guard", "start"]),
        ("smith~", ["Smyth", "Smithe"], ["with", "mith"]),
        ("thomas~", ["Thos", "Tomas"], ["times"]),
        ("thomson~", ["Thompson"], []),
        ("müller~", ["Mueller", "Muler"], []),
        ("harbour~", ["harbor"], []),
        ('"jean tardy"~', ["Jn Tardi"], []),
        ("1905~", [], ["1906", "190"]),
    ],
)
def test_other_forms_rank_below_the_name_and_say_what_they_are(query, forms, others):
    typed = query.strip('"~').title().replace("ü", "u")
    hits = found(query, typed, *forms, *others)
    assert {line: form for line, (form, _) in hits.items()} == {typed: ""} | {form: form for form in forms}
    assert all(hits[form][1] < min(hits[typed][1], 0.8) for form in forms)


def test_a_limit_changes_no_score():
    lines = ("Meyer", "Meier", "Maier", "Mayr")
    every, few = found("meyer~", *lines), found("meyer~", *lines, limit=1)
    assert [few[line] for line in lines[:2]] == [every[line] for line in lines[:2]]


def test_a_user_s_own_names_are_found(tmp_path):
    (tmp_path / "names.txt").write_text("Pressburg, Pozsony, Neu Ofen, Пожун", "utf-8")
    assert list(found("pressburg~", "Pozsony", "Neu Ofen", folder=tmp_path)) == ["Pozsony", "Neu Ofen"]
    assert not found("pressburg~", "Pozsony")


@pytest.mark.parametrize(
    ("query", "lines", "others"),
    [
        ("28th", ["28th", "28.th", "28 th", "28."], ["26"]),
        ('"28th of May"', ["28th of May", "28. of May"], []),
        ("28", ["28", "28th", "28e", "28ten"], ["280", "28o"]),
        ("20..29", ["28", "22d", "21st"], ["30th"]),
        ("7", ["7", "7me"], ["7bre"]),
        ("7bre", ["7bre", "7.bre"], ["7"]),
        ("Wm.", ["Wm", "Wm.", "W.m"], []),
        ("Jn", ["Jn"], ["In"]),
        ("M.r", ["Mr", "M.r"], []),
        ("william~", ["W.m", "Will.m"], []),
    ],
)
def test_raised_letters_and_stops_hide_nothing(query, lines, others):
    assert list(found(query, *lines, *others)) == lines


def test_a_number_scores_the_same_in_any_range():
    assert list(found("1..310", "7", "28", "310", "311")) == ["7", "28", "310"]
    assert found("1..310", "28")["28"] == pytest.approx(found("28", "28")["28"])
    assert list(found("01..12", "07", "12", "13")) == ["07", "12"]
