"""From a torch network to ONNX, exact or in int8."""

import io
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from onnxruntime import quantization
from torch import nn

from inkgrep.numeric.arrays import Floats, Ink


class _Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, images: Sequence[Ink]) -> None:
        self._feeds = ({"ink": image[None, None]} for image in images)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._feeds, None)


def exact_onnx(network: nn.Module, sample: Ink, outputs: Sequence[str]) -> bytes:
    """In float32, for images of any size."""
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (torch.as_tensor(sample)[None, None],),
            file,  # type: ignore[arg-type]
            input_names=["ink"],
            output_names=outputs,
            dynamic_axes={"ink": {2: "rows", 3: "columns"}},
            opset_version=17,
            dynamo=False,
        )
    return file.getvalue()


def quantised_onnx(network: nn.Module, samples: Sequence[Ink], outputs: Sequence[str]) -> bytes:
    """`samples` are typical inputs of one size, which set the range of each layer's values."""
    with tempfile.TemporaryDirectory() as scratch:
        exact, path = Path(scratch, "exact.onnx"), Path(scratch, "int8.onnx")
        exact.write_bytes(exact_onnx(network, samples[0], outputs))
        quantization.quant_pre_process(exact, exact, skip_symbolic_shape=True)
        # The last convolution of each head stays exact: it costs little, and its values are the result.
        graph = onnx.load(exact).graph
        rectified = {node.input[0] for node in graph.node if node.op_type == "Relu"}
        heads = [node.name for node in graph.node if node.op_type == "Conv" and node.output[0] not in rectified]
        quantization.quantize_static(
            exact,
            path,
            _Samples(samples),
            op_types_to_quantize=["Conv", "Relu", "Add", "Resize", "Concat"],
            nodes_to_exclude=heads,
            per_channel=True,
            reduce_range=True,  # Full 8-bit weights overflow 16-bit sums on CPUs without VNNI.
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.1},
        )
        return path.read_bytes()
