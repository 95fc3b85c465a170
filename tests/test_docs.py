import re
import shlex
import shutil
from pathlib import Path

import pytest

from inkgrep.cli import app
from inkgrep.web.guard import Policy
from inkgrep.web.server import create_app
from inkgrep.web.state import AppState
from tests.samples import SAMPLES

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def commands(group, prefix="inkgrep"):
    for name, command in group.commands.items():
        yield from (
            commands(command, f"{prefix} {name}") if hasattr(command, "commands") else [(f"{prefix} {name}", command)]
        )


@pytest.mark.parametrize(("name", "command"), list(commands(app)))
def test_every_command_and_option_is_documented(name, command):
    manual = (ROOT / "docs/command-line.md").read_text("utf-8")
    assert name in manual
    assert [o for p in command.params for o in p.opts if o.startswith("--") and o not in manual] == []


def test_every_address_is_documented(index):
    manual = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("api", "iiif"))
    paths = create_app(AppState(index, Policy())).openapi()["paths"]
    assert [path for path in paths if path.split("{")[0] not in manual] == []


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_python_examples_run(tmp_path, monkeypatch):
    pytest.importorskip("torch", reason="this needs the train extra")
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLES, "scans")
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL):
        exec(block, names)
    assert names["hits"] and Path("harbour.png").exists()


def test_the_training_commands_run(tmp_path, run):
    pytest.importorskip("torch", reason="this needs the train extra")
    for name in ("scans", "transcribed"):
        shutil.copytree(SAMPLES, tmp_path / name)
    lines = re.findall(
        r"^inkgrep (?!adapt|train --words)(.*)", (ROOT / "docs/training.md").read_text("utf-8"), re.MULTILINE
    )
    assert len(lines) == 3
    for line in lines:
        assert run(*line.replace("--minutes 10", "--minutes 0.01").split()).returncode == 0, line


def test_the_guide_s_commands_run(tmp_path, run):
    shutil.copytree(SAMPLES, tmp_path / "scans")
    (tmp_path / "family.txt").write_text("meyer~\nzanzibar\n")
    lines = re.findall(
        r"^inkgrep ((?:index|search|info|export)\b.*)",
        "".join((ROOT / page).read_text("utf-8") for page in ("docs/guide.md", "README.md")),
        re.MULTILINE,
    )
    assert len(lines) > 3
    for line in lines:
        assert run(*shlex.split(line, comments=True)).returncode == 0, line
