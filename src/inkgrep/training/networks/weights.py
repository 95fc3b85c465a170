"""Between a model's files and networks that can learn further."""

from collections.abc import Sequence

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from inkgrep.errors import ModelError
from inkgrep.model import APPEARANCE, ENCODER, TRUNK, Model
from inkgrep.numeric.arrays import Ink
from inkgrep.training.loop import to_device
from inkgrep.training.networks.architectures import EmbeddingHead, EncoderNet, WholeEncoder
from inkgrep.training.networks.quantise import quantised_onnx

_HEAD = ("letters.1.weight", "letters.1.bias")


def load_weights(network: nn.Module, model: Model, name: str) -> None:
    """Load the weights in one of the model's files."""
    try:
        network.load_state_dict(load(model.read(name)))
    except (SafetensorError, RuntimeError) as error:
        raise ModelError(f"{model.path} is damaged: its {name} does not fit this inkgrep's networks") from error


def trunk_for(model: Model, symbols: Sequence[str]) -> EncoderNet:
    """The model's trunk with a head for `symbols`. Those that it knows keep their rows."""
    known = {symbol: row for row, symbol in enumerate(model.config["trained_symbols"])}
    load_weights(old := EncoderNet(len(known)), model, TRUNK)
    weights, rows = old.state_dict(), torch.tensor([known.get(symbol, len(known)) for symbol in symbols])
    # The mean of all rows is an unlikely symbol in any frame, so a new one disturbs nothing.
    head = {name: torch.cat([weights[name], weights[name].mean(0, keepdim=True)])[rows] for name in _HEAD}
    trunk = EncoderNet(len(symbols))
    trunk.load_state_dict(weights | head)
    to_device(trunk)
    return trunk.eval()


def interpolate(network: nn.Module, other: nn.Module, share: float) -> None:
    """Move the weights of `network`, and its batch-norm statistics, that share of the way to the other's."""
    for own, others in zip(network.state_dict().values(), other.state_dict().values(), strict=True):
        if own.is_floating_point():
            own.lerp_(others, share)


def embedding_head_of(model: Model) -> EmbeddingHead:
    load_weights(head := EmbeddingHead(), model, APPEARANCE)
    return head


def half_precision(network: nn.Module) -> bytes:
    """Its weights as a safetensors file in float16."""
    weights: dict[str, Tensor] = network.state_dict()
    return save({name: (t.half() if t.is_floating_point() else t).cpu().contiguous() for name, t in weights.items()})


def encoder_files(
    trunk: EncoderNet, head: EmbeddingHead, alphabet: Sequence[str], rows: Sequence[Ink]
) -> dict[str, bytes]:
    """The ONNX encoder, which has only the symbols of `alphabet`, and the weights to train further.

    `rows` are typical inputs, for quantisation.
    """
    encoder, weights = WholeEncoder(EncoderNet(len(alphabet)), EmbeddingHead()), trunk.state_dict()
    encoder.trunk.load_state_dict(weights | {name: weights[name][: len(alphabet)] for name in _HEAD})
    encoder.appearance.load_state_dict(head.state_dict())
    quantised = quantised_onnx(encoder, rows, ["logits", "embeddings"])
    return {ENCODER: quantised, TRUNK: half_precision(trunk), APPEARANCE: half_precision(head)}
