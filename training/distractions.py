"""Sound that is not notes: talk, applause, drums, a metronome and other clatter."""

import numpy as np
from numpy.random import Generator
from scipy.signal import fftconvolve

import voice
from additive import burst, ring
from layout import RATE
from material import Material
from music import log_uniform
from reel import FINE, Reel, Samples, add, read_at
from sampler import fade


def any_clip(rng: Generator, source: Reel) -> Samples:
    clip = source.clip(int(rng.integers(len(source.tables["clips"]))))
    return read_at(clip, np.arange(0, len(clip), FINE * log_uniform(rng, 0.8, 1.25)))


def talk(rng: Generator, material: Material, count: int) -> Samples:
    kinds = rng.choice(["talk", "syllables"], rng.choice([1, 1, 1, 1, 2, 3]), p=[0.7, 0.3])
    voices = [voice.talk(rng, material.pick(rng, kind), count) for kind in kinds]
    return np.asarray(sum(one / one.std() for one in voices), np.float32)


def applause(rng: Generator, _: Material, count: int) -> Samples:
    out, claps_a_second = np.zeros(count, np.float32), log_uniform(rng, 0.5, 60)
    for _hands in range(6):
        clap = ring(rng, burst(rng, 800, 0) * fade(800, rng.uniform(0.002, 0.012)), 600, 3000, 0.2)
        times = (rng.random(count) < claps_a_second / RATE) * rng.lognormal(0, 0.6, count)
        out += fftconvolve(times.astype(np.float32), clap)[:count]
    return out


def drums(rng: Generator, material: Material, count: int) -> Samples:
    out, step_s = np.zeros(count, np.float32), log_uniform(rng, 0.1, 0.3)
    kit = material.pick(rng, "hits")
    for _ in range(rng.integers(1, 6)):
        hit = any_clip(rng, kit) * np.float32(rng.uniform(0.3, 1))
        bar = rng.random(16) < rng.uniform(0.1, 0.7)
        for step in np.flatnonzero(np.resize(bar, int(count / RATE / step_s))):
            add(out, int(step * step_s * RATE), hit * np.float32(rng.uniform(0.6, 1)))
    return out


def metronome(rng: Generator, _: Material, count: int) -> Samples:
    """Clicks, wood blocks or short beeps."""
    out, envelope = np.zeros(count, np.float32), fade(2000, log_uniform(rng, 0.002, 0.025))
    width = log_uniform(rng, 0.001, 0.1)
    ticks = [ring(rng, burst(rng, 2000, 0) * fade(2000, 0.001), 600, 3500, width) for _ in range(2)]
    for beat, first in enumerate(range(0, count, int(rng.uniform(0.3, 1.2) * RATE))):
        add(out, first, ticks[beat % 4 > 0] * envelope)
    return out


def clatter(rng: Generator, material: Material, count: int) -> Samples:
    """Recorded noises, coughs and rustles."""
    out, first = np.zeros(count, np.float32), 0
    while first < count:
        if rng.random() < 0.5:
            sound = any_clip(rng, material.pick(rng, "ambience"))
        else:
            cough = burst(rng, RATE // 2, 0.7) * fade(RATE // 2, rng.uniform(0.03, 0.15))
            sound = ring(rng, cough, 250, 900, 0.2) + ring(rng, cough, 900, 3000, 0.2)
        add(out, first, sound / sound.std() * np.float32(log_uniform(rng, 0.3, 1)))
        first += int(len(sound) * rng.uniform(0.7, 2))
    return out


def timpani(rng: Generator, material: Material, count: int) -> Samples:
    """Rolls and strokes."""
    out, now_s, drum = np.zeros(count, np.float32), 0.0, material.pick(rng, "timpani")
    while now_s < count / RATE:
        hit, step_s = any_clip(rng, drum), rng.choice([0.07, 0.09, 0.25, 0.5])
        for _ in range(rng.integers(1, 20)):
            add(out, int(now_s * RATE), hit * np.float32(rng.uniform(0.5, 1) * step_s**0.5))
            now_s += step_s * rng.uniform(0.9, 1.1)
        now_s += rng.uniform(0, 3)
    return out


def distraction(rng: Generator, material: Material, count: int) -> Samples:
    makers = [talk, applause, drums, metronome, clatter]
    return makers[rng.choice(5, p=[0.5, 0.1, 0.2, 0.08, 0.12])](rng, material, count)
