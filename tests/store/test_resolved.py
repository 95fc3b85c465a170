import pytest

from inkgrep.store import annotations
from inkgrep.store.annotations import Annotations
from inkgrep.store.resolved import CACHE


@pytest.fixture
def judged(own_index, scans, monkeypatch, tmp_path):
    """The annotations of an index with every kind of verdict, and their notes."""
    notes = own_index.notes
    notes.confirm(own_index.search("merchant")[0])
    notes.reject(own_index.search("smith")[0])
    notes.correct(own_index.search("orders")[0], "ördèrs,")
    notes.transcribe(own_index.page(scans / "letter.jpg"), 1, "My dear sis-")
    resolved = own_index.snapshot().annotations
    monkeypatch.setenv("INKGREP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(annotations, "WORTH_SHARING", 1)
    return resolved, [verdict.note for verdict in resolved.verdicts]


def test_another_process_resolves_only_what_has_changed(judged, monkeypatch):
    expected, notes = judged
    resolve, resolved = annotations.resolve, []
    monkeypatch.setattr(annotations, "resolve", lambda *given: resolved.append(given) or resolve(*given))

    def pages_resolved(notes, contents):
        resolved.clear()
        return Annotations(expected.texts, notes, contents=contents), len(resolved)

    assert pages_resolved(notes, "first")[1] == 2
    cached, count = pages_resolved(notes, "first")
    assert (count, cached.verdicts, cached.corrections) == (0, expected.verdicts, expected.corrections)
    assert pages_resolved(notes[1:], "first")[1] == 1
    assert pages_resolved(notes, "after indexing")[1] == 2

    for file in CACHE.folder.iterdir():
        file.write_bytes(file.read_bytes()[:40])
    again, count = pages_resolved(notes, "first")
    assert (count, again.corrections) == (2, expected.corrections)
