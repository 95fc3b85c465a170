"""Array types, numba kernels and ONNX Runtime."""
