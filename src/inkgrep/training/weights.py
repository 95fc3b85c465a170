"""A model's weights, as networks that can learn further."""

from collections.abc import Sequence

import torch
from safetensors.torch import load_file

from inkgrep.model import Model
from inkgrep.training.networks import EncoderNet



def trunk_for(model: Model, symbols: Sequence[str]) -> EncoderNet:
    """The model's trunk with a head for `symbols`: those that it knows keep their rows, and others start afresh."""
    trunk, weights = EncoderNet(len(symbols)), load_file(model.folder / "encoder.safetensors")
    known = {symbol: row for row, symbol in enumerate(model.facts["trained_symbols"])}
    rows = torch.tensor([known.get(symbol, len(known)) for symbol in symbols])
    for name in ("letters.1.weight", "letters.1.bias"):
        # The mean of all rows is an unlikely symbol in any frame, so a new one disturbs nothing.
        weights[name] = torch.cat([weights[name], weights[name].mean(0, keepdim=True)])[rows]
    trunk.load_state_dict(weights)
    return trunk
