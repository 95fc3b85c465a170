"""The networks. They have only convolutions, so they run in int8 and on inputs of any size.

The attributes' names are the keys of the weights in checkpoints and model files, and cannot change.
"""

from typing import TypeAlias

import torch
from torch import Tensor, nn

from inkgrep.lines.strips import HEIGHT
from inkgrep.recognition.embeddings import DIMENSIONS

Stride: TypeAlias = int | tuple[int, int]


def conv_block(inputs: int, outputs: int, kernel: tuple[int, int], stride: Stride = 1, dilation: int = 1) -> nn.Module:
    """Convolution, normalisation and ReLU. The output is the input's size over the stride."""
    strides = (stride, stride) if isinstance(stride, int) else stride
    rows, columns = (((k - 1) * dilation + 2 - s) // 2 for k, s in zip(kernel, strides, strict=True))
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (rows, columns), dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, channels: int, kernel: tuple[int, int], dilation: int = 1) -> None:
        super().__init__()
        self.branch = conv_block(channels, channels, kernel, dilation=dilation)

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.branch(features)
        return features + change


class DetectorNet(nn.Module):
    """A U-Net from a shrunk page, (batch, 1, rows, columns), to four maps at half its resolution.

    The maps are the logit of a band along each line, the logarithm of the writing's size, and the x
    and y of the direction from a letter's left to its right. Sides must be multiples of 16.
    """

    def __init__(self) -> None:
        super().__init__()
        square = (3, 3)
        self.fine = nn.Sequential(conv_block(1, 16, (4, 4), 2), conv_block(16, 32, square, 2), Residual(32, square))
        self.middle = nn.Sequential(conv_block(32, 64, square, 2), Residual(64, square))
        self.coarse = nn.Sequential(
            conv_block(64, 96, square, 2),
            *(Residual(96, square, dilation) for dilation in (1, 2, 4)),
            conv_block(96, 64, (1, 1)),
            nn.Upsample(scale_factor=2),
        )
        self.up = nn.Sequential(Residual(64, square), conv_block(64, 32, (1, 1)), nn.Upsample(scale_factor=2))
        self.head = nn.Sequential(
            Residual(32, square), Residual(32, square), nn.Conv2d(32, 4 * 4, 1), nn.PixelShuffle(2)
        )

    def forward(self, page: Tensor) -> Tensor:
        fine = self.fine(page)
        middle = self.middle(fine)
        return self.head(fine + self.up(middle + self.coarse(middle)))


class EncoderNet(nn.Module):
    """From strips, (batch, 1, HEIGHT, columns), to symbol logits, (batch, symbols, 1, frames).

    A teacher is twice as wide, and deeper. It is too slow to ship, and is only distilled into the encoder.
    """

    WIDTH = 256
    FEATURES = 3 * WIDTH

    def __init__(self, symbols: int, is_teacher: bool = False) -> None:
        super().__init__()
        square, row, times = (3, 3), (1, 3), 2 if is_teacher else 1
        first, second, third, width = (channels * times for channels in (32, 64, 96, self.WIDTH))
        self.strokes = nn.Sequential(
            conv_block(1, first, (4, 4), 2),
            conv_block(first, second, square, 2),
            *(Residual(second, square) for _ in range(times)),
            conv_block(second, third, square, (2, 1)),
            *(Residual(third, square) for _ in range(times)),
            conv_block(third, width, (HEIGHT // 8, 1), (HEIGHT // 8, 1)),
        )
        self.shapes = nn.Sequential(*(Residual(width, row, dilation) for dilation in (1, 2, 1)))
        dilations = (4, 2, 8, 3, 1, 6, 2) if is_teacher else (4, 2, 8, 3, 1)
        self.context = nn.Sequential(*(Residual(width, row, dilation) for dilation in dilations))
        self.letters = nn.Sequential(nn.Dropout2d(0.1), nn.Conv2d(width, symbols, 1))

    def forward(self, strips: Tensor) -> Tensor:
        return self.letters(self.context(self.shapes(self.strokes(strips))))

    def features(self, strips: Tensor) -> tuple[Tensor, Tensor]:
        """Each frame's features at three depths, for the embedding head; and the logits."""
        strokes = self.strokes(strips)
        shapes = self.shapes(strokes)
        context = self.context(shapes)
        return torch.cat([strokes, shapes, context], dim=1), self.letters(context)


class EmbeddingHead(nn.Module):
    """The head that turns the trunk's features into an embedding of length 1 for each frame."""

    KERNEL_WIDTH = 3

    def __init__(self) -> None:
        super().__init__()
        self.mix = nn.Sequential(conv_block(EncoderNet.FEATURES, 256, (1, 1)), conv_block(256, 128, (1, 1)))
        self.code = nn.Conv2d(128, DIMENSIONS, (1, self.KERNEL_WIDTH), padding=(0, self.KERNEL_WIDTH // 2))

    def forward(self, features: Tensor) -> Tensor:
        return nn.functional.normalize(self.code(self.mix(features)), dim=1)


class WholeEncoder(nn.Module):
    """What is shipped: from one strip to (1, frame, symbol) logits and (1, frame, dimension) embeddings."""

    def __init__(self, trunk: EncoderNet, appearance: EmbeddingHead) -> None:
        super().__init__()
        self.trunk, self.appearance = trunk, appearance

    def forward(self, strip: Tensor) -> tuple[Tensor, Tensor]:
        features, logits = self.trunk.features(strip)
        return logits.flatten(2).transpose(1, 2), self.appearance(features).flatten(2).transpose(1, 2)
