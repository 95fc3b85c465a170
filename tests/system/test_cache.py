import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from inkgrep.errors import InkgrepError
from inkgrep.system.cache import FileCache


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("INKGREP_CACHE", str(tmp_path))
    return FileCache("trial", 1)


def test_the_least_recently_used_files_go_first_and_no_others(cache):
    for age, key in enumerate("cba", 1):
        os.utime(cache.put(key, bytes(300_000)), (1e9 - age, 1e9 - age))
    (stranger := cache.folder / "thesis.doc").write_bytes(bytes(2_000_000))
    os.utime(stranger, (0, 0))
    cache.get("a")
    cache.put("d", bytes(300_000))
    assert [key for key in "abcd" if cache.get(key)] == ["a", "c", "d"]
    assert stranger.exists()


def test_it_may_be_deleted_at_any_time(cache):
    cache.put("a", b"old")
    shutil.rmtree(cache.folder)
    assert cache.get("a") is None
    cache.put("a", b"new")
    assert cache.get("a").read_bytes() == b"new"
    cache.discard(["a"])
    assert cache.get("a") is None


def test_writers_that_know_nothing_of_each_other_keep_the_limit(cache):
    def fill(writer):
        own = FileCache("trial", 1)
        for number in range(150):
            own.put(f"{writer} {number}", bytes(5000))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fill, range(4)))
    assert 0.9e6 < sum(path.stat().st_size for path in cache.folder.iterdir()) < 1.1e6


def test_the_limit_can_be_set(cache, monkeypatch):
    monkeypatch.setenv("INKGREP_TRIAL_MB", "7")
    assert cache.limit == 7_000_000
    monkeypatch.setenv("INKGREP_TRIAL_MB", "1 GB")
    with pytest.raises(InkgrepError, match="INKGREP_TRIAL_MB"):
        cache.put("a", b"x")
