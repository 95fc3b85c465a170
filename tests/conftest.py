import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

import inkgrep
from tests.samples import SAMPLES

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def cache_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INKGREP_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def threads():
    """Workers that start at once. The tests of indexing itself use processes."""
    with ThreadPoolExecutor(2) as executor:
        yield inkgrep.Workers(2, executor)


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    """The sample pages. It is shared, so tests that write take `own_index`."""
    index = inkgrep.Index(tmp_path_factory.mktemp("shared") / "samples.inkgrep")
    index.add(SAMPLES)
    return index


@pytest.fixture
def scans(tmp_path):
    return Path(shutil.copytree(SAMPLES, tmp_path / "scans"))


@pytest.fixture
def own_index(tmp_path, scans, threads):
    index = inkgrep.Index(tmp_path / "own.inkgrep")
    index.add(scans, workers=threads)
    return index


@pytest.fixture
def index_of(tmp_path, threads):
    def make(*paths, **options):
        index = inkgrep.Index(tmp_path / "made.inkgrep")
        assert not index.add(*paths, workers=threads, **options).skipped
        return index

    return make


@pytest.fixture
def link():
    """Makes a symbolic link, or skips the test: on Windows only some accounts may."""

    def make(path, target):
        with suppress(OSError):
            path.symlink_to(target, target.is_dir())
        if not path.is_symlink():
            pytest.skip("this account cannot make symbolic links")

    return make


@pytest.fixture(scope="session")
def program():
    return shutil.which("inkgrep", path=Path(sys.executable).parent)


@pytest.fixture
def run(program, tmp_path):
    def run(*arguments):
        return subprocess.run([program, *map(str, arguments)], cwd=tmp_path, capture_output=True, encoding="utf-8")

    return run
