"""Running a network: on CUDA where ONNX Runtime offers it, and otherwise on one core."""

import onnxruntime

from inkgrep.numeric.arrays import Floats, Ink


class Network:
    def __init__(self, onnx: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Pages run side by side, which wastes less than threads do.
        options.enable_mem_pattern = False  # It plans for one input size, and ours all differ.
        options.log_severity_level = 3
        offered = onnxruntime.get_available_providers()
        providers = [name for name in ("CUDAExecutionProvider", "CPUExecutionProvider") if name in offered]
        self._session = onnxruntime.InferenceSession(onnx, options, providers)

    def __call__(self, ink: Ink) -> list[Floats]:
        """The network's outputs for one image."""
        return [output[0] for output in self._session.run(None, {"ink": ink[None, None]})]
