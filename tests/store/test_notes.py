import json
import shutil
from pathlib import Path

import pytest

import inkgrep
from inkgrep.lines.layouts import Marked
from inkgrep.model import Model


def test_a_rejected_hit_is_gone_in_every_spelling_of_its_query_until_undone(own_index):
    first, *rest = own_index.search("harbour")
    id = own_index.notes.reject(first)
    again = inkgrep.Index(own_index.catalogue.folder)
    for query in ("Harbour", "harbour timber"):
        assert first.box not in [hit.box for hit in again.search(query)]
    assert list(again.search("harbour")) == rest
    assert first.box in [hit.box for hit in again.search("harb*")]
    own_index.notes.undo(id)
    assert again.search("harbour")[0] == first


@pytest.mark.parametrize("query", ["tinber", "*imbe*", "timber NEAR cargo"])
def test_a_confirmed_hit_is_certain(query, own_index):
    hit = own_index.search(query, min_score=0.001)[0]
    own_index.notes.confirm(hit)
    best = own_index.search(query)[0]
    assert (best.page, best.score) == (hit.page, 1)


def test_a_verdict_on_a_search_by_picture(own_index):
    example = own_index.search("harbour")[0]
    second = own_index.search(example)[1]
    own_index.notes.reject(second)
    assert second.box not in [hit.box for hit in own_index.search(example)]


@pytest.mark.parametrize("text", ["Zoë", "commandments and injunctions"])
def test_a_correction_changes_every_search_and_the_exports(text, own_index, tmp_path):
    (hit,) = own_index.search("orders", min_score=0.7)
    own_index.notes.correct(hit, text)
    (found,) = own_index.search(f'"{text}"', min_score=0.7)
    assert (found.text, found.score) == (text, 1)
    assert own_index.search(f'"given {text} that"', min_score=0.7)
    assert own_index.search(f"{text[:2]}*")[0].score == 1
    assert not own_index.search("orders", min_score=0.7)
    own_index.export(tmp_path / "out", "text")
    assert f"given {text} that" in (tmp_path / "out/letter.txt").read_text("utf-8")


def test_notes_outlive_a_new_reading_a_move_and_a_removal(own_index, scans, threads):
    own_index.notes.correct(own_index.search("orders")[0], "commands")
    own_index.notes.save(own_index.search("orchard")[0], "the gate")
    own_index.remove(scans)
    own_index.add(scans.rename(scans.with_name("moved")), layout=Marked(), workers=threads)
    assert own_index.search("commands")[0].score == 1
    ((note, hit),) = own_index.notes.saved()
    assert (note.remark, hit.text, hit.page.parent.name) == ("the gate", "orchard", "moved")


def test_another_model_takes_over_whole_or_not_at_all_and_notes_outlive_it(own_index, scans, threads, tmp_path):
    other = Model(Path(shutil.copytree(Model().path, tmp_path / "model")))
    (other.path / "model.json").write_text(json.dumps(Model().config | {"widths": {}}))
    own_index.notes.correct(own_index.search("orders")[0], "commands")
    (scans / "diary.jpg").rename(tmp_path / "away.jpg")
    with pytest.raises(inkgrep.InkgrepError, match=r"keeps its old model.*diary"):
        own_index.add(model=other, workers=threads)
    assert (own_index.info().model, own_index.info().pages) == (Model().name, 3)
    (tmp_path / "away.jpg").rename(scans / "diary.jpg")
    assert own_index.add(model=other, workers=threads).pages == 1
    assert (own_index.info().model, own_index.info().pages) == (other.name, 3)
    assert own_index.search("commands")[0].score == 1
