"""Text that a person wrote for a whole line counts above what the model reads."""

import pytest

import inkgrep
from inkgrep.errors import QueryError
from inkgrep.lines.layouts import Marked
from tests.samples import assert_on, changed_model, texts, true_boxes

# What the transcription says in place of what is written. The model cannot have read it.
CHANGES = {
    "Petersburg": "Piotrków",
    "the mer-": "the Zun-",
    "chant who": "ftig who",
    "good health.": "g[oo]d <health> ꝛ&c.",
}


@pytest.fixture
def transcribed(scans, index_of):
    xml = (scans / "letter.xml").read_text("utf-8")
    for old, new in CHANGES.items():
        xml = xml.replace(old, new.replace("&", "&amp;").replace("<", "&lt;"))
    (scans / "letter.xml").write_text(xml, "utf-8")
    return index_of(scans / "letter.jpg", scans / "diary.jpg", layout=Marked(with_text=True))


def assert_transcribed(index):
    (hit,) = index.search("piotrkow", min_score=0.5)
    assert (hit.text, hit.score) == ("Piotrków", 1)
    assert_on([hit], true_boxes("petersburg"))
    assert not index.search("petersburg", min_score=0.2)


def test_a_transcription_is_found_with_certainty_on_its_ink(transcribed):
    assert_transcribed(transcribed)
    for query in ("zunftig", '"fair wind"', "harbo*", "1846"):
        assert set(transcribed.search(query, within="letter.jpg", min_score=0.2).scores) == {1}, query
    assert transcribed.search("zunftig")[0].continued
    assert [(word.word, word.count) for word in transcribed.words("piotr")] == [("Piotrków", 1)]


def test_it_is_shown_and_exported_as_it_was_typed(transcribed, scans, run):
    line = transcribed.page(scans / "letter.jpg").lines[-2]
    assert line.text == "winter was mild and that I am in g[oo]d <health> ꝛ&c."
    assert [word.text for word in line.words] == line.text.split()
    assert {word.confidence for word in line.words} == {1}
    assert not run("export", "--index", transcribed.catalogue.folder, "--format", "text", "--out", "out").returncode
    assert line.text in next(scans.with_name("out").rglob("letter*.txt")).read_text("utf-8")


def test_it_outlives_its_file_and_the_model(transcribed, scans, tmp_path, threads):
    (scans / "letter.xml").unlink()
    transcribed.add(scans / "register.jpg", model=changed_model(tmp_path / "other", zoom=1.02), workers=threads)
    assert_transcribed(transcribed)
    assert not transcribed.check()


def test_a_reader_can_correct_a_transcription(transcribed):
    transcribed.notes.correct(transcribed.search("piotrkow")[0], "Riga")
    assert not transcribed.search("piotrkow", min_score=0.2)
    assert transcribed.search("riga")[0].context == "and then we sail for Riga and Edinburgh."


def test_a_reader_replaces_a_whole_line(own_index, scans, tmp_path, threads):
    page = own_index.page(own_index.search("petersburg")[0].page_key)
    number = next(n for n, line in enumerate(page.lines) if "Petersburg" in line.text)
    note = own_index.notes.transcribe(page, number, "and then we sail for Piotrków and Edinburgh.")
    assert_transcribed(own_index)
    own_index.add(scans, model=changed_model(tmp_path / "other", zoom=1.02), workers=threads)
    assert_transcribed(own_index)
    own_index.notes.undo(note)
    assert texts(own_index.search("petersburg", min_score=0.5)) == ["Petersburg"]
    with pytest.raises(QueryError, match="lines"):
        own_index.notes.transcribe(page, 99, "text")


def test_the_command_takes_transcriptions_only_when_told(scans, run):
    (scans / "letter.xml").write_text((scans / "letter.xml").read_text("utf-8").replace("Monday", "Friday"), "utf-8")
    for option, status in (("--use-lines", 1), ("--use-text", 0)):
        assert not run("index", scans / "letter.jpg", option).returncode
        assert run("search", "friday", "--min-score", 0.9).returncode == status


@pytest.mark.parametrize("text", ["x", "... 7 ...", "word " * 150, "漢字 only", "Straße Æsop ﬁn"])
def test_any_text_fits_a_line(own_index, text):
    page = own_index.pages()[0]
    own_index.notes.transcribe(page, 1, text)
    assert inkgrep.Index(own_index.catalogue.folder).page(page.key).lines[1].text == text.strip()
