"""A PDF's export is the original with text laid over it."""

import io
from contextlib import closing

import numpy as np
import pikepdf
import pypdfium2
import pytest
from pikepdf import Dictionary, Name

from inkgrep.export.pdf.documents import overlaid_pdf
from inkgrep.recognition.transcript import Word
from tests.samples import picture

INK = b"0 g 150 200 80 20 re f\n"
LABEL = b"BT %d Tr /Unseen0 20 Tf 150 203 Td (Surname) Tj ET\n"
SCAN = b"q 400 0 0 300 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q\n"


def save(path, contents, tree=(), encryption=None, **entries):
    """Two pages that inherit their resources, where a font has the name that the export would choose."""
    with pikepdf.new() as pdf:
        for _ in range(2):
            page = pdf.add_blank_page(page_size=(400, 300))
            page.Contents = pdf.make_stream(contents)
            del page.Resources
            for key, value in entries.items():
                page[f"/{key}"] = value
        font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
        for key, value in {"Resources": Dictionary(Font=Dictionary(Unseen0=font)), **dict(tree)}.items():
            pdf.Root.Pages[f"/{key}"] = value
        pdf.save(path, encryption=encryption)
    return path


def word_at(text, x, y, width, height):
    return Word(text, (x, y, width, height), ((x, y + height), (x + width, y + height), (x, y)), 1)


def shown(source):
    with closing(pypdfium2.PdfDocument(source)) as pdf:
        return pdf[0].render(2, grayscale=True).to_numpy().copy(), pdf[0].get_textpage().get_text_range()


def overlaid(path, words):
    size = shown(path)[0].shape[1::-1]
    return overlaid_pdf(path, {1: size, 2: size}, {1: [words], 2: [words]}, False)


@pytest.mark.parametrize(
    ("contents", "entries"),
    [
        *((INK, {"Rotate": angle, "CropBox": [30, 50, 380, 290]}) for angle in (0, 90, 180, 270)),
        (INK, {"tree": {"Rotate": -90, "CropBox": [100, 100, 900, 900]}}),
        (INK, {"MediaBox": [-50, 20, 300, 260], "UserUnit": 3}),
        (INK + b"Q Q 3 0 0 3 9 9 cm q 0 0 1 1 re W n BT 50 Tz", {}),
        (INK, {"encryption": pikepdf.Encryption(owner="archive")}),
    ],
)
def test_a_word_lands_on_its_ink_and_the_page_looks_the_same(contents, entries, tmp_path):
    before, _ = shown(path := save(tmp_path / "a.pdf", contents, **entries))
    ink = np.argwhere(before < 128)[:, 1::-1]
    made = overlaid(path, [word_at("harbour", *ink.min(0).tolist(), *np.ptp(ink, axis=0).tolist())])
    assert (shown(made)[0] == before).all()
    with closing(pypdfium2.PdfDocument(made)) as pdf:
        for page in pdf:
            text = page.get_textpage()
            boxes = np.array([text.get_charbox(k) for k in range(7)])
            low, high = boxes[:, :2].min(0), boxes[:, 2:].max(0)
            assert text.get_text_range().strip() == "harbour"
            # Glyphs reach below the baseline by a third of their height above it.
            assert ((low < (152, 202)) & (high > (228, 218)) & (high - low < (110, 30))).all()
    with pikepdf.open(io.BytesIO(made)) as pdf:
        assert pdf.is_encrypted == ("encryption" in entries)


@pytest.mark.parametrize(
    ("contents", "read", "expected"),
    [
        (SCAN + LABEL % 0, "Sumame", ["Dupont", "Surname"]),
        (SCAN + LABEL % 3, "surname,", ["Dupont", "Surname"]),
        (SCAN + LABEL % 3, "Susanne", ["Dupont", "Surname", "Susanne"]),
        (LABEL % 0 + SCAN, "Susanne", ["Dupont", "Surname", "Susanne"]),
    ],
    ids=["print", "the same hidden word", "another hidden word", "another word under the scan"],
)
def test_text_that_is_there_stays_and_is_not_repeated(contents, read, expected, tmp_path):
    path = save(tmp_path / "a.pdf", contents)
    picture, text = shown(overlaid(path, [word_at(read, 298, 160, 166, 40), word_at("Dupont", 300, 400, 160, 40)]))
    assert sorted(word for word in {*expected, read} for _ in range(text.count(word))) == expected
    assert (picture == shown(path)[0]).all()


def test_a_page_may_have_more_characters_than_a_font(tmp_path):
    texts = ["".join(map(chr, range(first, first + 20))) for first in range(0x4E00, 0x4E00 + 300, 20)] + ["a𐌰é"]
    words = [word_at(text, 20, 20 + 35 * k, 600, 25) for k, text in enumerate(texts)]
    assert shown(overlaid(save(tmp_path / "a.pdf", INK), words))[1].split() == texts


def test_bookmarks_links_metadata_and_pictures_stay(tmp_path, index_of):
    picture().crop((0, 0, 1400, 500)).save(file := io.BytesIO(), "PDF", title="Letters")
    with pikepdf.open(file) as pdf:
        with pdf.open_outline() as outline:
            outline.root.append(pikepdf.OutlineItem("March", 0))
        link = Dictionary(Subtype=Name.Link, Rect=[0, 0, 9, 9], Dest=[pdf.pages[0].obj, Name.Fit])
        pdf.pages[0].Annots = [pdf.make_indirect(link)]
        scan = pdf.pages[0].Resources.XObject.image.read_raw_bytes()
        pdf.save(path := tmp_path / "a.pdf")
    (made,) = index_of(path).export(tmp_path / "out", "pdf").written
    assert "March 1846" in shown(made)[1]
    assert scan in made.read_bytes() and made.stat().st_size < path.stat().st_size + 5000
    with pikepdf.open(made) as pdf:
        assert (pdf.docinfo.Title, pdf.open_outline().root[0].title) == ("Letters", "March")
        assert pdf.pages[0].Annots[0].Dest[0].objgen == pdf.pages[0].objgen


def test_words_that_touch_are_set_apart(tmp_path):
    words = [word_at("learn", 100, 100, 100, 40), word_at("and", 200, 100, 60, 40)]
    with closing(pypdfium2.PdfDocument(overlaid(save(tmp_path / "a.pdf", INK), words))) as pdf:
        text = pdf[0].get_textpage()
        assert text.get_text_range().strip() == "learn and"
        assert text.get_charbox(6)[0] - text.get_charbox(4)[2] == pytest.approx(5, abs=0.5)
