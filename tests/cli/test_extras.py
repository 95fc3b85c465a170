import json
import sys

import pytest

from inkgrep.cli import extras
from inkgrep.errors import InkgrepError

FOLDER = {"url": "file:///src/inkgrep", "dir_info": {}}
EDITABLE = {"url": "file:///src/inkgrep", "dir_info": {"editable": True}}
GIT = {"url": "https://example.org/inkgrep", "vcs_info": {"vcs": "git", "commit_id": "abc123"}}
VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays out the files that an installer leaves, in an environment that has only the named modules."""

    def install(installer="pip", origin=None, receipt="unrelated", modules=()):
        (metadata := tmp_path / "inkgrep-1.0.dist-info").mkdir()
        (metadata / "METADATA").write_text("Name: inkgrep\nVersion: 1.0\n")
        (metadata / "INSTALLER").write_text(installer)
        if origin:
            (metadata / "direct_url.json").write_text(json.dumps(origin))
        (tmp_path / receipt).touch()
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setattr(sys, "prefix", str(tmp_path))
        monkeypatch.setattr(sys, "executable", "/env/python")
        monkeypatch.setattr(extras, "find_spec", lambda module: module in modules)

    return install


@pytest.mark.parametrize(
    ("how", "command"),
    [
        ({}, '/env/python -m pip install "inkgrep[train]"'),
        ({"origin": EDITABLE}, '/env/python -m pip install --editable "file:///src/inkgrep[train]"'),
        ({"installer": "uv"}, 'uv pip install --python /env/python "inkgrep[train]"'),
        (
            {"installer": "uv", "receipt": "uv-receipt.toml", "origin": FOLDER},
            f'uv tool install --force --python {VERSION} "inkgrep[train] @ file:///src/inkgrep"',
        ),
        (
            {"receipt": "pipx_metadata.json", "origin": GIT, "modules": ["distributed"]},
            'pipx install --force "inkgrep[cluster,train] @ git+https://example.org/inkgrep@abc123"',
        ),
    ],
)
def test_the_command_keeps_the_installer_the_source_and_the_other_extras(install, how, command):
    install(**how)
    with pytest.raises(InkgrepError) as error, extras.needing("train"):
        raise ModuleNotFoundError(name="torch")
    assert str(error.value) == f"this needs the train extra, and torch is not installed. Run: {command}"
