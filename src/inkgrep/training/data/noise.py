"""Smooth random fields, which bend strokes and stain paper."""

import cv2
import numpy as np
from numpy.random import Generator

from inkgrep.numeric.arrays import Floats


def smooth_noise(rng: Generator, shape: tuple[int, ...], grain: float, grain_x: float | None = None) -> Floats:
    """Noise of about unit spread that changes over `grain` pixels, or `grain_x` from left to right."""
    height, width = shape
    coarse = rng.standard_normal((int(height / grain) + 2, int(width / (grain_x or grain)) + 2), np.float32)
    return np.asarray(cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC), np.float32)


def random_ratio(rng: Generator, factor: float) -> float:
    """A ratio between 1 / `factor` and `factor`, more often near 1."""
    return float(factor ** rng.triangular(-1, 0, 1))
