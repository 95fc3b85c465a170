"""Whatever happens to a scan, its notes stay on their words or are listed as detached."""

import os
import shutil

import pytest
from PIL import Image

import inkgrep
from inkgrep.errors import ScanError, StoreError
from inkgrep.lines.layouts import Marked
from inkgrep.model import Model
from tests.samples import DIARY, LETTER, REGISTER, changed_model, overlap, picture


@pytest.fixture
def noted(own_index):
    own_index.notes.save(own_index.search("newspapers")[0], "the news")
    own_index.notes.correct(own_index.search("orders")[0], "commands")
    return own_index


def assert_on_their_words(index, name, number=1):
    assert not index.notes.detached()
    ((note, saved),) = index.notes.saved()
    (found,) = index.search("newspapers", within=[index.page(saved.page_key)], min_score=0.5)
    assert (saved.page.name, saved.page_number, note.remark) == (name, number, "the news")
    assert overlap(saved.box, found.box) > 0.7
    assert "given commands that" in index.page(saved.page_key).text


def with_comment(path):
    data = path.read_bytes()
    path.write_bytes(data[:2] + b"\xff\xfe\x00\x05tag" + data[2:])


EDITS = {
    "commented": with_comment,
    "saved again": lambda path: picture().save(path, quality=60),
    "turned": lambda path: picture().transpose(Image.Transpose.ROTATE_90).save(path),
    "straightened": lambda path: (
        picture().rotate(3, Image.Resampling.BICUBIC, True, fillcolor=(235, 225, 205)).save(path)
    ),
    "cropped": lambda path: picture().crop((60, 330, 1400, 1150)).save(path),
    "shrunk": lambda path: picture().resize((840, 780)).save(path),
    "stretched": lambda path: picture().resize((1800, 1300)).save(path),
}


@pytest.mark.parametrize("edit", EDITS)
def test_notes_stay_on_their_words_when_a_scan_is_edited(edit, noted, scans, threads):
    key = noted.page(scans / "letter.jpg").key
    EDITS[edit](scans / "letter.jpg")
    assert noted.info().changed == [scans / "letter.jpg"]
    assert not noted.add(scans, workers=threads).detached
    assert_on_their_words(noted, "letter.jpg")
    assert (noted.page(scans / "letter.jpg").key, noted.info().changed) == (key, [])


def test_a_note_that_is_cropped_away_waits_for_its_word(noted, scans, threads):
    picture().crop((0, 0, 1400, 700)).save(scans / "letter.jpg")
    (lost,) = noted.add(scans, workers=threads).detached
    assert (lost.text, lost.remark, noted.notes.saved()) == ("newspapers", "the news", [])
    assert noted.search("commands")
    picture().save(scans / "letter.jpg")
    noted.add(scans, workers=threads)
    assert_on_their_words(noted, "letter.jpg")


def test_notes_never_land_on_the_page_that_took_the_name(noted, scans, threads, run):
    picture(REGISTER).save(scans / "letter.jpg")
    assert len(noted.add(scans, workers=threads).detached) == 2
    assert not list(noted.notes) and not noted.search("commands")
    for command in (["info"], ["notes", "list"]):
        assert "newspapers [the news]" in run(*command, "--index", noted.catalogue.folder).stdout
    picture().resize((1120, 1040)).save(scans / "found again.png")
    noted.add(scans, workers=threads)
    assert_on_their_words(noted, "found again.png")


@pytest.mark.parametrize("is_edited", [False, True])
def test_notes_follow_their_page_when_files_swap_names(is_edited, noted, scans, threads):
    for source, name in ((LETTER, "diary.jpg"), (DIARY, "letter.jpg")):
        shutil.copy(source, scans / name)
        if is_edited:
            with_comment(scans / name)
    assert noted.add(scans, workers=threads).pages == 2 * is_edited
    assert_on_their_words(noted, "diary.jpg")


def test_notes_follow_a_scan_into_another_format_and_a_book(noted, scans, threads):
    (scans / "letter.jpg").unlink()
    picture().save(scans / "book.tif")
    noted.add(scans, workers=threads)
    assert_on_their_words(noted, "book.tif")
    assert not noted.info().missing
    picture(DIARY).save(scans / "book.tif", save_all=True, append_images=[picture()])
    noted.add(scans, workers=threads)
    assert_on_their_words(noted, "book.tif", 2)


