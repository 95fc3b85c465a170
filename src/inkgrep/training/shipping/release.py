"""From a workshop's checkpoints to a model: quantised, calibrated, and with weights to train further."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from inkgrep.model import FACTS, FINDER, FORMAT, Model, facts_file
from inkgrep.training.corpus import held_out_pages
from inkgrep.training.loop import learnt
from inkgrep.training.networks import AppearanceNet, FinderNet
from inkgrep.training.quantise import quantised_onnx
from inkgrep.training.shipping.calibrate import calibrate
from inkgrep.training.shipping.recipes import FINDER_WEIGHTS, bands_of, hands_of, trunk_of
from inkgrep.training.shipping.stock import Stock
from inkgrep.training.shipping.workshop import Workshop
from inkgrep.training.weights import encoder_files, half_precision

# Inputs that set the ranges for int8, and hands whose alignments give the n-grams' widths.
SAMPLES, MEASURED_HANDS = 48, 60
# The finder measures an unknown script as if it were Latin, and mostly takes its letters for wider than they are.
FOREIGN_ZOOM = 1.2


def release_model(workshop: Workshop, out: Path, say: Callable[[str], None]) -> None:
    """A workshop that has taught no finder keeps the shipped one."""
    rng, stock, head = np.random.default_rng(0), Stock(workshop), AppearanceNet()
    curriculum = stock.curriculum
    head.load_state_dict(learnt(workshop.checkpoint("appearance")))
    rows = [curriculum.row(rng, script)[0] for script in curriculum.choose_scripts(rng, SAMPLES)]
    files = _finder_files(workshop) | encoder_files(trunk_of(workshop, curriculum), head, curriculum.alphabet, rows)
    facts: dict[str, Any] = {
        "format": FORMAT,
        "symbols": curriculum.alphabet,
        "trained_symbols": curriculum.symbols,
        "right_to_left": False,
        "zoom": 1.0,
        "foreign_zoom": FOREIGN_ZOOM,
        "example_method": None,
        "code_size": AppearanceNet.CODE_SIZE,
        "widths": hands_of(workshop, stock, MEASURED_HANDS).widths(curriculum.script),
        "phoc": {},
        "calibration": {},
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, content in (files | {FACTS: facts_file(facts)}).items():
        (out / name).write_bytes(content)
    real = workshop.shards("real-pages")[0]
    pages = [Path(real.notes[page]["path"]) for page in sorted(held_out_pages(real))]
    (out / FACTS).write_bytes(facts_file(facts | calibrate(Model(out), pages, say)))


def _finder_files(workshop: Workshop) -> dict[str, bytes]:
    if not workshop.checkpoint("finder").exists():
        return {name: Model().read(name) for name in (FINDER, FINDER_WEIGHTS)}
    finder = FinderNet()
    finder.load_state_dict(learnt(workshop.checkpoint("finder")))
    views = [ink for ink, _ in bands_of(workshop).crops(np.random.default_rng(0), SAMPLES)]
    return {FINDER: quantised_onnx(finder, views, ["maps"]), FINDER_WEIGHTS: half_precision(finder)}
