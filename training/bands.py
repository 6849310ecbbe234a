"""From samples to what the network sees, as gpu/pitch_net/formulas.h defines it."""

from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import pad, relu

import layout as L


@cache
def window(length: int) -> Tensor:
    fall = length // 8
    rise = length - fall
    turns = torch.cat([(torch.arange(rise) + 0.5) / rise, 1 + (torch.arange(fall) + 0.5) / fall])
    shape = torch.sin(turns * torch.pi / 2) ** 2
    return pad(shape / shape.sum(), (L.FFT - length, 0))


@cache
def triangles() -> Tensor:
    """[twice the bins, band], to weigh the squares of real and imaginary parts."""
    pitch = L.LOWEST_PITCH + (torch.arange(L.BANDS) - L.TAPS // 2) / 2
    centre = 440 * 2 ** ((pitch - 69) / 12) * L.FFT / L.RATE
    width = (centre * (2 ** (1 / 24) - 1)).clamp(min=1)
    weights = relu(1 - (torch.arange(L.FFT // 2 + 1)[:, None] - centre).abs() / width)
    return weights.repeat_interleave(2, 0)


def features(audio: Tensor, louder_before: Tensor) -> Tensor:
    """[hop, crop, band, feature]. Hop 0 ends with the first FFT's last sample."""
    frames = audio.unfold(1, L.FFT, L.HOP)
    levels = []
    for length in L.WINDOWS:
        squares = torch.view_as_real(torch.fft.rfft(frames * window(length))).square().flatten(2)
        levels.append((squares @ triangles() + 1e-14).log())
    fall = L.FLOOR_DECAY * torch.arange(frames.shape[1])
    loudest = levels[1].amax(2)
    loudest[:, 0] += louder_before
    floor = ((loudest + fall).cummax(1).values - fall - L.RANGE).clamp(min=L.LOWEST_FLOOR)[
        ..., None
    ]
    found = []
    for level, lags in zip(levels, L.LAGS, strict=True):
        now = relu(level - floor)
        found.append(now / 8)
        for lag in lags:
            earlier = torch.cat([level[:, :1].expand(-1, lag, -1), level[:, :-lag]], 1)
            found.append((now - relu(earlier - floor)) / 2)
    return torch.stack(found).permute(2, 1, 3, 0).contiguous()
