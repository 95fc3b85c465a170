"""Running a network: on one core, or on CUDA if the environment has INKGREP_CUDA=1."""

import os

import onnxruntime

from inkgrep.numeric.arrays import Floats, Ink

# For builds that log through Windows's event tracing. Those with an uploader obey the variable that `inkgrep` sets.
onnxruntime.disable_telemetry_events()


class Network:
    def __init__(self, onnx: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Pages run side by side, which wastes less than threads do.
        options.enable_mem_pattern = False  # It plans for one input size, and ours all differ.
        options.log_severity_level = 3  # Errors only.
        providers = ["CUDAExecutionProvider"] * (os.environ.get("INKGREP_CUDA") == "1") + ["CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(onnx, options, providers)

    def __call__(self, ink: Ink) -> list[Floats]:
        """The network's outputs for one image."""
        return [output[0] for output in self._session.run(None, {"ink": ink[None, None]})]
