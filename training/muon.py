"""Muon (Jordan et al. 2024): momentum whose steps move a matrix equally in all its directions.

PyTorch's own takes no stacks of matrices, and one at a time would be mostly launching kernels.
"""

import torch
from torch import Tensor

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)


def orthogonalise(stack: Tensor) -> Tensor:
    """Brings the singular values of each matrix near 1."""
    if stack.shape[1] > stack.shape[2]:
        return orthogonalise(stack.mT).mT
    first, third, fifth = NEWTON_SCHULZ
    stack = stack / (stack.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        square = stack @ stack.mT
        series = torch.baddbmm(square, square, square, beta=third, alpha=fifth)
        stack = torch.baddbmm(stack, series, stack, beta=first)
    return stack


def step(weights: Tensor, velocity: Tensor, rate: float, decay: float) -> None:
    """The step is about as long as AdamW's at the same rate."""
    velocity.lerp_(weights.grad, 1 - MOMENTUM)
    shape = weights.shape[-2:]
    direction = orthogonalise(weights.grad.lerp(velocity, MOMENTUM).reshape(-1, *shape))
    weights.data.mul_(1 - rate * decay)
    weights.data.sub_(direction.reshape(weights.shape), alpha=rate * 0.2 * max(shape) ** 0.5)
