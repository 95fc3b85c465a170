"""From a torch network to ONNX, exact or in int8."""

import io
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnxruntime import quantization
from torch import nn

from inkgrep.numeric.arrays import Floats, Ink


class _Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, images: Sequence[Ink]) -> None:
        self._feeds = ({"ink": image[None, None]} for image in images)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._feeds, None)


def exact_onnx(network: nn.Module, sample: Ink, outputs: Sequence[str]) -> bytes:
    """The network in float32, for images of any size."""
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
    """The network in int8. `samples` are typical inputs of one size, which set the range of each layer's values."""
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
        return with_stem_folded(path.read_bytes())


def with_stem_folded(quantised: bytes) -> bytes:
    """The same arithmetic, with the first convolution's stride of 2 turned into four channels by space-to-depth.

    ONNX Runtime's quick int8 kernels need channels in fours. With one channel, this layer is the slowest.
    """
    model = onnx.load_from_string(quantised)
    graph = model.graph
    stem = next(node for node in graph.node if node.op_type == "Conv")
    name = next(node.input[0] for node in graph.node if stem.input[1] in node.output)
    tensor = next(each for each in graph.initializer if each.name == name)
    weights = numpy_helper.to_array(tensor).reshape(-1, 2, 2, 2, 2).transpose(0, 2, 4, 1, 3).reshape(-1, 4, 2, 2)
    tensor.CopyFrom(numpy_helper.from_array(weights, name))
    del stem.attribute[:], graph.value_info[:]
    next(node for node in graph.node if "ink" in node.input).input[0] = "folded"
    graph.initializer.append(numpy_helper.from_array(np.array([0, 0, 1, 1] * 2, np.int64), "pads"))
    graph.node.insert(0, helper.make_node("Pad", ["ink", "pads"], ["padded"]))
    graph.node.insert(1, helper.make_node("SpaceToDepth", ["padded"], ["folded"], blocksize=2))
    return bytes(model.SerializeToString())
