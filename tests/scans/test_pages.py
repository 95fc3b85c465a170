"""Scans as they really are: each must give the words of the clean page, in the right place."""

import io
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pikepdf
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageOps
from PIL.TiffImagePlugin import AppendingTiffWriter, ImageFileDirectory_v2

from inkgrep.errors import ScanError
from inkgrep.scans.pages import open_scan, read_picture
from tests.samples import DIARY, REGISTER, assert_on, picture, true_boxes

PAGE, BOXES = picture(), true_boxes("harbour")
GREY = np.asarray(PAGE.convert("L"))


def inked(colour):
    return ImageOps.colorize(ImageOps.autocontrast(PAGE.convert("L"), 1), colour, (240, 232, 214))


def cluttered():
    page = PAGE.copy()
    pen = ImageDraw.Draw(page)
    pen.rectangle((0, 0, page.width, page.height), outline="black", width=50)
    page.paste(picture(DIARY).crop((190, 0, 270, 900)), (1300, 200))
    for k, colour in enumerate(("red", "green", "blue", "yellow", "white", "black")):
        pen.rectangle((100 + 70 * k, 1170, 160 + 70 * k, 1240), colour)
    return page


def transparent():
    page = Image.new("RGBA", PAGE.size)
    page.putalpha(ImageOps.invert(ImageOps.autocontrast(PAGE.convert("L"), (1, 30))))
    return page


LOOKS = {
    "a.png": lambda: PAGE.convert("L"),
    "a.WEBP": lambda: PAGE,
    "a.jp2": lambda: PAGE.convert("L"),
    "a.bmp": lambda: PAGE,
    "a.gif": lambda: PAGE.convert("L"),
    "cmyk.jpg": lambda: PAGE.convert("CMYK"),
    "palette.png": lambda: PAGE.quantize(16),
    "bitonal.tif": lambda: Image.fromarray(GREY > 150),
    "16 bits.tif": lambda: Image.fromarray(GREY.astype(np.uint16) * 257),
    "12 of 16 bits.png": lambda: Image.fromarray(GREY.astype(np.uint16) * 16),
    "big-endian.tif": lambda: Image.frombytes(
        "I;16B", PAGE.size, (GREY.astype(np.uint16) * 257).astype(">u2").tobytes()
    ),
    "float.tif": lambda: Image.fromarray(GREY / np.float32(255)),
    "lab.tif": lambda: Image.merge("LAB", [PAGE.convert("L"), *[Image.new("L", PAGE.size, 128)] * 2]),
    "transparent.png": transparent,
    "negative.jpg": lambda: ImageOps.invert(PAGE),
    "faded red.jpg": lambda: inked((228, 168, 158)),
    "faded blue.jpg": lambda: inked((165, 185, 222)),
    "border, chart and facing page é.jpg": cluttered,
}


@pytest.mark.parametrize("name", LOOKS)
def test_formats_modes_and_inks(name, tmp_path, index_of):
    LOOKS[name]().save(tmp_path / name)
    assert_on(index_of(tmp_path / name).search("harbour", min_score=0.5), BOXES)


@pytest.mark.parametrize("zoom", [0.4, 2, 4])
def test_any_resolution_whatever_the_tag_says(zoom, tmp_path, index_of):
    PAGE.resize([int(side * zoom) for side in PAGE.size], Image.Resampling.LANCZOS).save(tmp_path / "a.jpg", dpi=(1, 1))
    assert_on(index_of(tmp_path / "a.jpg").search("harbour", min_score=0.5), (np.array(BOXES) * zoom).tolist())


def test_small_writing_on_a_large_sheet(tmp_path, index_of):
    sheet = Image.new("RGB", (6000, 5000), (238, 228, 205))
    sheet.paste(PAGE.reduce(2), (3000, 2000))
    sheet.save(tmp_path / "a.jpg")
    assert_on(index_of(tmp_path / "a.jpg").search("harbour", min_score=0.5), np.array(BOXES) / 2 + (3000, 2000, 0, 0))


@pytest.mark.parametrize("suffix", ["jpg", "tif", "png"])
def test_boxes_follow_the_exif_rotation(suffix, tmp_path, index_of):
    exif = Image.Exif()
    exif[274] = 6
    PAGE.rotate(90, expand=True).save(tmp_path / f"a.{suffix}", exif=exif)
    hits = index_of(tmp_path / f"a.{suffix}").search("harbour", min_score=0.5)
    assert_on(hits, BOXES)
    assert hits[0].page_size == PAGE.size


