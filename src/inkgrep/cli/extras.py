"""Commands that need more than a plain install has."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inkgrep.errors import InkgrepError

# The file that each installer leaves in its environments, and its command.
INSTALLERS = {"uv-receipt.toml": "uv tool install --force", "pipx_metadata.json": "pipx install --force"}


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around the imports of such a command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InkgrepError(f"this needs {error.name}, from the {extra} extra. Run: {_install(extra)}") from error


def _install(extra: str) -> str:
    """The line that adds an extra, by the installer and from the place that this copy came from (PEP 610)."""
    from importlib.metadata import distribution

    own = distribution("inkgrep")
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    plain = f"uv pip install --python {python}" if own.read_text("INSTALLER") == "uv" else f"{python} -m pip install"
    installer = next((command for mark, command in INSTALLERS.items() if Path(sys.prefix, mark).exists()), plain)
    origin = json.loads(own.read_text("direct_url.json") or "{}")
    source = f" @ {'git+' * ('vcs_info' in origin)}{origin['url']}" if origin else ""
    return f'{installer} "inkgrep[{extra}]{source}"'
