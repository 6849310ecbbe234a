"""Plays notes on the sampled instruments, each time with another touch."""

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from additive import Curve, wobble
from layout import RATE
from music import Note, log_uniform
from reel import FINE, Reel, Samples, add, read_at


def choose(rng: Generator, instrument: Reel, pitch: float, velocity: int) -> tuple[Samples, float]:
    """A clip near a pitch and velocity at unit level, and the step that reads it at that pitch."""
    pitches, velocities = instrument.tables["keys"].T
    index = int(np.argmin(np.abs(pitches - pitch) + np.abs(velocities - velocity) / 20))
    clip = instrument.clip(index)
    level = clip[: FINE * RATE // 3].std() * 10 ** rng.normal(0, 0.08)
    return clip / np.float32(level), FINE * 2.0 ** (-pitches[index] / 12)


def fade(count: int, seconds: float) -> Samples:
    return np.asarray(np.exp(np.arange(count, dtype=np.float32) / -float(seconds * RATE)))


def struck(rng: Generator, instrument: Reel, notes: list[Note], count: int) -> Samples:
    """Reading from the samples of other keys, with new unisons and decays, makes a new piano."""
    shift, stretch = rng.uniform(-3, 4), rng.uniform(-0.002, 0.005)
    tilt, touch = rng.normal(-0.1, 0.15), rng.uniform(1.2, 2.2)
    decay_s, unison = log_uniform(rng, 1, 30), rng.uniform(0, 0.8) * (rng.random() < 0.5)
    damper = fade(RATE // 2, log_uniform(rng, 0.015, 0.15))
    dulling = rng.uniform(0, 0.8)
    strings: dict[tuple[int, int], Samples] = {}
    out = np.zeros(count, np.float32)
    for note in notes:
        key = note.pitch, note.velocity // 20
        if key not in strings:
            clip, step = choose(rng, instrument, note.pitch + shift, note.velocity)
            step *= 2 ** ((note.pitch + note.cents / 100 + stretch * (note.pitch - 66)) / 12)
            wave = read_at(clip, step * np.arange(4 * RATE))
            if unison:
                twin = read_at(clip, step * (1 + rng.uniform(0, 0.003)) * np.arange(len(wave)))
                add(wave, 0, np.float32(unison) * twin)
            pole = np.float32(dulling * max(1 - note.velocity / 100, 0))
            wave = lfilter([1 - pole], [np.float32(1), -pole], wave)
            dying = np.minimum(np.linspace(3, 0, len(wave), dtype=np.float32), 1)
            strings[key] = wave * fade(len(wave), decay_s) * dying
        held = round((note.end_s - note.start_s) * RATE)
        gain = (note.velocity / 100) ** touch * 2 ** (tilt * (note.pitch - 60) / 12)
        wave = strings[key][: held + len(damper)] * np.float32(gain)
        wave[held:] *= damper[: len(wave[held:])]
        add(out, round(note.start_s * RATE), wave)
    return out


def prolong(clip: Samples, count: int) -> Samples:
    """Repeats the steady part, fading each turn into the next."""
    steady = clip[len(clip) // 3 : -FINE * 400]
    ramp = np.sqrt(np.linspace(0, 1, len(steady) // 3, dtype=np.float32))
    turn = steady[: -len(ramp)].copy()
    turn[: len(ramp)] = turn[: len(ramp)] * ramp + steady[-len(ramp) :] * ramp[::-1]
    head = clip[: -FINE * 400 - len(ramp)]
    return np.concatenate([head, *[turn] * (max(count - len(head), 0) // len(turn) + 1)])


def sustained(rng: Generator, instrument: Reel, notes: list[Note], count: int) -> Samples:
    """Bowed or blown: with slurs, slides, soft attacks, swells, vibrato and tremolo."""
    shift, slurs = rng.uniform(-2, 3), rng.uniform(0, 1) * (rng.random() < 0.75)
    vibrato, slides = rng.uniform(0, 0.4) * (rng.random() < 0.5), rng.uniform(0, 0.5) ** 2
    tremolo = rng.uniform(0.2, 0.7) * (rng.random() < 0.08)
    attack_s, release_s = log_uniform(rng, 0.001, 0.06), log_uniform(rng, 0.01, 0.08)
    out = np.zeros(count, np.float32)
    for before, note in zip([Note(-1, -1, 0, 0), *notes], notes, strict=False):
        is_joined = abs(note.start_s - before.end_s) < 0.03 and note.pitch != before.pitch
        is_slurred = is_joined and rng.random() < slurs
        held = round((note.end_s - note.start_s) * RATE)
        time: Curve = np.arange(0, held + 5 * release_s * RATE + 32, 32) / RATE
        slide = np.clip(before.pitch - note.pitch, -4, 4) * (is_slurred and rng.random() < slides)
        pitch = (slide + rng.normal(0, 0.15)) * np.exp(-time / rng.uniform(0.01, 0.04))
        pitch += vibrato * np.sin(rng.uniform(30, 44) * time) * np.minimum(time / 0.2, 1)
        pitch += note.pitch + note.cents / 100 + 0.03 * wobble(rng, len(time), 20)
        rise_s = rng.uniform(0.005, 0.03) if is_slurred else attack_s * log_uniform(rng, 0.5, 2)
        gain = (1 - np.exp(-(time + 0.001) / rise_s)) * (note.velocity / 100) ** 1.3
        gain *= np.exp(rng.normal(0, 0.5) * time / max(time[-1], 0.5))
        gain *= np.exp(tremolo * wobble(rng, len(time), 7) + 0.06 * wobble(rng, len(time), 30))
        gain *= np.exp(-np.maximum(time - held / RATE, 0) / release_s)
        clip, step = choose(rng, instrument, note.pitch + shift, note.velocity)
        places = np.cumsum(np.repeat(step * 2 ** (pitch / 12), 32))
        places += is_slurred * rng.uniform(0.1, 0.5) * FINE * RATE
        wave = read_at(prolong(clip, int(places[-1]) + 2), places)
        envelope = np.interp(np.arange(len(wave)) / RATE, time, gain).astype(np.float32)
        add(out, round((note.start_s - is_slurred * rise_s / 2) * RATE), wave * envelope)
    return out
