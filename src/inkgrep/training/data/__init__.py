"""Labelled lines: packing, sampling and augmentation."""
