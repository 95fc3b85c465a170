"""From a workshop's checkpoints to a model: quantised, calibrated, and with weights to train further."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file

from inkgrep.model import FORMAT, Model
from inkgrep.reading.alphabet import Alphabet
from inkgrep.training.hands import Hands
from inkgrep.training.calibrate import calibrate
from inkgrep.training.corpus import HELD_OUT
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
    _write_facts(out, facts | {"calibration": calibrate(Model(out), pages, say)})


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
    write_onnx(
        finder, [ink for ink, _ in bands_of(workshop).crops(rng, SAMPLES)], ["maps"], Model(out).finder
    )

    alphabet = Alphabet(curriculum.latin)
    encoder = WholeEncoder(len(alphabet.symbols), len(alphabet.letters))
    head = {
        key: t[: len(alphabet.symbols)] for key, t in weights["encoder"].items() if key.startswith("letters.")
    }
    encoder.trunk.load_state_dict(weights["encoder"] | head)
    encoder.appearance.load_state_dict(weights["appearance"])
    rows = [curriculum.row(rng, script)[0] for script in curriculum.choose_scripts(rng, SAMPLES)]
    write_onnx(encoder, rows, ["logits", "codes"], Model(out).encoder)

    phoc = encoder.appearance.phoc
    rates = AppearanceNet.PHOC_GAIN * torch.column_stack([phoc.weight, phoc.bias]).detach()
    return {
        "format": FORMAT,
        "symbols": alphabet.symbols,
        "trained_symbols": curriculum.symbols,
        "code_size": AppearanceNet.CODE_SIZE,
        "phoc": rates.double().numpy().round(3).tolist(),
        "widths": Hands.gather(trunk_of(workshop, curriculum), curriculum, rng, MEASURED_HANDS).widths(),
    }


def _write_facts(out: Path, facts: dict[str, Any]) -> None:
    lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in facts.items())
    (out / "model.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
