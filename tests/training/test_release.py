import shutil

import numpy as np
import pytest
import torch
from PIL import ImageFont
from safetensors.torch import load_file

from inkgrep.errors import ModelError
from inkgrep.lines.pyramid import Pyramid
from inkgrep.lines.strips import straighten, to_ink
from inkgrep.model import Model
from inkgrep.numeric.runtime import Network
from inkgrep.recognition.recogniser import recogniser_of
from inkgrep.training.loop import averaged_weights
from inkgrep.training.networks.architectures import EncoderNet
from inkgrep.training.release import packaging, recipes, work_directory
from inkgrep.training.synthesis.fonts import Font
from tests.samples import LETTER, SAMPLES, assert_on, picture, true_boxes


def test_the_shipped_weights_are_those_that_run():
    model, page = Model(), Pyramid(np.asarray(picture().convert("L")))
    trunk = EncoderNet(len(model.config["trained_symbols"])).eval()
    trunk.load_state_dict(load_file(model.path / "encoder.safetensors"))
    strip = np.hstack([to_ink(straighten(page, line)) for line in recogniser_of(model).detector.find(page)])
    exact = trunk(torch.as_tensor(strip)[None, None])[0, : len(model.config["symbols"]), 0].argmax(0).numpy()
    assert (exact == Network(model.read("encoder.onnx"))(strip)[0].argmax(1)).mean() > 0.98
    assert sum(path.stat().st_size for path in model.path.iterdir()) < 25e6


@pytest.fixture
def small_recipe(tmp_path, monkeypatch):
    """The release's settings cut down to seconds, with Pillow's own font for all the others."""
    (tmp_path / "font.ttf").write_bytes(ImageFont.load_default(20).font_bytes)
    fonts = {"written": [Font.open(tmp_path / "font.ttf")]}
    for name, value in {
        "release.work_directory.fetch_fonts": lambda folder: fonts,
        "release.work_directory.SYNTHETIC_STRIPS": 60,
        "release.work_directory.SYNTHETIC_PAGES": 1,
        "release.work_directory.CLERICAL_STRIPS": {"numerals": 5, "capitals": 5},
        "release.work_directory.COLLAGES": 20,
        "release.mix.RAREST": 1,
        "release.recipes.HANDS": 2,
        "release.recipes.ROWS": 2,
        "release.packaging.SAMPLES": 3,
        "release.packaging.MEASURED_HANDS": 2,
        "release.calibration.TEXT_QUERIES": 60,
        "release.calibration.PICTURE_QUERIES": 40,
        "synthesis.drawing.STYLE_SHARES": {"written": 1},
        "synthesis.phrases.LANGUAGES": {"latin": {"en": 3, "de": 1}},
        "tasks.detection.BATCH": 2,
        "calibration.pictures.PHOC_WINDOWS": 50,
    }.items():
        monkeypatch.setattr(f"inkgrep.training.{name}", value)


@pytest.mark.usefixtures("small_recipe", "steps")
def test_from_labelled_pages_through_checkpoints_to_a_model_that_searches(tmp_path, index_of):
    for name in ("drawn", "berlioz"):
        shutil.copytree(SAMPLES, tmp_path / "data" / name)
    work, reports = work_directory.ReleaseDirectory(tmp_path / "work"), []
    work.prepare(tmp_path / "data")
    with pytest.raises(ModelError, match="model teach appearance"):
        packaging.release_model(work, tmp_path / "model", print)
    with pytest.raises(ModelError, match="more than 0"):
        recipes.train_network(work, "encoder", 0, None, reports.append)
    for network, steps in (("finder", 2), ("encoder", 1), ("encoder", 2), ("appearance", 2)):
        recipes.train_network(work, network, steps / 60, Model().path, reports.append)
    assert [report.step for report in reports] == [2, 1, 2, 2]
    assert reports[2].figures["letters wrong in those held out"] < 0.1
    shipped = load_file(Model().path / "finder.safetensors")["head.2.weight"]
    assert not torch.equal(averaged_weights(work.checkpoint("finder"))["head.2.weight"], shipped.float())
    recipes.train_network(work, "tutor", 1e-4, Model().path, reports.append)
    assert len(averaged_weights(work.checkpoint("tutor"))["letters.1.weight"][0]) == 2 * EncoderNet.WIDTH
    packaging.release_model(work, tmp_path / "model", print)
    assert_on(
        index_of(LETTER, model=Model(tmp_path / "model")).search("harbour", limit=2, min_score=0), true_boxes("harbour")
    )
