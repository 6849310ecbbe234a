"""gru.run on the GPU. A program keeps a cell's weights and some crops' memories through all hops.

cuDNN has one set of weights a call, and is slow at their gradients with this many sequences.
"""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

ROWS = 16  # Crops that a program takes


@triton.jit
def own_weights(
    weights: tl.tensor, bias: tl.tensor, gate: tl.constexpr, H: tl.constexpr
) -> tuple[tl.tensor, ...]:
    unit, cell = tl.arange(0, H), tl.program_id(0)
    matrix = tl.load(weights + (cell * H + unit[:, None]) * 3 * H + gate * H + unit[None, :])
    biases = bias + cell * 4 * H + unit[None, :]
    return matrix, tl.load(biases + gate * H), tl.load(biases + 3 * H)


@triton.jit
def places(
    hops: tl.constexpr, crops: tl.constexpr, ROWS: tl.constexpr, H: tl.constexpr
) -> tuple[tl.tensor, ...]:
    """Of this program's first states and first gates."""
    cell, unit = tl.program_id(0).to(tl.int64), tl.arange(0, H)[None, :]
    crop = tl.program_id(1) * ROWS + tl.arange(0, ROWS)[:, None]
    return (cell * (hops + 1) * crops + crop) * H + unit, (
        cell * hops * crops + crop
    ) * 3 * H + unit


@triton.jit
def open_gates(
    given: tl.tensor,
    memory: tl.tensor,
    to_reset: tl.tensor,
    to_keep: tl.tensor,
    to_fresh: tl.tensor,
) -> tuple[tl.tensor, ...]:
    H: tl.constexpr = memory.shape[1]
    reset = tl.sigmoid(tl.load(given) + tl.dot(memory, to_reset[0]) + to_reset[1])
    keep = tl.sigmoid(tl.load(given + H) + tl.dot(memory, to_keep[0]) + to_keep[1])
    own = tl.dot(memory, to_fresh[0]) + to_fresh[1]
    fresh = tl.load(given + 2 * H) + to_fresh[2] + reset * own
    return reset, keep, own, 2 * tl.sigmoid(2 * fresh) - 1


@triton.jit
def forward_kernel(
    gates: tl.tensor,
    weights: tl.tensor,
    bias: tl.tensor,
    states: tl.tensor,
    hops: tl.constexpr,
    crops: tl.constexpr,
    ROWS: tl.constexpr,
    H: tl.constexpr,
) -> None:
    to_reset = own_weights(weights, bias, 0, H)
    to_keep = own_weights(weights, bias, 1, H)
    to_fresh = own_weights(weights, bias, 2, H)
    state, gate = places(hops, crops, ROWS, H)
    memory = tl.load(states + state).to(tl.float32)
    for hop in tl.range(hops, num_stages=3):
        given = gates + gate + hop * crops * 3 * H
        rounded = memory.to(states.dtype.element_ty)
        _, keep, _, fresh = open_gates(given, rounded, to_reset, to_keep, to_fresh)
        memory = fresh + keep * (memory - fresh)
        tl.store(states + state + (hop + 1) * crops * H, memory)


@triton.jit
def backward_kernel(
    gates: tl.tensor,
    weights: tl.tensor,
    bias: tl.tensor,
    states: tl.tensor,
    d_states: tl.tensor,
    d_gates: tl.tensor,
    d_own: tl.tensor,
    hops: tl.constexpr,
    crops: tl.constexpr,
    ROWS: tl.constexpr,
    H: tl.constexpr,
) -> None:
    to_reset = own_weights(weights, bias, 0, H)
    to_keep = own_weights(weights, bias, 1, H)
    to_fresh = own_weights(weights, bias, 2, H)
    state, gate = places(hops, crops, ROWS, H)
    d_states += state - tl.program_id(0).to(tl.int64) * crops * H  # It lacks the first state
    d_memory = tl.zeros((ROWS, H), tl.float32)
    for back in tl.range(hops, num_stages=3):
        hop = hops - 1 - back
        at = gate + hop * crops * 3 * H
        memory = tl.load(states + state + hop * crops * H)
        reset, keep, own, fresh = open_gates(gates + at, memory, to_reset, to_keep, to_fresh)
        d_memory += tl.load(d_states + hop * crops * H)
        d_fresh = d_memory * (1 - keep) * (1 - fresh * fresh)
        d_keep = (d_memory * (memory - fresh) * keep * (1 - keep)).to(memory.dtype)
        d_reset = (d_fresh * own * reset * (1 - reset)).to(memory.dtype)
        d_own_fresh = (d_fresh * reset).to(memory.dtype)
        tl.store(d_gates + at, d_reset)
        tl.store(d_gates + at + H, d_keep)
        tl.store(d_gates + at + 2 * H, d_fresh)
        tl.store(d_own + at, d_reset)
        tl.store(d_own + at + H, d_keep)
        tl.store(d_own + at + 2 * H, d_own_fresh)
        d_memory = d_memory * keep + tl.dot(d_reset, tl.trans(to_reset[0]))
        d_memory += tl.dot(d_keep, tl.trans(to_keep[0])) + tl.dot(
            d_own_fresh, tl.trans(to_fresh[0])
        )


class Gru(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, gates: Tensor, weights: Tensor, bias: Tensor, memory: Tensor
    ) -> Tensor:
        cells, hops, crops, _ = gates.shape
        hidden = memory.shape[-1]
        assert crops % ROWS == 0, f"a batch on the GPU is a multiple of {ROWS}"
        states = gates.new_empty(cells, hops + 1, crops, hidden)
        states[:, 0] = memory
        saved = gates.contiguous(), weights.to(gates.dtype).contiguous(), bias.contiguous(), states
        forward_kernel[cells, crops // ROWS](*saved, hops, crops, ROWS, hidden)
        context.save_for_backward(*saved)
        return states[:, 1:]

    @staticmethod
    def backward(context: Any, d_states: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        gates, _, _, states = saved = context.saved_tensors
        cells, hops, crops, hidden = d_states.shape
        d_gates, d_own = torch.empty_like(gates), torch.empty_like(gates)
        backward_kernel[cells, crops // ROWS](
            *saved, d_states.contiguous(), d_gates, d_own, hops, crops, ROWS, hidden
        )
        d_weights = states[:, :-1].flatten(1, 2).mT @ d_own.flatten(1, 2)
        d_bias = [d.sum((1, 2), dtype=torch.float32) for d in (d_own, d_gates[..., -hidden:])]
        return d_gates, d_weights.float(), torch.cat(d_bias, 1), None