@pytest.mark.parametrize("angle", [90, 180, 270, 7, -30])
def test_turned_pages_keep_their_own_coordinates(angle, tmp_path, index_of):
    def turned(box):
        mask = Image.new("1", PAGE.size)
        mask.paste(1, (*box[:2], box[0] + box[2], box[1] + box[3]))
        left, top, right, bottom = mask.rotate(angle, expand=True).getbbox()
        return left, top, right - left, bottom - top

    PAGE.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white").save(tmp_path / "a.jpg")
    index = index_of(tmp_path / "a.jpg")
    hits = index.search("harbour", min_score=0.5)
    assert_on(hits, list(map(turned, BOXES)))
    assert hits[0].crop().width > hits[0].crop().height
    assert index.search('"fair wind"', min_score=0.5)[0].continued


@pytest.mark.parametrize("name", ["book.tif", "book.pdf"])
def test_many_pages_in_one_file(name, tmp_path, index_of):
    blank = Image.new("RGB", (300, 300), "white")
    picture(REGISTER).save(tmp_path / name, save_all=True, append_images=[blank] * 8 + [PAGE])
    index = index_of(tmp_path / name)
    assert_on(hits := index.search("harbour", min_score=0.5), BOXES)
    assert {hit.page_number for hit in hits} == {10}
    assert len(index.info().blank) == 8


@pytest.mark.parametrize("dpi", [8, 72, 900])
def test_a_pdf_takes_its_resolution_from_its_images(dpi, tmp_path):
    PAGE.save(tmp_path / "a.pdf", resolution=dpi)
    assert np.allclose(read_picture(tmp_path / "a.pdf").size, PAGE.size, atol=1)


def test_a_pdf_s_rotation_is_applied(tmp_path, index_of):
    PAGE.rotate(90, expand=True).save(tmp_path / "a.pdf")
    with pikepdf.open(tmp_path / "a.pdf") as pdf:
        pdf.pages[0].Rotate = 90
        pdf.save(tmp_path / "b.pdf")
    assert_on(index_of(tmp_path / "b.pdf").search("harbour", min_score=0.5), BOXES)


def test_an_encrypted_pdf_is_named_as_such(tmp_path):
    with pikepdf.new() as pdf:
        pdf.add_blank_page()
        pdf.save(tmp_path / "a.pdf", encryption=pikepdf.Encryption(user="secret", owner="secret"))
    with pytest.raises(ScanError, match="encrypted"):
        read_picture(tmp_path / "a.pdf")


def test_a_page_over_the_limit_is_refused_from_its_header(tmp_path):
    Image.new("L", (8, 8)).save(tmp_path / "a.jpg")
    data = (tmp_path / "a.jpg").read_bytes()
    at = data.index(b"\xff\xc0") + 5
    (tmp_path / "a.jpg").write_bytes(data[:at] + b"\xf0\x00" * 2 + data[at + 4 :])
    with pytest.raises(ScanError, match="over the limit"), open_scan(tmp_path / "a.jpg") as scan:
        scan.grey(1)


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3), (2000, 3000)])
@pytest.mark.parametrize("grey", [0, 225])
def test_blank_pages_give_no_hits_and_no_error(size, grey, tmp_path, index_of):
    noise = np.random.default_rng(0).normal(grey, 3, size[::-1]).clip(0, 255).astype(np.uint8)
    Image.fromarray(noise).save(tmp_path / "a.jpg")
    index = index_of(tmp_path / "a.jpg")
    assert not index.search("*e*")
    assert len(index.info().blank) == 1


def test_a_scroll_longer_than_opencv_can_sample(tmp_path, index_of):
    scroll = Image.new("L", (33_500, 700), 228)
    scroll.paste(PAGE.convert("L").reduce(2), (32_700, 0))
    scroll.save(tmp_path / "a.png")
    assert_on(index_of(tmp_path / "a.png").search("harbour", min_score=0.5), np.array(BOXES) / 2 + (32_700, 0, 0, 0))


def test_a_tiff_s_reduced_copies_are_no_pages(tmp_path):
    with AppendingTiffWriter(tmp_path / "a.tif", new=True) as file:
        for image, is_reduced in ((picture(), 0), (PAGE.reduce(8), 1), (picture(DIARY), 0)):
            image.save(file, "TIFF", tiffinfo={254: is_reduced})
            file.newFrame()
    assert read_picture(tmp_path / "a.tif", 2).size == picture(DIARY).size


