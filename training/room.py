"""Puts a batch of dry recordings in random rooms, before random microphones."""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool1d, interpolate, pad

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
    decay_s = 0.15 + 2.8 * uniform(count, 0, 1) ** 1.5
    noise = torch.randn(count, len(time)) * (time > uniform(count, 0.003, 0.03))
    sparse = torch.rand(count, len(time)) < 0.02 + time / uniform(count, 0.001, 0.15)
    tails = [noise * sparse * torch.pow(10, -3 * time / (decay_s * k)) for k in (1, 0.5)]
    dull, bright = (
        torch.fft.rfft(tail, size) / tails[0].norm(dim=1, keepdim=True) for tail in tails
    )
    hz = torch.linspace(0, RATE / 2, size // 2 + 1)
    share = 1 / (1 + (hz / uniform(count, 1500, 12000)) ** 2)
    wet = torch.pow(10, uniform(count, -18, 8) / 20) * chance(count, 0.8)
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
    hum = sum(uniform(count, 0, 1) ** 3 * torch.sin(h * mains) / h**0.5 for h in range(1, 9))
    since = time - uniform(count, 0, length / RATE)
    thump = (since > 0) * torch.exp(-since.abs() / uniform(count, 0.005, 0.15))
    loudness = torch.pow(10, uniform(count, 0, 2)) * chance(count, 0.3)
    return steady + hum * 2 * chance(count, 0.4) + rough * thump * loudness


def decibels(count: int, low: float, high: float) -> Tensor:
    return torch.pow(10, uniform(count, low, high) / 20)


def microphone(count: int, size: int) -> Tensor:
    """Coloured, and now and then as narrow as a telephone."""
    hz = torch.linspace(0, RATE / 2, size // 2 + 1)
    low_hz, steepness = 1 + 350 * uniform(count, 0, 1) ** 4, uniform(count, 1, 4)
    high_hz = torch.where(chance(count, 0.15) > 0, uniform(count, 3000, 7000), 7900)
    band = (1 + (low_hz / (hz + 1)) ** steepness) * (1 + (hz / high_hz) ** 24)
    return minimum_phase(colour(count, size, 3.5) / band + 1e-4)


def minimum_phase(gains: Tensor) -> Tensor:
    """A filter with these gains that sounds nothing early, which would give attacks away."""
    cepstrum = torch.fft.irfft(gains.log())
    cepstrum[:, 1 : gains.shape[1] - 1] *= 2
    cepstrum[:, gains.shape[1] :] = 0
    return torch.fft.rfft(cepstrum).exp()


def overload(sound: Tensor) -> Tensor:
    """Some recorders level their input, and some clip."""
    count, length = sound.shape
    power = avg_pool1d(pad(sound.square(), (4000, 0))[:, None], 4000, 200)
    gain = interpolate(
        (power + 0.01) ** -uniform(count, 0.1, 0.35)[..., None], length, mode="linear"
    )
    sound = torch.where(chance(count, 0.12) > 0, sound * gain[:, 0], sound)
    limit = sound.abs().amax(1, keepdim=True) * decibels(count, -18, 0) ** chance(count, 0.06)
    return sound.clamp(-limit, limit)


def record(dry: Tensor, spill: Tensor) -> Tensor:
    """`spill` comes from further off: duller, and all echo."""
    count, length = dry.shape
    size = 1 << (length + 2 * RATE).bit_length()
    hz = torch.linspace(0, RATE / 2, size // 2 + 1)
    room = response(count, size)
    room = room * room.abs().square().mean(1, keepdim=True).rsqrt()
    wall = room.roll(1, 0) / (1 + 1j * hz / (300 * decibels(count, 0, 26)))
    spectrum = torch.fft.rfft(dry, size) * room + torch.fft.rfft(spill, size) * wall
    wet = torch.fft.irfft(spectrum * microphone(count, size))[:, :length]
    level = decibels(count, -70, -12) * chance(count, 0.88)
    plugged_in = torch.arange(length) > uniform(count, 0, length) * chance(count, 0.2)
    return overload(wet + level * noise(count, length, size) * plugged_in)
