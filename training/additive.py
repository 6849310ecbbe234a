"""Random synthetic instruments, for more timbres and more legato than soundfonts have."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from layout import RATE
from music import Note, log_uniform
from reel import Samples

Curve = NDArray[np.float64]
CONTROL = 32  # Samples between points of a control curve
TOP_HZ = 7700


def hertz(pitch: Curve | float) -> Curve:
    return np.asarray(440 * 2 ** ((pitch - 69) / 12))


def wobble(rng: Generator, count: int, width: float) -> Curve:
    """Smooth noise of unit deviation."""
    noise = gaussian_filter1d(rng.standard_normal(count), width)
    return np.asarray(noise * np.sqrt(3.5 * width))


def body(rng: Generator, depth_db: float) -> Curve:
    """A resonating body's gain at every hertz."""
    curve = depth_db * (wobble(rng, 160, 8) + rng.uniform(0.2, 0.8) * wobble(rng, 160, 0.7))
    gain_db = np.interp(np.arange(RATE), np.geomspace(30, 8000, 160), curve)
    return np.asarray(10 ** (gain_db / 20) * (np.arange(RATE) < TOP_HZ))


def burst(rng: Generator, count: int, pole: float) -> Samples:
    """Noise of about unit level: dull for a pole near 1, hissing for one below 0."""
    noise = lfilter([np.sqrt(1 - pole**2)], [1, -pole], rng.standard_normal(count))
    return np.asarray(noise, np.float32)


def ring(rng: Generator, sound: Samples, low_hz: float, high_hz: float, width: float) -> Samples:
    """Through a random resonance, at unit level."""
    angle = 2 * np.pi * log_uniform(rng, low_hz, high_hz) / RATE
    radius = np.exp(-angle * width)
    rung = lfilter([1, 0, -1], [1, -2 * radius * np.cos(angle), radius**2], sound)
    return np.asarray(rung / rung.std(), np.float32)


class Struck:
    """Stiff strings with beating unisons, a two-stage decay, a hammer's knock and dampers."""

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self.body = body(rng, rng.uniform(1, 5))
        self.stiffness = log_uniform(rng, 1e-4, 6e-4)
        self.slope = rng.uniform(0.5, 1.6)
        self.decay_s = log_uniform(rng, 0.6, 2.5)
        self.knock = log_uniform(rng, 0.02, 0.3)
        self.strings: dict[int, Samples] = {}

    def string(self, pitch: int, cents: float) -> Samples:
        """The dull and the bright share of a note."""
        rng, time = self.rng, np.arange(3 * RATE, dtype=np.float32) / RATE
        slow = time[::CONTROL]
        stiffness = self.stiffness * 2 ** (max(pitch - 60, -14) / 9)
        shares = np.zeros((2, len(time)), np.float32)
        for h in range(1, 28):
            hz = float(hertz(pitch + cents / 100) * h * np.sqrt(1 + stiffness * (h * h - 1)))
            if hz > TOP_HZ:
                break
            level = self.body[int(hz)] * h**-self.slope * 10 ** rng.normal(0, 0.2)
            level *= hz**2 / (hz**2 + 110**2)
            decay_s = self.decay_s / (0.5 + hz / 700) * log_uniform(rng, 0.7, 1.4)
            envelope = 0.8 * np.exp(-3 * slow / decay_s) + 0.2 * np.exp(-slow / decay_s / 2)
            envelope *= 1 + rng.uniform(0, 0.7) * np.cos(slow * hz * rng.uniform(0.001, 0.012))
            wave = np.sin(time * np.float32(2 * np.pi * hz) + np.float32(rng.uniform(0, 7)))
            wave *= np.repeat((level * envelope).astype(np.float32), CONTROL)
            dull = np.float32(1 / (1 + ((h - 1) * hz / 3000) ** 2))
            shares[0] += dull * wave
            shares[1] += (1 - dull) * wave
        shares[0] += self.knock * burst(rng, len(time), 0.93) * np.exp(-time / 0.03)
        rise_s = log_uniform(rng, 0.001, 0.004) * 2 ** ((60 - pitch) / 30)
        return np.asarray(shares * (1 - np.exp(-time / rise_s)) * (1 - time / 3), np.float32)

    def play(self, notes: list[Note], count: int) -> Samples:
        out = np.zeros(count + 4 * RATE, np.float32)
        damper = np.exp(
            -np.arange(RATE // 2, dtype=np.float32) / RATE / self.rng.uniform(0.02, 0.1)
        )
        for note in notes:
            if note.pitch not in self.strings:
                self.strings[note.pitch] = self.string(note.pitch, note.cents)
            held = round((note.end_s - note.start_s) * RATE)
            dull, bright = self.strings[note.pitch][:, : held + len(damper)]
            force = note.velocity / 100
            wave = (dull + bright * force**2) * force**1.7
            wave[held:] *= damper[: len(wave[held:])]
            first = round(note.start_s * RATE)
            out[first : first + len(wave)] += wave
        return out[:count]


def phrasing(rng: Generator, notes: list[Note], points: int, sung: bool) -> tuple[Curve, ...]:
    """Pitch, loudness and breath noise at the control rate."""
    rate = RATE / CONTROL
    pitch, loudness, breath = np.full(points, 60.0), np.zeros(points), np.zeros(points)
    vibrato = rng.uniform(0, 1.1) if sung else rng.choice([0.02, rng.uniform(0.1, 0.4)])
    attack_s, slurs = log_uniform(rng, 0.008, 0.08), rng.uniform(0, 0.9)
    noisiness = log_uniform(rng, 0.02, 0.5)
    for before, note in zip([Note(-1, -1, 0, 0), *notes], notes, strict=False):
        first, end = round(note.start_s * rate), round(note.end_s * rate) + 2
        time = np.arange(end - first) / rate
        joined = note.start_s - before.end_s < 0.02 and note.pitch != before.pitch
        slurred = joined and rng.random() < slurs
        scoop = rng.normal(-0.6, 0.8) if sung else rng.normal(0, 0.2)
        swing = np.sin(2 * np.pi * rng.uniform(5, 7) * time + rng.uniform(0, 7))
        offset = vibrato * swing * np.minimum(time / 0.25, 1) + scoop * np.exp(-time / 0.05)
        lead = 0 if note.start_s - before.end_s < 0.05 else min(first, 20)
        pitch[first - lead : end + 150] = note.pitch + note.cents / 100
        pitch[first:end] += offset
        rise = 1 - rng.uniform(0, 0.6) * np.exp(-time / 0.03)
        if not slurred:
            rise = 1 - np.exp(-time / attack_s / log_uniform(rng, 0.6, 1.6))
            gap = loudness[max(first - int(rng.integers(5, 45 if sung else 20)), 0) : first]
            gap *= np.linspace(1, 0.05, len(gap)) ** 2
            noise_at = max(first - (len(gap) if sung else 0), 0)  # A consonant precedes its vowel
            breath[noise_at : noise_at + max(len(gap), 1)] = (
                noisiness * rng.random() * note.velocity / 100
            )
        swell = np.exp(rng.normal(0, 0.5) * time / max(time[-1], 0.4))
        loudness[first:end] = note.velocity / 100 * rise * swell
        loudness[end : end + 150] = loudness[end - 1] * np.exp(-np.arange(150) / rng.uniform(5, 30))
    glide = rng.uniform(4, 14) if sung else rng.uniform(0.5, 3)
    pitch = gaussian_filter1d(pitch, glide) + wobble(rng, points, 12) * (0.12 if sung else 0.03)
    loudness = gaussian_filter1d(loudness, 1) * np.exp(0.1 * wobble(rng, points, 20))
    return pitch, loudness, breath + loudness * log_uniform(rng, 0.003, 0.05)


def sustained(rng: Generator, notes: list[Note], count: int) -> Samples:
    """A bowed, blown or sung line."""
    points, sung = count // CONTROL, rng.random() < 0.3
    pitch, loudness, breath = (c[:points] for c in phrasing(rng, notes, points + 1000, sung))
    hz = hertz(pitch)
    turns = np.cumsum(np.repeat(hz / RATE, CONTROL))
    phase = (2 * np.pi * (turns - np.floor(turns))).astype(np.float32)
    bodies = np.stack([body(rng, rng.uniform(2, 7)) for _ in range(2)])
    vowel = np.clip(0.5 + wobble(rng, points, 40), 0, 1) if sung else np.zeros(points)
    slope, even = rng.uniform(0.5, 2.2), rng.choice([1, 1, 1, 0.15])
    radiates_hz = log_uniform(rng, 50, 450)
    out = burst(rng, count, rng.uniform(-0.7, 0.8)) * np.repeat(breath.astype(np.float32), CONTROL)
    for h in range(1, min(24, int(TOP_HZ / np.median(hz)) + 4)):
        gains = bodies[:, np.minimum(h * hz, RATE - 1).astype(int)]
        level = (gains[0] + vowel * (gains[1] - gains[0])) * h**-slope * (1 if h % 2 else even)
        level *= loudness ** (1 + 0.05 * min(h, 10)) / (1 + (radiates_hz / (h * hz)) ** 2)
        level *= np.exp(0.2 * wobble(rng, points, 10))
        out += np.sin(phase * np.float32(h)) * np.repeat(level.astype(np.float32), CONTROL)
    return out
