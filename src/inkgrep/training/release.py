"""From a workshop's checkpoints to a model: quantised, calibrated, and with weights to train further."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.torch import save_file

from inkgrep.model import FORMAT, Model
from inkgrep.training.calibrate import calibrate
from inkgrep.training.corpus import HELD_OUT
from inkgrep.training.hands import Hands
from inkgrep.training.loop import learnt
from inkgrep.training.networks import AppearanceNet, FinderNet, WholeEncoder
from inkgrep.training.quantise import write_onnx
from inkgrep.training.recipes import bands_of, curriculum_of, trunk_of
from inkgrep.training.workshop import Workshop

# Inputs that set the ranges for int8, and hands whose alignments give the n-grams' widths.
SAMPLES, MEASURED_HANDS = 48, 60


def release_model(workshop: Workshop, out: Path, say: Callable[[str], None]) -> None:
    facts = write_networks(workshop, out)
    _write_facts(out, facts)
    pages = [Path(note["path"]) for note in workshop.shards("real-pages")[0].notes if note["set"] in HELD_OUT]
    _write_facts(out, facts | calibrate(Model(out), pages, say))


def write_networks(workshop: Workshop, out: Path) -> dict[str, Any]:
    """Returns the facts about them that model.json holds."""
    out.mkdir(parents=True, exist_ok=True)
    rng, curriculum = np.random.default_rng(0), curriculum_of(workshop)
    weights = {name: learnt(workshop.checkpoint(name)) for name in ("finder", "encoder", "appearance")}
    for name, tensors in weights.items():
        halves = {key: (t.half() if t.is_floating_point() else t).contiguous() for key, t in tensors.items()}
        save_file(halves, out / f"{name}.safetensors")

    finder = FinderNet()
    finder.load_state_dict(weights["finder"])
    write_onnx(finder, [ink for ink, _ in bands_of(workshop).crops(rng, SAMPLES)], ["maps"], Model(out).finder)

    encoder = WholeEncoder(len(curriculum.latin))
    head = {key: t[: len(curriculum.latin)] for key, t in weights["encoder"].items() if key.startswith("letters.")}
    encoder.trunk.load_state_dict(weights["encoder"] | head)
    encoder.appearance.load_state_dict(weights["appearance"])
    rows = [curriculum.row(rng, script)[0] for script in curriculum.choose_scripts(rng, SAMPLES)]
    write_onnx(encoder, rows, ["logits", "codes"], Model(out).encoder)

    return {
        "format": FORMAT,
        "symbols": curriculum.latin,
        "trained_symbols": curriculum.symbols,
        "code_size": AppearanceNet.CODE_SIZE,
        "widths": Hands.gather(trunk_of(workshop, curriculum), curriculum, rng, MEASURED_HANDS).widths(),
    }


def _write_facts(out: Path, facts: dict[str, Any]) -> None:
    lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in facts.items())
    (out / "model.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
