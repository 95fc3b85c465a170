"""Embeddings: for each frame a unit vector, stored in four bits a dimension."""

import numpy as np

from inkgrep.numeric.arrays import Bytes, Floats

DIMENSIONS = 24
"""Of every model's embeddings. Kernels are only vectorised if they are compiled for a fixed number."""
STEPS, MIDDLE = 14.0, 7.5
"""Levels to a unit, and the level of zero. They span 2.7 times the spread of each dimension."""


def pack_embeddings(embeddings: Floats) -> Bytes:
    """From (frame, dimension) to (frame, dimension / 2), the even dimensions in the high bits."""
    levels = np.rint(embeddings * STEPS + MIDDLE).clip(0, 15).astype(np.uint8)
    return levels[:, ::2] << np.uint8(4) | levels[:, 1::2]


_PAIRS = (np.array(np.divmod(np.arange(256), 16)).T - MIDDLE).astype(np.float32)


def unpack_embeddings(packed: Bytes) -> Floats:
    return unit(_PAIRS.take(packed, axis=0).reshape(len(packed), 2 * packed.shape[1]))


def unit(vectors: Floats) -> Floats:
    """Scaled to length 1 along the last axis."""
    return vectors / np.sqrt(np.einsum("...d,...d", vectors, vectors) + 1e-9)[..., None]
