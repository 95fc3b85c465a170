import os

import pytest
from PIL import Image

from inkgrep.errors import ScanError
from inkgrep.scans import crops
from inkgrep.scans.crops import recent_picture


def test_a_page_is_decoded_once_and_again_when_its_file_changes(tmp_path):
    Image.new("L", (64, 48), 10).save(path := tmp_path / "a.tif")
    assert recent_picture(path, 1, (64, 48)) is recent_picture(path, 1, (64, 48))
    assert recent_picture(path, 1, (64, 48), 3).size == (8, 6)
    Image.new("L", (64, 48), 200).save(path)
    os.utime(path, (1e9, 1e9))
    assert recent_picture(path, 1, (64, 48), 3).getpixel((0, 0)) == 200
    with pytest.raises(ScanError, match="has changed"):
        recent_picture(path, 1, (60, 48))
    path.unlink()
    with pytest.raises(ScanError, match="missing"):
        recent_picture(path, 1, (64, 48))


def test_a_thumbnail_keeps_no_whole_page(tmp_path):
    Image.new("RGB", (1601, 1203), "red").save(path := tmp_path / "a.jpg")
    assert recent_picture(path, 1, (1601, 1203), 4).size == (101, 76)
    assert [entry.pixels for key, entry in crops._recent.items() if key[0] == path] == [101 * 76]
