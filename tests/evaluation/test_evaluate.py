import json

import numpy as np
import pytest

import inkgrep
from inkgrep.errors import ScanError
from inkgrep.evaluation.figures import Judged, calibration_error
from tests.samples import LETTER, SAMPLES, true_lines


def test_figures_by_hand():
    judged = Judged(np.array([0.55, 0.95, 0.55, 0.05, 0.91]), np.array([True, True, False, True, False]), 4)
    assert judged.average_precision == pytest.approx((1 / 1 + 2 / 4 + 3 / 5) / 4)
    assert judged.at(0.5) == (0.5, 4, 0.5, 0.5) and judged.at(0.99) == (0.99, 0, None, 0)
    assert calibration_error(judged.bands()) == pytest.approx((0.05 + 0.43) / 2)


def test_a_wrong_transcription_costs_its_words_and_letters(scans):
    clean = inkgrep.evaluate(scans / "letter.jpg")
    assert clean.mean_average_precision > 0.98 and clean.letter_error_rate < 0.05
    assert [each.recall for each in clean.thresholds] == sorted(
        (each.recall for each in clean.thresholds), reverse=True
    )
    (scans / "letter.xml").write_text((scans / "letter.xml").read_text("utf-8").replace("harbour", "λιμήν"), "utf-8")
    spoilt = inkgrep.evaluate(scans / "letter.xml")
    assert spoilt.hardest[0] == ("λιμην", 0) and spoilt.letter_error_rate > clean.letter_error_rate + 0.02


def test_pictures_of_lines_are_measured_too(tmp_path):
    with pytest.raises(ScanError, match="no transcribed lines"):
        inkgrep.evaluate(tmp_path)
    for number, (picture, text) in enumerate(true_lines()):
        picture.save(tmp_path / f"{number}.bin.png")
        (tmp_path / f"{number}.gt.txt").write_text(text, "utf-8")
    result = inkgrep.evaluate(tmp_path)
    assert result.lines == len(true_lines()) and result.mean_average_precision > 0.95


def test_the_command_measures_an_index_and_draws(run, index, tmp_path):
    result = json.loads(run("evaluate", "--index", index.catalogue.folder, "--format", "json").stdout)
    assert result["pages"] == 3 and result["thresholds"][0].keys() == {"score", "hits", "precision", "recall"}
    assert (tmp_path / "evaluation.svg").read_text("utf-8").startswith("<?xml")
    assert "mAP" in run("evaluate", LETTER).stdout
    (tmp_path / "scan.png").write_bytes(b"precious")
    assert run("evaluate", SAMPLES, "--plot", "scan.png").returncode == 2
    assert (tmp_path / "scan.png").read_bytes() == b"precious"
