from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkgrep.sources.globs import NameList
from inkgrep.sources.locations import Locator


def matching(base, locations, glob):
    ordered = sorted(each.encode() for each in locations)
    names = NameList.of(np.arange(len(ordered)), b"\0".join(ordered), Locator(base))
    return [ordered[k].decode() for k in names.matching(glob)]


@pytest.mark.parametrize(
    ("glob", "matches"),
    [
        ("*.jpg", True),
        ("box [1]", True),
        ("CAFÉ*", True),
        ("1850/*", True),
        ("18[45]?", True),
        ("185", False),
        ("~$draft*", False),
        ("*.tif", False),
        ("/1850", False),
    ],
)
def test_globs(glob, matches, tmp_path):
    assert bool(matching(tmp_path / "i", ["../1850/box [1]/cafe\u0301.jpg"], glob)) == matches


def test_an_absolute_path(tmp_path):
    assert matching(tmp_path / "i", ["../a/1.jpg", "../b/1.jpg"], str(tmp_path / "b")) == ["../b/1.jpg"]


def joined(parts):
    return st.lists(parts, min_size=1, max_size=3).map("/".join)


@given(st.sets(joined(st.text("xy", min_size=1, max_size=2))), joined(st.from_regex(r"\A([xy*]|\[xy\]){1,3}\Z")))
def test_one_pass_finds_what_fnmatch_does(locations, glob):
    base = Path("/0").resolve()
    patterns = [f"*/{glob}{below}" for below in ("", "/*")]
    expected = [each for each in sorted(locations) if any(fnmatchcase(f"//0/{each}", own) for own in patterns)]
    assert matching(base, locations, glob) == expected
