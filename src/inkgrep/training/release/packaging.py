"""From checkpoints to a model: quantised, calibrated, and with weights to train further."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from inkgrep.model import CONFIG, DETECTOR, FORMAT, Model, config_file
from inkgrep.recognition.embeddings import DIMENSIONS
from inkgrep.training.calibration.text import bigram_counts
from inkgrep.training.data.corpus import held_out_pages
from inkgrep.training.networks.architectures import DetectorNet, EmbeddingHead
from inkgrep.training.networks.quantise import quantised_onnx
from inkgrep.training.networks.weights import encoder_files, half_precision
from inkgrep.training.release.calibration import calibrate
from inkgrep.training.release.mix import TrainingMix
from inkgrep.training.release.recipes import DETECTOR_WEIGHTS, detection_task, features_of, trunk_of
from inkgrep.training.release.work_directory import EMBEDDING_HEAD, LINE_DETECTOR, ReleaseDirectory

# Inputs that set the ranges for int8, and hands whose alignments give the n-grams' widths.
SAMPLES, MEASURED_HANDS = 48, 60
# The line detector measures an unknown script as if it were Latin, and mostly overrates the width of its letters.
FOREIGN_ZOOM = 1.2
# A page whose median line has less confidence is taken to be in such a script. Hard Kurrent lies just above.
FOREIGN_CONFIDENCE = 0.735
# In nats. Old hands write u and v alike, so each still finds the other, but Favre must rank well above Faure.
UV_COST = 4.0


def release_model(work: ReleaseDirectory, out: Path, say: Callable[[str], None]) -> None:
    """Write the model's files to the folder `out`. If no line detector was trained, the shipped one is kept."""
    rng, mix, head = np.random.default_rng(0), TrainingMix(work), EmbeddingHead()
    sampler, texts = mix.sampler, [strip.symbols for strip in work.real_strips()[0]]
    head.load_state_dict(work.weights(EMBEDDING_HEAD))
    rows = [sampler.row(rng, script)[0] for script in sampler.choose_scripts(rng, SAMPLES)]
    files = _detector_files(work) | encoder_files(trunk_of(work, sampler), head, sampler.alphabet, rows)
    config: dict[str, Any] = {
        "format": FORMAT,
        "symbols": sampler.alphabet,
        "trained_symbols": sampler.symbols,
        "right_to_left": False,
        "zoom": 1.0,
        "foreign_zoom": FOREIGN_ZOOM,
        "foreign_confidence": FOREIGN_CONFIDENCE,
        "rereads": True,
        "example_method": None,
        "code_size": DIMENSIONS,
        "widths": features_of(work, mix, MEASURED_HANDS).widths(sampler.script),
        "uv_cost": UV_COST,
        "bigrams": dict(sorted(bigram_counts(texts).items())),
        "phoc": {},
        "calibration": Model().config["calibration"],  # Only until the held-out pages are read.
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, content in (files | {CONFIG: config_file(config)}).items():
        (out / name).write_bytes(content)
    real = work.packs("real-pages")[0]
    pages = [Path(real.records[page]["path"]) for page in sorted(held_out_pages(real))]
    (out / CONFIG).write_bytes(config_file(config | calibrate(Model(out), pages, texts, say)))


def _detector_files(work: ReleaseDirectory) -> dict[str, bytes]:
    if not work.checkpoint(LINE_DETECTOR).exists():
        return {name: Model().read(name) for name in (DETECTOR, DETECTOR_WEIGHTS)}
    detector = DetectorNet()
    detector.load_state_dict(work.weights(LINE_DETECTOR))
    views = [ink for ink, _ in detection_task(work).crops(np.random.default_rng(0), SAMPLES)]
    return {DETECTOR: quantised_onnx(detector, views, ["maps"]), DETECTOR_WEIGHTS: half_precision(detector)}
