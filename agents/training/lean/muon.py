"""Muon (Keller Jordan and others, 2024): momentum, with each update made nearly orthogonal.

torch has its own, but that always multiplies in bfloat16, which most laptop processors can only emulate.
"""

from collections.abc import Iterable
from typing import Any

import torch

MOMENTUM = 0.9
ROUNDS = 5
LINEAR, CUBIC, QUINTIC = 3.4445, -4.7750, 2.0315
"""The authors' polynomial. Repeated, it takes any singular value up to 1 to roughly 1."""


class Muon(torch.optim.Optimizer):
    """For the weight matrices of hidden layers. `precision` is that of its matrix products."""

    def __init__(self, matrices: Iterable[torch.Tensor], precision: torch.dtype) -> None:
        super().__init__([{"params": list(matrices)}], {"lr": 0.0})
        self._precision = precision

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            average = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            average.lerp_(matrix.grad, 1 - MOMENTUM)
            looking_ahead = matrix.grad.lerp(average, MOMENTUM)
            outputs, inputs = matrix.shape
            scale = max(1, outputs / inputs) ** 0.5
            matrix.sub_(nearly_orthogonal(looking_ahead.to(self._precision)), alpha=group["lr"] * scale)


def nearly_orthogonal(matrix: torch.Tensor) -> torch.Tensor:
    """The same singular vectors, with singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return nearly_orthogonal(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(ROUNDS):
        square = matrix @ matrix.T
        higher_powers = torch.addmm(square, square, square, beta=CUBIC, alpha=QUINTIC)
        matrix = torch.addmm(matrix, higher_powers, matrix, beta=LINEAR)
    return matrix