def test_an_edited_scan_keeps_its_notes_beside_a_backup_of_the_original(noted, scans, threads):
    shutil.copy(LETTER, scans / "backup.jpg")
    with_comment(scans / "letter.jpg")
    noted.add(scans, workers=threads)
    assert_on_their_words(noted, "letter.jpg")


def test_notes_outlive_a_removal_a_move_and_other_lines(noted, scans, threads):
    noted.remove(scans)
    assert len(noted.notes.detached()) == 2
    noted.add(scans.rename(scans.with_name("moved")), layout=Marked(), workers=threads)
    assert_on_their_words(noted, "letter.jpg")


@pytest.mark.skipif(os.name == "nt", reason="Python gives no change time on Windows")
def test_a_scan_that_changed_is_marked_even_at_the_same_size_and_date(noted, scans, threads):
    hit, path = noted.search("newspapers")[0], scans / "letter.jpg"
    status, data = path.stat(), bytearray(path.read_bytes())
    data[-500] ^= 1
    path.unlink()
    path.write_bytes(data)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert noted.page(path).state() == "changed"
    with pytest.raises(ScanError, match="has changed"):
        hit.crop()
    noted.add(scans, workers=threads)
    with pytest.raises(StoreError, match="search again"):
        noted.notes.save(hit)


def test_scans_that_moved_and_left_a_link_are_not_doubled(noted, scans, threads, link):
    link(scans, moved := scans.rename(scans.with_name("moved")))
    noted.notes.undo(noted.notes.save(noted.search("orchard")[0]))
    for folder in (scans, moved, scans):
        assert noted.add(folder, workers=threads).pages == 0
        assert [page.path.parent for page in noted.pages()] == [folder] * 3
        assert_on_their_words(noted, "letter.jpg")
    assert len(noted.remove(moved)) == 3


def test_filters_and_removal_cover_linked_subfolders(scans, tmp_path, index_of, link):
    (tmp_path / "archive").mkdir()
    link(tmp_path / "archive/box", scans)
    index = index_of(tmp_path / "archive")
    for glob in ("archive", "archive/box", "scans"):
        assert index.search("orchard", within=glob)
    assert len(index.remove(tmp_path / "archive")) == 3


def test_another_model_takes_over_whole_or_not_at_all(noted, scans, threads, tmp_path):
    other = changed_model(tmp_path / "other", zoom=1.02)
    (scans / "diary.jpg").rename(tmp_path / "away.jpg")
    with pytest.raises(ScanError, match=r"keeps its old model.*diary"):
        noted.add(model=other, workers=threads)
    assert (noted.info().model, noted.info().pages) == (Model().name, 3)
    assert noted.add(tmp_path / "away.jpg", model=other, workers=threads).pages == 1
    assert (noted.info().model, noted.info().pages, noted.info().missing) == (other.name, 3, [])
    assert_on_their_words(noted, "letter.jpg")


def test_a_new_calibration_reads_no_page(own_index, threads, tmp_path):
    before, calibration = own_index.search("harbour").scores, Model().config["calibration"]
    word = calibration["word"] | {"bias": calibration["word"]["bias"] - 1}
    assert own_index.add(model=changed_model(tmp_path / "m", calibration=calibration | {"word": word})).pages == 0
    assert own_index.search("harbour").scores[0] < before[0]
    assert not own_index.check()


def test_a_change_of_model_keeps_the_lines_that_the_user_chose(scans, threads, tmp_path, index_of):
    xml = (scans / "letter.xml").read_text("utf-8")
    start, end = xml.index("<TextLine"), xml.index("</TextLine>") + len("</TextLine>")
    (scans / "letter.xml").write_text(xml[:start] + xml[end:], "utf-8")
    index = index_of(scans / "letter.jpg", layout=Marked())
    (scans / "letter.xml").unlink()
    index.add(scans / "letter.jpg", model=changed_model(tmp_path / "other", zoom=1.02), workers=threads)
    assert index.pages()[0].text.startswith("My dear sister")


def test_a_search_that_overlaps_a_change_of_model_has_its_hits(own_index, threads, tmp_path):
    other, writer = changed_model(tmp_path / "other", zoom=1.02), inkgrep.Index(own_index.catalogue.folder)
    hits = own_index.search("harbour", min_score=0.5, on_progress=lambda *_: writer.add(model=other, workers=threads))
    assert [hit.text for hit in hits] == ["harbour"] * 3
