import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass

import pytest

import inkgrep
from inkgrep.errors import ScanError, StoreError
from inkgrep.lines.layouts import Learned
from tests.samples import DIARY, LETTER, picture

# On Windows, any signal ends a process at once.
KILL = getattr(signal, "SIGKILL", signal.SIGTERM)


def hits_of(index):
    return sorted((hit.page.name, hit.page_number, hit.box, hit.score) for hit in index.search("harbour OR timber"))


@pytest.fixture(scope="module")
def archive(tmp_path_factory, threads):
    """Sixty different pages, some in one book, and the hits of a clean run."""
    folder = tmp_path_factory.mktemp("archive")
    pages = [picture().crop((number, 0, 1400, 1300)) for number in range(60)]
    (folder / "scans").mkdir()
    pages[0].save(folder / "scans/book.tif", save_all=True, append_images=pages[1:20], compression="jpeg")
    for number, page in enumerate(pages[20:]):
        page.save(folder / f"scans/{number}.jpg")
    (clean := inkgrep.Index(folder / "clean")).add(folder / "scans", workers=threads)
    return folder / "scans", hits_of(clean)


def test_only_new_and_changed_files_are_read(own_index, scans, threads):
    (scans / "register.jpg").touch()
    assert own_index.add(scans, workers=threads).pages == 0
    picture(DIARY).save(scans / "letter.jpg")
    summary = own_index.add(scans, workers=threads)
    assert (summary.pages, summary.unchanged) == (1, 2)
    assert not own_index.search("newspapers")
    assert len(own_index.search("orchard", min_score=0.7)) == 2


def test_a_copy_is_found_under_both_names_and_read_once(own_index, scans, threads):
    (scans / "b").mkdir()
    shutil.copy(LETTER, scans / "b")
    assert own_index.add(scans, workers=threads).pages == 0
    assert len(own_index.search("newspapers")) == 2
    assert [hit.page for hit in own_index.search("newspapers", within="b/*")] == [scans / "b/letter.jpg"]


def test_a_book_s_first_page_tells_how_many_are_left(tmp_path, threads):
    progress = []
    page = picture().crop((0, 0, 200, 100))
    page.save(tmp_path / "book.tif", save_all=True, append_images=[page] * 9)
    inkgrep.Index(tmp_path / "index").add(
        tmp_path / "book.tif", workers=threads, on_progress=lambda now: progress.append((now.done, now.total))
    )
    assert progress[:2] == [(0, 1), (1, 10)] and progress[-1] == (10, 10)


def test_scans_that_moved_are_found_again_without_reading(own_index, scans, threads):
    moved = scans.rename(scans.with_name("elsewhere"))
    assert len(own_index.info().missing) == 3
    assert own_index.add(moved, workers=threads).pages == 0
    assert [hit.page for hit in own_index.search("newspapers")] == [moved / "letter.jpg"]


def test_an_unplugged_drive_empties_nothing(own_index, scans, threads, link):
    shutil.rmtree(scans)
    with pytest.raises(ScanError, match="no such"):
        own_index.add(scans)
    scans.mkdir()
    link(scans / "letter.jpg", scans / "nowhere")
    assert list(own_index.add(scans, workers=threads).skipped) == [scans / "letter.jpg"]
    with pytest.raises(ScanError, match="missing"):
        own_index.search("newspapers")[0].crop()


def test_unreadable_files_are_named_listed_and_tried_again(own_index, scans, threads):
    contents = {
        "empty.jpg": b"",
        "half.jpg": LETTER.read_bytes()[:40000],
        "text.png": b"hello",
        "book.DJVU": b"x",
        "bad.pdf": b"%PDF-",
    }
    for name, content in contents.items():
        (scans / name).write_bytes(content)
    for _ in range(2):
        causes = {path.name: cause for path, cause in own_index.add(scans, workers=threads).skipped.items()}
        assert causes.keys() == contents.keys()
    assert "empty" in causes["empty.jpg"] and "truncated" in causes["half.jpg"] and "DJVU" in causes["book.DJVU"]
    assert len(own_index.info().skipped) == 5
    picture().save(scans / "half.jpg")
    assert own_index.add(scans, workers=threads).pages == 1
    assert len(own_index.info().skipped) == 4


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_that_is_not_text(scans, tmp_path, run):
    shutil.move(scans / "letter.jpg", os.fsdecode(os.fsencode(scans) + b"/caf\xe9\x1b[2J.jpg"))
    assert run("index", scans).returncode == 0
    for format in ("table", "jsonl", "csv"):
        found = run("search", "newspapers", "--format", format)
        assert found.returncode == 0
        assert format != "table" or "\x1b" not in found.stdout


@dataclass(frozen=True)
class Treacherous(Learned):
    def lines(self, page, scan, number, detector):
        if scan.stem == "letter":
            os.kill(os.getpid(), KILL)
        if scan.stem == "register":
            time.sleep(60)
        return detector.find(page)


def test_a_file_that_crashes_or_hangs_costs_only_itself(scans, tmp_path):
    index = inkgrep.Index(tmp_path / "index")
    summary = index.add(scans, layout=Treacherous(), workers=inkgrep.Workers(timeout=4))
    assert {path.stem for path in summary.skipped} == {"letter", "register"}
    assert index.search("orchard")


def test_repeated_kills_lose_no_committed_page(archive, program, tmp_path):
    scans, clean = archive
    index, committed = inkgrep.Index(tmp_path / "index"), 0
    for delay, how in (
        (0.25, KILL),
        (1.2, signal.SIGINT),
        (0.6, KILL),
        (2.6, KILL),
        (1.0, signal.SIGINT),
    ):
        command = [program, "index", scans, "--index", tmp_path / "index", "--jobs", "1"]
        with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as process:
            time.sleep(delay)
            process.kill() if sys.platform == "win32" else os.killpg(process.pid, how)
        try:
            assert committed <= (committed := len(index.snapshot().shard))
        except StoreError:
            assert committed == 0  # It was killed before there was an index.
    assert index.add(scans).pages == 60 - committed
    assert hits_of(index) == clean
    assert not index.check().segments


def test_a_full_disk_loses_nothing(own_index, scans, threads, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = hits_of(own_index)
    picture().crop((1, 0, 1400, 1300)).save(scans / "new.jpg")
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full)
        own_index.add(scans, workers=threads)
    assert hits_of(own_index) == before
    assert len(list(own_index.catalogue.segments.iterdir())) == 1
    assert own_index.add(scans, workers=threads).pages == 1


def test_a_cluster_gives_the_hits_of_a_local_run_though_a_worker_dies(archive, program, tmp_path):
    distributed = pytest.importorskip("distributed", reason="this needs the cluster extra")
    scans, clean = archive
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "local_directory": tmp_path,
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        victim = next(iter(client.run(os.getpid).values()))
        command = [program, "index", scans, "--index", tmp_path / "index", "--scheduler", cluster.scheduler_address]
        with subprocess.Popen(command) as process:
            while process.poll() is None and not any(client.processing().values()):
                time.sleep(0.02)
            os.kill(victim, KILL)
    assert process.returncode == 0
    assert hits_of(inkgrep.Index(tmp_path / "index")) == clean
