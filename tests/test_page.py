import pytest
from PIL import ImageFilter

import inkgrep
from inkgrep.errors import StoreError
from tests.samples import LETTER, overlap, picture, true_boxes


def test_a_page_has_its_image_lines_and_text(index):
    page = index.page(LETTER)
    assert page == index.page(page.key) == index.search("newspapers").pages[0] == index.pages("letter.jpg")[0]
    assert page.image().size == page.size == picture().size
    assert page.text.splitlines()[1] == page.lines[1].text == "My dear sister,"
    assert overlap(page.lines[1].words[1].box, true_boxes("dear")[0]) > 0.5
    assert page.confidence > 0.9 and page.searchable > 0.9 and not page.is_hard
    with pytest.raises(StoreError, match="no page 2"):
        index.page(LETTER, 2)


def test_no_hits_say_what_was_searchable(scans, tmp_path, threads, run):
    picture().filter(ImageFilter.GaussianBlur(4)).save(scans / "blurred.jpg")
    (scans / "broken.png").write_bytes(b"no picture")
    (index := inkgrep.Index(tmp_path / "index.inkgrep")).add(scans, workers=threads)
    whole, clear = (index.search("zanzibar", within=glob).coverage for glob in (None, "letter.jpg"))
    assert [page.path.name for page in whole.hard] == ["blurred.jpg"]
    assert whole.searchable < clear.searchable and not clear.hard
    assert "1 page was hard to read. 1 file was not read" in run("search", "zanzibar", "--format", "jsonl").stderr
    assert "blurred.jpg" in run("info").stdout
