"""Gradient descent for a `Network`.

Hidden layers take Muon's steps (Jordan et al., 2024): momentum, orthogonalised by a Newton-Schulz
iteration. The output layer takes Adam's.
"""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from referee.play.models.network import Floats, Network

_MOMENTUM = 0.9
_WEIGHT_DECAY = 0.01


class Optimiser:
    def __init__(
        self, seats: int, sizes: Sequence[int], mixing: Floats, rng: np.random.Generator
    ) -> None:
        """`sizes` has the inputs and the hidden layers.

        The output layer is `mixing` times the one that is learnt, so outputs can share weights.
        """
        self._mixing = mixing
        self._layers = [
            rng.normal(0, columns**-0.5, (rows, 1 + columns)).astype(np.float32)
            for columns, rows in itertools.pairwise(sizes)
        ]
        self._layers.append(np.zeros((mixing.shape[1], 1 + sizes[-1]), np.float32))
        self._means = [np.zeros_like(layer) for layer in self._layers]
        self._squares = np.full_like(self._layers[-1], 1e-5)
        self._seats = seats

    @property
    def network(self) -> Network:
        return Network(self._seats, [*self._layers[:-1], self._mixing @ self._layers[-1]])

    def step(
        self, inputs: Floats, outputs: int, errors: Callable[[Floats], Floats], rate: float
    ) -> None:
        """Take one step of gradient descent. `errors` gives the slope of the loss at the logits."""
        slopes = self._slopes(inputs, outputs, errors)
        for layer, mean, slope in zip(self._layers, self._means, slopes, strict=True):
            mean += (1 - _MOMENTUM) * (slope - mean)
            if layer is self._layers[-1]:
                self._squares += 0.005 * (slope * slope - self._squares)
                layer -= rate * mean / (np.sqrt(self._squares) + 1e-8)
            else:
                layer *= 1 - rate * _WEIGHT_DECAY
                layer -= rate * 0.2 * max(layer.shape) ** 0.5 * _orthogonalised(mean)

    def _slopes(
        self, inputs: Floats, outputs: int, errors: Callable[[Floats], Floats]
    ) -> list[Floats]:
        network = self.network
        *activations, logits = network.activations(inputs, outputs)
        error = errors(logits) / np.float32(inputs.shape[1])
        slopes = [np.zeros_like(layer) for layer in network.layers]
        for depth, below in reversed(list(enumerate(activations))):
            slopes[depth][: len(error), 0] = error.sum(axis=1)
            slopes[depth][: len(error), 1 : 1 + len(below)] = error @ below.T
            if depth:
                error = network.layers[depth][: len(error), 1:].T @ error
                error *= below > 0
        return [*slopes[:-1], self._mixing.T @ slopes[-1]]


def _orthogonalised(matrix: Floats) -> Floats:
    """With all its singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    result: Floats = matrix / (np.linalg.norm(matrix) + np.float32(1e-12))
    for _ in range(5):
        gram = result @ result.T
        result = 3.4445 * result + (2.0315 * gram @ gram - 4.775 * gram) @ result
    return result
