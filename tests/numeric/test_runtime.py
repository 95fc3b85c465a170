import os
import subprocess
import sys

import pytest

from inkgrep.numeric.runtime import Network
from tests.samples import LETTER


def test_indexing_leaves_nothing_in_the_home_folder(tmp_path):
    """With its telemetry on, ONNX Runtime stores a device id there."""
    (home := tmp_path / "home").mkdir()
    places = ("HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_CACHE_HOME")
    environment = os.environ | dict.fromkeys(places, str(home))
    for name in ("ORT_DISABLE_TELEMETRY", "CI"):
        environment.pop(name, None)
    script = "import sys, inkgrep; assert inkgrep.Index(sys.argv[1]).add(sys.argv[2]).pages == 1"
    subprocess.run([sys.executable, "-c", script, tmp_path / "index", LETTER], env=environment, check=True)
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(("asked", "first"), [("", "CPUExecutionProvider"), ("1", "CUDAExecutionProvider")])
def test_cuda_is_used_only_when_asked(asked, first, monkeypatch):
    chosen = []
    monkeypatch.setenv("INKGREP_CUDA", asked)
    monkeypatch.setattr("onnxruntime.InferenceSession", lambda onnx, options, providers: chosen.extend(providers))
    Network(b"")
    assert chosen[0] == first
