import shutil
from itertools import groupby, product

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import inkgrep
from inkgrep.lines.pyramid import Pyramid
from inkgrep.lines.strips import straighten, to_ink
from inkgrep.model import Model
from inkgrep.numeric.runtime import Network
from inkgrep.recognition.alignment import align
from inkgrep.recognition.recogniser import recogniser_of
from inkgrep.training.loop import averaged_weights
from inkgrep.training.networks.architectures import EncoderNet
from inkgrep.training.release import calibration, mix, packaging, recipes, work_directory
from inkgrep.training.synthesis.fonts import Font
from inkgrep.training.utls import BACKGROUND, DIFFERENT, SIMILAR, Branch, choose_pairs, learn_layout
from tests.lines.test_lines import assert_same_lines
from tests.samples import LETTER, SAMPLES, assert_on, picture, true_boxes


@pytest.mark.parametrize("seed", range(10))
def test_alignment_takes_the_cheapest_path(seed):
    costs, text = np.random.default_rng(seed).random((7, 3), np.float32), [1, 1, 2]
    paths = (p for p in product(range(3), repeat=7) if [symbol for symbol, _ in groupby(p) if symbol] == text)
    best = min(paths, key=lambda path: costs[range(7), path].sum())
    runs = [
        np.mean([frame for frame, _ in run]) + 0.5
        for symbol, run in groupby(enumerate(best), lambda at: at[1])
        if symbol
    ]
    assert align(costs, np.array(text)).tolist() == runs


def test_the_shipped_weights_are_those_that_run():
    model, page = Model(), Pyramid(np.asarray(picture().convert("L")))
    trunk = EncoderNet(len(model.config["trained_symbols"])).eval()
    trunk.load_state_dict(load_file(model.path / "encoder.safetensors"))
    strip = np.hstack([to_ink(straighten(page, line)) for line in recogniser_of(model).detector.find(page)])
    exact = trunk(torch.as_tensor(strip)[None, None])[0, : len(model.config["symbols"]), 0].argmax(0).numpy()
    assert (exact == Network(model.read("encoder.onnx"))(strip)[0].argmax(1)).mean() > 0.98
    assert sum(path.stat().st_size for path in model.path.iterdir()) < 25e6


def test_from_labelled_pages_through_checkpoints_to_a_model_that_searches(tmp_path, monkeypatch, index_of):
    from PIL import ImageFont

    for name in ("drawn", "berlioz"):
        shutil.copytree(SAMPLES, tmp_path / "data" / name)
    (tmp_path / "font.ttf").write_bytes(ImageFont.load_default(20).font_bytes)
    fonts = {"written": [Font.open(tmp_path / "font.ttf")]}
    for module, name, value in (
        (work_directory, "fetch_fonts", lambda folder: fonts),
        (work_directory, "STRIPS_A_PART", 60),
        (work_directory, "PAGES_A_PART", 1),
        (work_directory, "CLERICAL_STRIPS", {"numerals": 5, "capitals": 5}),
        ("inkgrep.training.synthesis.drawing", "STYLE_SHARES", {"written": 1}),
        (work_directory, "COLLAGES", 20),
        (mix, "RAREST", 1),
        (recipes, "HANDS", 2),
        (packaging, "SAMPLES", 3),
        (packaging, "MEASURED_HANDS", 2),
        (calibration, "TEXT_QUERIES", 60),
        (calibration, "PICTURE_QUERIES", 40),
        ("inkgrep.training.calibration.pictures", "PHOC_WINDOWS", 50),
    ):
        monkeypatch.setattr(*([f"{module}.{name}"] if isinstance(module, str) else [module, name]), value)
    work, reports = work_directory.ReleaseDirectory(tmp_path / "work"), []
    work.prepare(tmp_path / "data")
    for network in ("finder", "encoder", "encoder", "appearance"):
        spent = reports[-1].minutes if len(reports) == 2 else 0
        recipes.train_network(work, network, spent + 0.002, Model().path, reports.append)
    assert reports[2].step > reports[1].step
    assert reports[2].figures["letters wrong in those held out"] < 0.1
    shipped = load_file(Model().path / "finder.safetensors")["head.2.weight"]
    assert not torch.equal(averaged_weights(work.checkpoint("finder"))["head.2.weight"], shipped.float())
    recipes.train_network(work, "tutor", 1e-4, Model().path, reports.append)
    assert len(averaged_weights(work.checkpoint("tutor"))["letters.1.weight"][0]) == 2 * EncoderNet.WIDTH
    packaging.release_model(work, tmp_path / "model", print)
    assert_on(
        index_of(LETTER, model=Model(tmp_path / "model")).search("harbour", limit=2, min_score=0), true_boxes("harbour")
    )


def test_utls_pairs_follow_the_paper():
    rng = np.random.default_rng(0)
    amounts = np.sort(np.concatenate([np.zeros(300), rng.uniform(0.02, 0.5, 700)]))
    pairs, is_similar = choose_pairs(rng, amounts, 400)
    low, high = np.sort(amounts[pairs], axis=1).T
    assert is_similar.sum() == 200
    assert (low / high > SIMILAR)[is_similar].all() and (low / high < DIFFERENT)[~is_similar].all()
    assert 100 <= (low < BACKGROUND).sum() < 115


def test_dense_features_are_those_of_each_patch():
    branch, dense, page = Branch(), Branch(dense=True), torch.rand(1, 1, 30, 40)
    dense.load_state_dict(branch.state_dict())
    assert torch.allclose(dense(page)[0, :, 5, 9], branch(page[..., 5:21, 9:25]).ravel(), atol=1e-5)


def test_utls_finds_lines_with_no_labels(index_of):
    layout = learn_layout([LETTER])
    assert_same_lines(inkgrep.find_lines(LETTER, layout=layout).lines, LETTER)
    assert_on(index_of(LETTER, layout=layout).search("harbour", min_score=0.5), true_boxes("harbour"))
