"""The Muon optimiser, in float32.

PyTorch's own works in bfloat16, which doubles the time of a step on a CPU without it, and has one
step size for a whole matrix.
"""

from collections.abc import Sequence

import torch

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # Jordan et al.'s coefficients, for five rounds
ROUNDS = 5


class Muon:
    """Steps along the orthogonalised momentum of each convolution's gradient.

    Parameters
    ----------
    weights : (out, in, h, w) tensors
    step_sizes : (out, 1, 1, 1) tensors
        The root mean square of each filter's step, at a learning rate of one.

    References
    ----------
    Jordan et al., "Muon: an optimizer for hidden layers in neural networks", 2024.
    """

    def __init__(self, weights: Sequence[torch.Tensor], step_sizes: Sequence[torch.Tensor]) -> None:
        self.weights, self.step_sizes = weights, step_sizes
        self.momenta = [torch.zeros_like(weight) for weight in weights]

    def step(self, learning_rate: float, weight_decay: float) -> None:
        for weight, size, momentum in zip(self.weights, self.step_sizes, self.momenta, strict=True):
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - MOMENTUM)
            direction = orthogonalised(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
            direction *= max(direction.shape) ** 0.5  # to a root mean square of about one
            weight.detach().mul_(1 - learning_rate * weight_decay)
            weight.detach().addcmul_(direction.reshape(weight.shape), size, value=-learning_rate)


def orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """The matrix with its singular values brought near one."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(ROUNDS):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=linear)
    return matrix
