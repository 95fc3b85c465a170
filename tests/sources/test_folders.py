from pathlib import Path

import pytest

from inkgrep.sources.folders import find_scans
from inkgrep.sources.names import matches_glob


def test_scans_are_found_once_and_sorted_as_people_count(tmp_path):
    for name in ("10.JPG", "2.tif", "b/1.pdf", "Thumbs.db", "._2.jpg", "notes.txt", ".cache/3.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b/loop").symlink_to(tmp_path)
    listing = find_scans([tmp_path, tmp_path / "2.tif"])
    scans, closed = listing.scans, listing.unreadable
    assert [scan.relative_to(tmp_path).as_posix() for scan in scans] == ["2.tif", "10.JPG", "b/1.pdf"]
    assert not closed


@pytest.mark.parametrize(
    ("glob", "matches"),
    [
        ("*.jpg", True),
        ("box [1]", True),
        ("CAFÉ*", True),
        ("1850/*", True),
        ("185", False),
        ("*.tif", False),
        ("/archive", True),
        ("/1850", False),
    ],
)
def test_globs(glob, matches):
    assert matches_glob(Path("/archive/1850/box [1]/cafe\u0301.jpg"), glob) == matches
