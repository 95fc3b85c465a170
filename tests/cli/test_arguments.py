import json
import sys
from pathlib import Path
from unittest.mock import Mock

import click
import pytest

from inkgrep import cli
from inkgrep.cli import arguments
from inkgrep.cli.options import PATH


@pytest.fixture
def call(monkeypatch, capsys, tmp_path):
    """Runs a command in this process, and returns its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def call(*words, app=cli.app):
        monkeypatch.setattr(sys, "argv", ["inkgrep", *map(str, words)])
        with pytest.raises(SystemExit) as stopped:
            app()
        return stopped.value.code, *capsys.readouterr()

    return call


@pytest.fixture
def hits(call, index):
    def hits(*words):
        _, out, _ = call("search", *words, "--index", index.catalogue.folder, "--format", "jsonl")
        return [json.loads(line) for line in out.splitlines()]

    return hits


def single_options(command, path=()):
    if isinstance(command, click.Group):
        return [each for name, own in command.commands.items() for each in single_options(own, (*path, name))]
    options = (p for p in command.params if isinstance(p, click.Option) and not p.multiple and not p.is_flag)
    return [(path, option.opts[0]) for option in options]


def test_no_command_takes_a_single_option_twice(call):
    options = single_options(cli.app)
    assert (("model", "teach"), "--work") in options
    for path, option in options:
        code, _, message = call(*path, option, "1", f"{option}=2")
        assert (code, f"{option} was given 2 times" in message) == (2, True)
    assert "--browser or --no-browser" in call("serve", "--browser", "--no-browser")[2]


@pytest.mark.parametrize(
    ("words", "query"),
    [
        (["harbour", "orchard"], "harbour orchard"),
        (["harbour", "-orchard"], "harbour -orchard"),
        (["smith", "NEAR", "1872"], "smith NEAR 1872"),
        (["fair wind", "timber"], '"fair wind" timber'),
        (["orchard OR timber", "harbour"], "orchard OR timber harbour"),
    ],
)
def test_several_arguments_are_one_query(words, query, hits):
    assert hits(*words) == hits(query) != []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--limt", "5"], "Did you mean --limit"),
        (["-limit", "5"], "start with --"),
        (["-i"], "type NOT i"),
        (["--min-score", "20"], "type 20%"),
        (["--min-score", "nan"], "no probability"),
        (["--min-score", "120%"], "no probability"),
    ],
)
def test_a_mistyped_option_is_no_part_of_the_query(words, message, call):
    code, _, said = call("search", "harbour", *words)
    assert (code, message in said) == (2, True)


def test_a_folder_after_the_query_is_not_searched_as_a_word(run, scans):
    assert "type --in scans" in run("search", "harbour", "scans").stderr


def test_a_threshold_as_people_write_it(hits):
    wanted = hits("sm?th OR harbovr OR meyer~", "--min-score", "0.9")
    assert 0 < len(wanted) < len(hits("sm?th OR harbovr OR meyer~"))
    assert all(
        hits("sm?th OR harbovr OR meyer~", "--min-score", written) == wanted for written in ("90%", "90 %", "0,9")
    )


def test_on_windows_only_paths_are_expanded(call, monkeypatch, tmp_path):
    app, given = arguments.Group(), []
    for name in ("hamburg", "marburg", "scan[1].jpg", "scan1.jpg"):
        (tmp_path / name).touch()

    @app.command()
    @click.argument("query")
    @click.argument("paths", nargs=-1, type=PATH)
    @click.option("--out", type=PATH)
    def run(query, paths, out):
        given.append((query, list(map(str, paths)), str(out)))

    monkeypatch.setenv("PLACE", "ham")
    monkeypatch.setattr(arguments, "sys", type("Windows", (), {"platform": "win32"}))
    call("run", "*burg", "*burg", "scan[1].jpg", "*.tif", "--out", "${PLACE}*", app=app)
    assert given == [("*burg", ["hamburg", "marburg", "scan[1].jpg", "*.tif"], "hamburg")]
    assert "matches 2 paths" in call("run", "a", "b", "--out", "*burg", app=app)[2]


def test_ctrl_c_does_not_exit_as_no_hits_does(call, monkeypatch):
    monkeypatch.setattr("inkgrep.Library.search", Mock(side_effect=KeyboardInterrupt))
    assert call("search", "harbour")[0] == 130


def test_in_given_twice_means_either(hits):
    found = hits("harbour OR weaver", "--in", "letter.jpg", "--in", "register.jpg")
    assert {Path(hit["page"]).name for hit in found} == {"letter.jpg", "register.jpg"}