@pytest.mark.parametrize(
    ("name", "size", "options", "halvings"),
    [
        ("a.jpg", (1301, 1203), {}, 1),
        ("a.jpg", (2601, 2403), {"progressive": True}, 2),
        (
            "a.jpg",
            (1301, 1203),
            {"exif": b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"},
            1,
        ),
        ("a.jp2", (2600, 2404), {}, 2),
        ("a.jp2", (2601, 2401), {}, 1),
        ("a.jp2", (1301, 1203), {"num_resolutions": 1}, 0),
        ("a.tif", (1301, 1203), {}, 0),
    ],
)
def test_a_draft_is_the_page_halved(tmp_path, monkeypatch, name, size, options, halvings):
    monkeypatch.setattr("inkgrep.scans.images.DRAFT_PIXELS", 300_000)
    picture().convert("L").resize(size).save(tmp_path / name, **options)
    with open_scan(tmp_path / name) as scan:
        draft, _ = scan.draft(1)
    whole = read_picture(tmp_path / name, mode="L")
    assert (draft.size, draft.halvings) == (whole.size, halvings)
    assert abs(draft.grey.astype(int) - np.asarray(whole.reduce(2**halvings))).mean() < 5  # Half a pixel of shift.


@pytest.mark.parametrize("is_negative", [False, True])
def test_writing_too_small_for_the_draft_is_read_from_the_whole_page(tmp_path, monkeypatch, index_of, is_negative):
    monkeypatch.setattr("inkgrep.scans.images.DRAFT_PIXELS", 20_000)
    picture().point(lambda grey: 255 - grey if is_negative else grey).save(tmp_path / "a.jpg")
    assert_on(index_of(tmp_path / "a.jpg").search("harbour", min_score=0.5), true_boxes("harbour"))


def assert_like(page, expected, tolerance=1):
    assert page.size == expected.size
    assert abs(np.asarray(page.convert("L"), int) - np.asarray(expected.convert("L"))).mean() < tolerance


SMALL = PAGE.crop((100, 100, 700, 500))


@pytest.mark.parametrize("suffix", ["avif", "ppm", "pcx", "qoi", "sgi", "tga", "dib"])
def test_whatever_else_pillow_opens(suffix, tmp_path):
    (small := SMALL.reduce(2)).save(tmp_path / f"a.{suffix}")
    assert_like(read_picture(tmp_path / f"a.{suffix}"), small, 2)


def test_a_phone_s_heic_is_turned_once():
    assert_like(read_picture(Path(__file__).with_name("letter.heic")), PAGE.reduce(2), 3)


@pytest.mark.parametrize(("content", "name"), [("PDF", "a.jpg"), ("JPEG", "a.pdf")])
def test_the_content_decides_and_not_the_name(content, name, tmp_path):
    SMALL.save(tmp_path / name, content)
    assert_like(read_picture(tmp_path / name), SMALL, 3)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("name", "options"), [("a.tif", {}), ("a.tif", {"compression": "tiff_lzw"}), ("a.png", {})])
