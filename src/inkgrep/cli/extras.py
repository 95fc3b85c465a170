"""Telling the user how to install an extra that a command needs."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from inkgrep.errors import InkgrepError

# For each extra, a module that shows that it is installed.
EXTRAS = {"cluster": "distributed", "train": "torch"}


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turn a failed import into an error that gives the command to install `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        cause = f"this needs the {extra} extra, and {error.name} is not installed"
        raise InkgrepError(f"{cause}. Run: {install_command(extra)}") from error


def install_command(extra: str) -> str:
    """The command that adds `extra`, with the installer, the Python and the source that this copy came from."""
    from importlib.metadata import distribution

    installed = distribution("inkgrep")
    # uv tool and pipx make the environment anew, so an extra that is not named again would be lost.
    extras = ",".join(name for name, module in EXTRAS.items() if name == extra or find_spec(module))
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    command = _installer(installed.read_text("INSTALLER"))
    if origin.get("dir_info", {}).get("editable"):
        return f'{command} --editable "{origin["url"]}[{extras}]"'
    return f'{command} "inkgrep[{extras}]{_direct_reference(origin)}"'


def _installer(name: str | None) -> str:
    """uv tool and pipx each leave a file of their own in the environments that they manage."""
    if Path(sys.prefix, "uv-receipt.toml").exists():
        return f"uv tool install --force --python {sys.version_info.major}.{sys.version_info.minor}"
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return "pipx install --force"
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"uv pip install --python {python}" if name == "uv" else f"{python} -m pip install"


def _direct_reference(origin: dict[str, Any]) -> str:
    """The end of a requirement for the source in a direct_url.json (PEP 610). A package from an index has none."""
    if vcs := origin.get("vcs_info"):
        return f" @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f" @ {origin['url']}" if origin else ""
