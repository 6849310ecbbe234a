"""Gated recurrent units over time, for cells that each have their own weights."""

import torch
from torch import Tensor


def run(gates: Tensor, weights: Tensor, bias: Tensor, memory: Tensor) -> Tensor:
    """From the input's sums, [cell, hop, crop, gate], to the memory after each hop.

    `bias` is the memory's three, then the input's third: its other two add to the memory's.
    """
    if gates.is_cuda:
        from gru_kernels import Gru  # Triton comes only with PyTorch's GPU builds

        return Gru.apply(gates, weights, bias, memory)
    own_bias, fresh_bias = bias[:, None].split(weights.shape[-1], -1)
    states = []
    for given in gates.unbind(1):
        reset, keep, fresh = given.chunk(3, -1)
        own_reset, own_keep, own_fresh = (memory @ weights + own_bias).chunk(3, -1)
        fresh = torch.tanh(fresh + fresh_bias + torch.sigmoid(reset + own_reset) * own_fresh)
        memory = fresh + torch.sigmoid(keep + own_keep) * (memory - fresh)
        states.append(memory)
    return torch.stack(states, 1)