def test_every_orientation_whole_and_halved(orientation, name, options, tmp_path):
    stored = SMALL.convert("L")
    stored.getexif()[274] = orientation
    stored.save(tmp_path / name, exif=stored.getexif(), **options)
    shown = ImageOps.exif_transpose(stored)
    assert_like(read_picture(tmp_path / name, size=shown.size), shown)
    assert_like(read_picture(tmp_path / name, halvings=2), shown.reduce(4))


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_no_pixels(progressive, tmp_path):
    SMALL.save(whole := io.BytesIO(), "JPEG", progressive=progressive)
    for lost in (1, 2, 4):
        (tmp_path / "a.jpg").write_bytes(whole.getvalue()[:-lost])
        assert_like(read_picture(tmp_path / "a.jpg"), Image.open(whole))
    (tmp_path / "a.jpg").write_bytes(whole.getvalue()[: whole.tell() // 3])
    with pytest.raises(ScanError, match="truncated"):
        read_picture(tmp_path / "a.jpg")


def test_a_fax_s_oblong_pixels_are_made_square(tmp_path):
    (fax := SMALL.resize((600, 200))).save(tmp_path / "a.tif", dpi=(200, 100))
    assert_like(read_picture(tmp_path / "a.tif"), SMALL, 4)
    assert_like(read_picture(tmp_path / "a.tif", size=fax.size), fax)
    for dpi in ((204, 196), (300, 1)):
        SMALL.save(tmp_path / "a.tif", dpi=dpi)
        assert_like(read_picture(tmp_path / "a.tif"), SMALL)


@pytest.mark.parametrize("mode", ["RGBA", "I;16", "P"])
def test_converting_in_bands_changes_nothing(mode, tmp_path, monkeypatch):
    image = transparent() if mode == "RGBA" else PAGE.convert("L").convert(mode)
    image.crop((100, 100, 701, 503)).save(tmp_path / "a.png")
    whole = read_picture(tmp_path / "a.png", halvings=2)
    monkeypatch.setattr("inkgrep.scans.scan.BAND_PIXELS", 5000)
    assert read_picture(tmp_path / "a.png", halvings=2).tobytes() == whole.tobytes()


def test_pillow_s_size_guard_stays_the_host_s(tmp_path, monkeypatch):
    script = "from PIL import Image; a = Image.MAX_IMAGE_PIXELS; import inkgrep.scans.pages; assert a"
    subprocess.run([sys.executable, "-c", f"{script} == Image.MAX_IMAGE_PIXELS"], check=True)
    SMALL.save(tmp_path / "a.tif")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    assert read_picture(tmp_path / "a.tif", mode="L").size == SMALL.size
    assert Image.MAX_IMAGE_PIXELS == 1000


@pytest.mark.parametrize("options", [{}, {"big_tiff": True}, {"compression": "tiff_lzw"}])
def test_a_tiff_s_page_is_reached_without_walking_those_before_it(options, tmp_path, monkeypatch):
    pages = [Image.new("L", (8 + number, 8), number) for number in range(1, 41)]
    pages[0].save(tmp_path / "a.tif", save_all=True, append_images=pages[1:], **options)
    read_picture(tmp_path / "a.tif")
    loads, load = [], ImageFileDirectory_v2.load
    monkeypatch.setattr(ImageFileDirectory_v2, "load", lambda *arguments: loads.append(load(*arguments)))
    assert_like(read_picture(tmp_path / "a.tif", 40), pages[39])
    assert len(loads) < 15


def test_a_pdf_is_parsed_once_for_all_its_pages_and_again_when_it_changes(tmp_path, monkeypatch):
    opened, document = [], pypdfium2.PdfDocument
    monkeypatch.setattr(pypdfium2, "PdfDocument", lambda source: opened.append(source) or document(source))
    for count in (9, 5):
        pages = [Image.new("L", (8 + number, count), 99) for number in range(count)]
        pages[0].save(tmp_path / "new.pdf", save_all=True, append_images=pages[1:])
        (tmp_path / "new.pdf").replace(tmp_path / "a.pdf")
        assert [read_picture(tmp_path / "a.pdf", n + 1).size for n in range(count)] == [page.size for page in pages]
    assert len(opened) == 2


def pdf_of(path, drawing, **images):
    """A page of 60 by 40 points. Each image is a picture, or a picture with the name and picture of its mask."""

    def stream(image, key=None, mask=None):
        kind = {"BitsPerComponent": 8, "ColorSpace": pikepdf.Name.DeviceGray} | ({key: stream(mask)} if key else {})
        kind = {"BitsPerComponent": 1, "ImageMask": True} if image.mode == "1" else kind
        common = {"Subtype": pikepdf.Name.Image, "Filter": pikepdf.Name.FlateDecode}
        return pdf.make_stream(zlib.compress(image.tobytes()), Width=image.width, Height=image.height, **common, **kind)

    with pikepdf.new() as pdf:
        page = pdf.add_blank_page(page_size=(60, 40))
        streams = {
            name: stream(*parts) if isinstance(parts, tuple) else stream(parts) for name, parts in images.items()
        }
        page.Resources = pikepdf.Dictionary(XObject=pikepdf.Dictionary(**streams))
        page.Contents = pdf.make_stream(drawing.encode())
        pdf.save(path)
    return path


@pytest.mark.parametrize("key", ["Mask", "SMask"])
def test_a_layered_pdf_is_as_sharp_as_its_mask(key, tmp_path):
    is_paper = np.asarray(SMALL.convert("L")) > 150
    mask = Image.fromarray(is_paper) if key == "Mask" else Image.fromarray(~is_paper).convert("L")
    paper, ink = (Image.new("L", (75, 50), grey) for grey in (255, 0))
    path = pdf_of(tmp_path / "a.pdf", "60 0 0 40 0 0 cm /Paper Do /Ink Do", Paper=paper, Ink=(ink, key, mask))
    assert_like(read_picture(path), Image.fromarray(is_paper))


def test_a_scan_in_strips_keeps_its_resolution(tmp_path):
    strips = {f"S{k}": SMALL.convert("L").crop((0, 10 * k, 600, 10 * k + 10)) for k in range(40)}
    drawing = " ".join(f"q 60 0 0 1 0 {39 - k} cm /S{k} Do Q" for k in range(40))
    assert read_picture(pdf_of(tmp_path / "a.pdf", drawing, **strips)).size == SMALL.size


def test_what_is_drawn_over_a_coarse_picture_is_legible_and_keeps_the_size_it_was_indexed_at(tmp_path):
    drawing = "q 60 0 0 40 0 0 cm /Tint Do Q 5 5 m 50 30 l S"
    path = pdf_of(tmp_path / "a.pdf", drawing, Tint=Image.new("L", (6, 4), 230))
    assert read_picture(path, mode="L").width > 2000
    assert read_picture(path, size=(301, 200), halvings=1).size == (151, 100)
    with pytest.raises(ScanError, match="has changed"):
        read_picture(path, size=(200, 300))


def test_a_program_that_read_a_pdf_ends_silently(tmp_path):
    picture().save(path := tmp_path / "a.pdf")
    script = f"from pathlib import Path; from inkgrep.scans.pages import read_grey; read_grey(Path({str(path)!r}))"
    assert not subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr
