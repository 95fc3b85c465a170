import pytest
import torch

from tests.samples import SAMPLES, true_lines


@pytest.fixture
def lines_folder(tmp_path):
    """Makes a folder of the sample pages' lines, with their text as `spelling` gives it."""

    def make(spelling=str):
        (folder := tmp_path / "lines").mkdir()
        for scan in SAMPLES.glob("*.jpg"):
            for number, (picture, text) in enumerate(true_lines(scan)[:15]):
                picture.save(folder / f"{scan.stem}-{number}.png")
                (folder / f"{scan.stem}-{number}.gt.txt").write_text(spelling(text) + "\n", "utf-8")
        return folder

    return make


@pytest.fixture(params=[False, True], ids=["float32", "bfloat16"])
def arithmetic(request, monkeypatch):
    """Both, whichever of them this machine would choose."""
    monkeypatch.setattr("inkgrep.training.loop.HAS_BFLOAT16", request.param)


@pytest.fixture
def steps(monkeypatch):
    """Makes training's clock go by steps, a second each, so that no machine is too slow for a test."""
    torch.manual_seed(0)
    ticks = iter(range(10**9))
    monkeypatch.setattr("inkgrep.training.loop.monotonic", lambda: next(ticks))
    monkeypatch.setattr(
        "inkgrep.training.finetuning.work_directory.WorkDirectory.minutes_until",
        lambda work, share: work.minutes * share,
    )
    monkeypatch.setattr("inkgrep.training.loop.WARM_UP_STEPS", 3)
    monkeypatch.setattr("inkgrep.training.finetuning.stages.ROWS", 2)
    monkeypatch.setattr("inkgrep.training.finetuning.stages.MOST_HANDS", 1)
