"""Labelled lines: packing, sampling, augmentation and forced alignment."""
