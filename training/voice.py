"""Sings and talks with recorded syllables, by overlapping their pitch periods at a new pace.

Talk is remade in the same way as song, or the network would tell them apart by the remaking.
"""

from functools import cache

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d
from scipy.signal import resample_poly

from additive import CONTROL, Curve, burst, hertz, ring, wobble
from layout import RATE
from music import Note, log_uniform
from reel import FINE, Reel, Samples, add

POINTS = RATE / CONTROL  # Of a control curve, in a second


@cache
def bell(half: int) -> Samples:
    return np.hanning(2 * half).astype(np.float32)


def usual_pitch(speaker: Reel) -> float:
    periods = speaker.tables["marks"][:, 1]
    return float(69 + 12 * np.log2(RATE / np.median(periods[periods > 0]) / 440))


def overlap(rng: Generator, speaker: Reel, places: Curve, pitch: Curve, gain: Curve) -> Samples:
    """At each control point: where on the reel to read, at what pitch, and how loudly."""
    marks = speaker.tables["marks"]
    places = np.clip(places, marks[0, 0], marks[-1, 0])
    nearest = marks[np.searchsorted(marks[:, 0], places)] * FINE
    pace = int(rng.integers(18, 22))  # Samples made for every ten kept, which moves the formants
    periods = (pace / 10 * RATE / hertz(pitch)).tolist()
    centres = np.where(nearest[:, 1] > 0, nearest[:, 0], (places * FINE).astype(int)).tolist()
    own, gains = nearest[:, 1].tolist(), gain.tolist()
    shakes = rng.normal(1, log_uniform(rng, 0.01, 0.08), len(places)).tolist()
    out = np.zeros(len(places) * CONTROL * pace // 10 + 2000, np.float32)
    now = 1000.0
    while (point := int(now * 10 / pace / CONTROL)) < len(places):
        step = periods[point] if own[point] else 80
        half = min(own[point], int(1.5 * step)) or 80
        if gains[point] > 1e-4:
            grain = speaker.samples[centres[point] - half : centres[point] + half] * bell(half)
            out[int(now) - half : int(now) + half] += grain * (gains[point] * shakes[point])
        now += step * (0.95 + 0.05 * shakes[point])
    sound = resample_poly(out, 10, pace)[: len(places) * CONTROL]
    level = np.sqrt(gaussian_filter1d(np.square(sound).reshape(-1, CONTROL).mean(1), 4))
    breath = np.repeat(level * log_uniform(rng, 0.005, 0.1), CONTROL)
    return np.asarray(sound + breath * burst(rng, len(sound), 0.6), np.float32)


def vowel_gain(speaker: Reel, first: int, last: int) -> float:
    return float(1 / (speaker.samples[FINE * first : FINE * last].std() + 1e-3))


def melody(rng: Generator, notes: list[Note], points: int) -> Curve:
    """The pitch of a singer, trained or not, who scoops, overshoots, sags and wavers."""
    sloppy = log_uniform(rng, 0.3, 1.5)
    vibrato = rng.uniform(0.1, 1) if rng.random() < 0.45 else 0
    pitch, early = np.full(points + 4000, 60.0), rng.uniform(2, 35)
    for before, note in zip([Note(-1, -1, 0, 0), *notes], notes, strict=False):
        first, count = round(note.start_s * POINTS), round((note.end_s - note.start_s) * POINTS)
        time = np.arange(count + 150) / POINTS
        curve = sloppy * rng.normal(-0.9, 1) * np.exp(-time / log_uniform(rng, 0.02, 0.13))
        curve += sloppy * rng.normal(0, 0.3) * np.minimum(time * POINTS / count - 0.5, 0.5)
        curve += (
            sloppy * rng.normal(-0.5, 0.8) * np.exp(np.minimum(time - count / POINTS, 0) / 0.04)
        )
        swing = np.sin(rng.uniform(30, 42) * time + rng.uniform(0, 7))
        curve += vibrato * swing * np.minimum(time / rng.uniform(0.05, 0.5), 1)
        curve += note.pitch + note.cents / 100
        lead = int(early * rng.uniform(0, 1.5)) if note.start_s - before.end_s < 0.05 else 60
        pitch[max(first - lead, 0) : first] = curve[0]
        pitch[first:][: len(curve)] = curve
    waver = sloppy * (0.12 * wobble(rng, points, 25) + 0.06 * wobble(rng, points, 4))
    return np.asarray(gaussian_filter1d(pitch[:points], log_uniform(rng, 4, 24)) + waver)


def sing(rng: Generator, speaker: Reel, notes: list[Note], count: int) -> Samples:
    """A note starts with its vowel. The consonant takes its time from the note before."""
    points = count // CONTROL
    syllables = speaker.tables["syllables"]
    syllables = syllables[rng.integers(len(syllables), size=rng.choice([1, 7, 50, 50]))]
    places, gain = np.full(points + 4000, 1000.0), np.zeros(points + 4000)
    melismas, reached, vowel_end = rng.uniform(0, 0.8) ** 2, 0.0, 0
    for before, note in zip([Note(-1, -1, 0, 0), *notes], notes, strict=False):
        first, end = round(note.start_s * POINTS), round(note.end_s * POINTS) + 2
        if note.start_s - before.end_s < 0.03 and rng.random() < melismas:
            dip = rng.uniform(0.4 if note.pitch == before.pitch else 0, 0.8) ** 2
            gain[max(first - 30, 0) : first] *= 1 - dip * np.linspace(0, 1, min(first, 30))
        else:
            start, reached, vowel_end, stop = syllables[rng.integers(len(syllables))]
            level = vowel_gain(speaker, int(reached), vowel_end)
            room = 0.4 * (note.start_s - before.start_s) * POINTS
            lead = max(int(min((reached - start) / CONTROL * rng.uniform(0.6, 1.3), room)), 4)
            lead = min(lead, first)
            places[first - lead : first] = np.linspace(start, reached, lead)
            gain[first - lead : first] = level * note.velocity / 100
            gain[max(first - lead - 8, 0) : first - lead + 4] *= min(rng.uniform(0, 1.5), 1)
        age = np.arange(end - first) * CONTROL
        left = (vowel_end - reached) * rng.uniform(0.5, 1) + 1
        places[first:end] = reached + left * (0.5 * np.tanh(2 * age / left) + 0.5 * age / age[-1])
        reached = places[end - 1]
        swell = np.exp(rng.normal(0, 0.4) * age / max(age[-1], 0.4 * RATE))
        gain[first:end] = level * note.velocity / 100 * swell
        places[end : end + 50] = np.linspace(reached, stop, 50)
        gain[end : end + 50] = gain[end - 1] * np.linspace(1, 0, 50) ** 2
    gain = gaussian_filter1d(gain[:points], 3) * np.exp(0.1 * wobble(rng, points, 20))
    sung = overlap(rng, speaker, places[:points], melody(rng, notes, points), gain)
    for before, note in zip(notes, notes[1:], strict=False):
        if (rest := int(min(note.start_s - before.end_s - 0.05, 0.45) * RATE)) > 1500:
            breath = ring(rng, burst(rng, rest, 0), 900, 2500, 0.15) * np.hanning(rest).astype(
                np.float32
            )
            add(sung, int(note.start_s * RATE) - rest - 600, breath * log_uniform(rng, 0.005, 0.15))
    return sung


def talk(rng: Generator, speaker: Reel, count: int) -> Samples:
    points, syllables = count // CONTROL, speaker.tables["syllables"]
    pace, index = log_uniform(rng, 0.7, 1.25), int(rng.integers(len(syllables)))
    places: list[float] = []
    gains: list[float] = []
    while len(places) < points:
        index += 1
        start, first, last, stop = syllables[index % len(syllables)]
        level = vowel_gain(speaker, first, last) ** 0.6 * 10 ** rng.normal(0, 0.1)
        vowel = min(last - first, log_uniform(rng, 0.08, 0.25) * RATE)
        for a, b, length in (start, first, first - start), (first, last, vowel), (last, stop, 800):
            steps = int(min(length, b - a) / CONTROL / pace)
            places += np.linspace(a, b, steps).tolist()
            gains += [level] * steps
        if rng.random() < 0.08:
            pause = int(log_uniform(rng, 0.1, 1) * POINTS)
            places, gains = places + [stop] * pause, gains + [0.0] * pause
    marks = speaker.tables["marks"]
    voiced = marks[marks[:, 1] > 0]
    own = 69 + 12 * np.log2(RATE / np.interp(places[:points], *voiced.T) / 440)
    usual = usual_pitch(speaker)
    pitch = gaussian_filter1d(np.clip(own - usual, -8, 8), 3) * rng.uniform(0.7, 1.3)
    pitch += usual + rng.uniform(-3, 4) + rng.uniform(0, 1.2) * wobble(rng, points, 50)
    gain = gaussian_filter1d(np.array(gains[:points]), 2)
    return overlap(rng, speaker, np.array(places[:points]), pitch, gain)
