import shutil

import pytest

import inkgrep
from inkgrep.errors import ModelError, ScanError
from inkgrep.lines.layouts import Marked
from tests.samples import LETTER, SAMPLES, assert_on, hebrew, picture, true_boxes

pytestmark = pytest.mark.usefixtures("steps")


def test_a_new_script_is_learnt_from_the_right(lines_folder, tmp_path, index_of):
    trained = inkgrep.train(lines_folder(hebrew), out=tmp_path / "out/hebrew.model", minutes=2)
    assert trained.error_after < 0.5 < trained.error_before
    assert trained.model.config["right_to_left"] and not trained.problems
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["hebrew.model"]
    hits = index_of(LETTER, model=trained.model).search(hebrew("harbour"), limit=2, min_score=0)
    assert_on(hits, true_boxes("harbour"), 0.3)


@pytest.mark.usefixtures("arithmetic")
def test_an_interrupted_run_goes_on_and_the_alphabet_grows(scans, tmp_path):
    (scans / "letter.xml").write_text((scans / "letter.xml").read_text("utf-8").replace("harbour", "harboꝛr"), "utf-8")

    def interrupt(message):
        if "done" in message:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        inkgrep.train(scans, out=tmp_path / "own", minutes=0.1, say=interrupt)
    assert not (tmp_path / "own").exists()
    trained = inkgrep.train(*scans.glob("*.xml"), out=tmp_path / "own", minutes=0.1, say=(said := []).append)
    assert any("going on" in message for message in said)
    assert {"ꝛ", *inkgrep.Model().config["symbols"]} <= set(trained.model.config["symbols"])
    assert trained.held_out and trained.error_after < 0.2


def test_the_transcribed_lines_of_an_index_are_learnt(scans, tmp_path, index_of):
    index = index_of(scans / "letter.jpg", layout=Marked(with_text=True))
    index.add(scans / "diary.jpg")
    index.notes.transcribe(index.pages()[0], 0, "ꝛ" + index.pages()[0].lines[0].text)
    trained = inkgrep.train(index=index, out=tmp_path / "own", minutes=0.02)
    assert trained.learnt + trained.held_out == 14 and not trained.problems
    assert trained.error_before < 0.1 and "ꝛ" in trained.model.config["symbols"]


def test_bad_ground_truth_is_named_and_skipped(lines_folder, scans, tmp_path):
    folder = lines_folder()
    (folder / "letter-1.gt.txt").write_text("one\n\ntwo")
    (folder / "letter-2.gt.txt").write_bytes("café".encode("latin-1"))
    (folder / "letter-3.gt.txt").write_text("word " * 45)
    (folder / "letter-4.gt.txt").write_bytes(b"\xef\xbb\xbf" + (folder / "letter-4.gt.txt").read_bytes() + b"\r\n")
    (folder / "letter-5.png").unlink()
    (folder / "letter-6.png").write_bytes(b"no picture")
    (scans / "diary.xml").write_text("<PcGts>\n<Page>\n</PcGts>")
    page = "<PcGts><Page>\n<TextLine><TextEquiv><Unicode>lost</Unicode></TextEquiv></TextLine></Page></PcGts>"
    (scans / "register.xml").write_text(page)
    problems = inkgrep.train(folder, scans, out=tmp_path / "own", minutes=0.02).problems
    wanted = [
        "letter-1.gt.txt, line 3: ",
        "letter-2.gt.txt, line 1: it is not UTF-8",
        "letter-3.gt.txt, line 1: its text is far too long",
        "letter-5.gt.txt: there is no scan",
        "letter-6.png: ",
        "diary.xml, line 3: ",
        "register.xml, line 2: it has no outline",
    ]
    assert [sum(each in problem for problem in problems) for each in wanted] == [1] * len(problems)


def test_what_cannot_work_is_refused_and_nothing_is_touched(scans, tmp_path):
    with pytest.raises(ModelError, match="not a model file"):
        inkgrep.train(scans, out=scans / "letter.jpg")
    with pytest.raises(ModelError, match="more than 0"):
        inkgrep.train(scans, out=tmp_path / "own", minutes=0)
    for path in scans.glob("*.xml"):
        path.unlink()
    with pytest.raises(ScanError, match="no transcribed lines"):
        inkgrep.train(scans, out=tmp_path / "own")
    with pytest.raises(ScanError, match="at least 3 folders"):
        inkgrep.train_words(LETTER, out=tmp_path / "own")
    assert list(tmp_path.iterdir()) == [scans] and (scans / "letter.jpg").read_bytes() == LETTER.read_bytes()


@pytest.mark.usefixtures("arithmetic")
def test_words_teach_the_embeddings_and_leave_the_letters(tmp_path, index_of, monkeypatch):
    monkeypatch.setattr("inkgrep.training.finetuning.words.MINUTES_A_PICTURE", 1)
    for word in ("the", "and", "to", "a", "of"):
        (tmp_path / "words" / word).mkdir(parents=True)
        for scan in SAMPLES.glob("*.jpg"):
            for x, y, w, h in true_boxes(word, scan):
                picture(scan).crop((x, y, x + w, y + h)).save(tmp_path / f"words/{word}/{scan.stem}-{x}-{y}.png")
    shutil.copytree(SAMPLES, tmp_path / "words/alone", ignore=shutil.ignore_patterns("d*", "r*"))
    trained = inkgrep.train_words(tmp_path / "words", out=tmp_path / "own", minutes=0.2)
    assert any("alone: a word needs" in problem for problem in trained.problems)
    assert trained.model.read("appearance.safetensors") != inkgrep.Model().read("appearance.safetensors")
    index = index_of(LETTER, model=trained.model)
    assert_on(hits := index.search("harbour", limit=2), true_boxes("harbour"))
    assert_on(index.search(hits[0], limit=2), true_boxes("harbour"))
