"""A small multilayer perceptron. Arrays have a column for each sample.

As bytes, format 1 is little-endian: the format, the seats and the number of layers as uint16; the
number of inputs and then each layer's size as uint16; and each layer's weights and biases, row by
row, as float16. Exports hold these bytes, so the format can never change.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from referee.common.errors import InputError

Floats: TypeAlias = NDArray[np.float32]

_FORMAT = 1
_MAX_LAYERS = 8
_MAX_SIZE = 1024
# With the limits above, this keeps every sum finite.
_MAX_WEIGHT = 30


@dataclass(frozen=True)
class Network:
    """A perceptron whose inputs and outputs go by seat, so a smaller table uses only the first."""

    # The largest table that it serves.
    seats: int
    # Each has a row for each of its units: the bias, and then the weights.
    layers: Sequence[Floats]

    @property
    def inputs(self) -> int:
        return int(self.layers[0].shape[1]) - 1

    @property
    def outputs(self) -> int:
        return len(self.layers[-1])

    def __call__(self, inputs: Floats, outputs: int) -> Floats:
        return self.activations(inputs, outputs)[-1]

    def activations(self, inputs: Floats, outputs: int) -> list[Floats]:
        """Run the network. Return the inputs, each ReLU layer, and the first `outputs` logits."""
        values = [inputs]
        for depth, layer in enumerate([*self.layers[:-1], self.layers[-1][:outputs]], start=1):
            sums = layer[:, 1 : 1 + len(values[-1])] @ values[-1]
            sums += layer[:, :1]
            values.append(np.maximum(sums, 0, out=sums) if depth < len(self.layers) else sums)
        return values

    def to_bytes(self) -> bytes:
        header = [_FORMAT, self.seats, len(self.layers), self.inputs, *map(len, self.layers)]
        numbers = np.concatenate(self.layers, axis=None).clip(-_MAX_WEIGHT, _MAX_WEIGHT)
        return np.array(header, "<u2").tobytes() + numbers.astype("<f2").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        words = np.frombuffer(data[: len(data) // 2 * 2], "<u2")
        if len(words) < 3 or words[0] != _FORMAT:
            raise InputError("The model is damaged, or from a newer release.")
        seats, depth = words[1:3].tolist()
        sizes = words[3 : 4 + depth].tolist()
        shapes = [(rows, 1 + columns) for columns, rows in itertools.pairwise(sizes)]
        ends = list(itertools.accumulate(rows * columns for rows, columns in shapes))
        numbers = words[4 + depth :].view("<f2").astype(np.float32)
        if not (
            1 <= len(shapes) <= _MAX_LAYERS
            and all(1 <= size <= _MAX_SIZE for size in sizes)
            and len(numbers) == ends[-1]
            and (np.abs(numbers) <= _MAX_WEIGHT).all()
        ):
            raise InputError("The model is damaged: its sizes or its weights are impossible.")
        parts = zip(np.split(numbers, ends[:-1]), shapes, strict=True)
        return cls(seats, [part.reshape(shape) for part, shape in parts])
