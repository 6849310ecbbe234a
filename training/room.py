"""Puts a batch of dry recordings in random rooms, before random microphones."""

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from layout import RATE


def uniform(count: int, low: float, high: float) -> Tensor:
    return low + (high - low) * torch.rand(count, 1)


def chance(count: int, probability: float) -> Tensor:
    return (torch.rand(count, 1) < probability).float()


def unit(signals: Tensor) -> Tensor:
    return signals * (signals.square().mean(1, keepdim=True) + 1e-12).rsqrt()


def colour(count: int, size: int, depth_db: float) -> Tensor:
    """Smooth random gains over the bins of an FFT."""
    knots = interpolate(torch.randn(count, 1, 9), size=256, mode="linear")[:, 0]
    place = (torch.linspace(0, RATE / 2, size // 2 + 1).clamp(min=40) / 40).log() / 5.3
    return torch.pow(10, depth_db / 20 * knots[:, (place * 255).long()])


def response(count: int, size: int) -> Tensor:
    """The spectrum of a direct sound, early reflections and a tail that dulls as it dies."""
    time = torch.arange(2 * RATE) / RATE
    decay_s = uniform(count, 0.2, 2.4)
    noise = torch.randn(count, len(time)) * (time > uniform(count, 0.003, 0.03))
    sparse = torch.rand(count, len(time)) < 0.02 + time / uniform(count, 0.001, 0.15)
    tails = [noise * sparse * torch.pow(10, -3 * time / (decay_s * k)) for k in (1, 0.5)]
    dull, bright = (
        torch.fft.rfft(tail, size) / tails[0].norm(dim=1, keepdim=True) for tail in tails
    )
    hz = torch.linspace(0, RATE / 2, size // 2 + 1)
    share = 1 / (1 + (hz / uniform(count, 1500, 12000)) ** 2)
    wet = torch.pow(10, uniform(count, -16, 6) / 20) * chance(count, 0.8)
    return 1 + wet * (share * dull + (1 - share) * bright)


def noise(count: int, length: int, size: int) -> Tensor:
    """Steady noise and hum at unit level, and now and then a cough or a thump above it."""
    time = torch.arange(length) / RATE
    tilt = torch.linspace(0, RATE / 2, size // 2 + 1).clamp(min=40) ** -uniform(2 * count, 0, 1)
    white = torch.fft.rfft(torch.randn(2 * count, size))
    steady, rough = unit(
        torch.fft.irfft(white * tilt * colour(2 * count, size, 5))[:, :length]
    ).chunk(2)
    mains = 2 * torch.pi * (50 + 10 * chance(count, 0.5)) * time
    hum = sum(uniform(count, 0, 1) ** 3 * torch.sin(h * mains) for h in (1, 2, 3, 4))
    since = time - uniform(count, 0, length / RATE)
    thump = (since > 0) * torch.exp(-since.abs() / uniform(count, 0.005, 0.15))
    loudness = torch.pow(10, uniform(count, 0, 2)) * chance(count, 0.3)
    return steady + hum * 2 * chance(count, 0.4) + rough * thump * loudness


def record(dry: Tensor) -> Tensor:
    count, length = dry.shape
    size = 1 << (length + 2 * RATE).bit_length()
    hz = torch.linspace(0, RATE / 2, size // 2 + 1)
    microphone = colour(count, size, 3) * hz / (hz + uniform(count, 0, 1) ** 3 * 200 + 1)
    room = response(count, size)
    gain = microphone / room.abs().square().mean(1, keepdim=True).sqrt()
    wet = torch.fft.irfft(torch.fft.rfft(dry, size) * room * gain)[:, :length]
    level = torch.pow(10, uniform(count, -70, -14) / 20) * chance(count, 0.9)
    plugged_in = torch.arange(length) > uniform(count, 0, length) * chance(count, 0.4)
    return wet + level * noise(count, length, size) * plugged_in
