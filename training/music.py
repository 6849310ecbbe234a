"""Notes to play: random music, tonal enough to share partials as real music does, or excerpts."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from reel import Table

RHYTHMS = ([1], [1, 1, 2], [2], [1, 2, 3, 4], [4, 2, 8])
SCALES = ([0, 2, 4, 5, 7, 9, 11], [0, 2, 3, 5, 7, 8, 11], list(range(12)))


@dataclass
class Note:
    start_s: float
    end_s: float  # When the sound is released, by key or pedal
    pitch: int
    velocity: int
    cents: float = 0.0


@dataclass
class Passage:
    """What the voices of a few seconds of music have in common."""

    start_s: float
    end_s: float
    step_s: float  # The shortest note value
    scale: list[int]
    roots: list[int]  # A scale degree for each chord
    chord_steps: int
    velocity: float
    pedalled: bool
    rhythm: list[int] | None  # Lengths in steps, if the voices move together

    def pitches(self, step: int, in_chord: bool) -> list[int]:
        root = self.roots[step // self.chord_steps % len(self.roots)]
        chord = [self.scale[(root + i) % len(self.scale)] for i in (0, 2, 4, 6)[: 3 + root % 2]]
        return [p for p in range(21, 109) if p % 12 in (chord if in_chord else self.scale)]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def passages(rng: Generator, start_s: float, end_s: float, fastest_s: float) -> list[Passage]:
    found = []
    while start_s < end_s - 2:
        stop_s = min(start_s + rng.uniform(2, 7), end_s - 1)
        key = int(rng.integers(12))
        scale = [(key + degree) % 12 for degree in SCALES[rng.choice(3, p=[0.5, 0.35, 0.15])]]
        step_s = log_uniform(rng, fastest_s, 0.4 + 2 * fastest_s)
        roots = [int(root) for root in rng.integers(len(scale), size=8)]
        chord_steps = int(rng.choice([2, 4, 6, 8, 12, 16]))
        pedalled = rng.random() < 0.6
        velocity = rng.uniform(28, 100)
        rhythm = list(rng.choice(RHYTHMS[rng.integers(4)], 8)) if rng.random() < 0.3 else None
        found.append(
            Passage(start_s, stop_s, step_s, scale, roots, chord_steps, velocity, pedalled, rhythm)
        )
        start_s = stop_s + (rng.uniform(0.3, 3) if rng.random() < 0.22 else 0)
    return found


def voice(rng: Generator, passage: Passage, centre: float, chords: bool) -> list[Note]:
    """One line, or one hand if it may play `chords`."""
    moves = [[-1, 1, -1, 1, -2, 2, 0], [-3, -2, -1, 1, 2, 3], [0, 0, 0, 1, -1], [-7, -4, 1, 4, 7]]
    motif = rng.choice(moves[rng.choice(4, p=[0.45, 0.3, 0.13, 0.12])], size=rng.integers(2, 12))
    if rng.random() < 0.06:
        motif = np.array([1, -1])  # A trill
    lengths = RHYTHMS[rng.integers(len(RHYTHMS))]
    in_chord = rng.random() < 0.5
    size = int(rng.choice([1, 2, 3, 4], p=[0.55, 0.2, 0.17, 0.08])) if chords else 1
    octaves = chords and rng.random() < 0.15
    held = rng.uniform(0.3, 0.9) if rng.random() < 0.3 else rng.uniform(0.95, 1.1)
    velocity = passage.velocity + rng.normal(0, 9)
    jitter_s = rng.uniform(0.002, 0.014 if chords else 0.025)

    notes: list[Note] = []
    step, count, pitch = 0, 0, centre
    while (start_s := passage.start_s + step * passage.step_s) < passage.end_s - 0.05:
        length = passage.rhythm[count % 8] if passage.rhythm else rng.choice(lengths)
        allowed = passage.pitches(step, in_chord or size > 1)
        move = int(motif[count % len(motif)])
        if abs(pitch - centre) > 10:
            move = abs(move) * (1 if pitch < centre else -1)
        nearest = min(range(len(allowed)), key=lambda i: abs(allowed[i] - pitch))
        index = min(max(nearest + move, size), len(allowed) - 1)
        pitch = allowed[index]
        end_s = start_s + length * passage.step_s * held
        if chords and passage.pedalled:
            lift = -(-(step + length) // passage.chord_steps) * passage.chord_steps
            end_s = passage.start_s + lift * passage.step_s + 0.03
        if rng.random() > 0.06:
            for p in {*allowed[index - size + 1 : index + 1], max(21, pitch - 12 * octaves)}:
                onset_s = max(0.0, start_s + rng.normal(0, jitter_s))
                release_s = max(min(end_s, passage.end_s + 0.05), onset_s + 0.04)
                loudness = min(max(velocity + rng.normal(0, 7), 12), 127)
                notes.append(Note(onset_s, release_s, p, int(loudness)))
        step, count = step + length, count + 1
    return notes


def keyboard(rng: Generator, music: list[Passage]) -> list[Note]:
    notes = []
    for passage in music:
        hands = rng.choice([1, 2, 3], p=[0.15, 0.6, 0.25])
        shift = rng.normal(0, 7)
        for centre in rng.permutation([74, 48, 62])[:hands]:
            notes += voice(rng, passage, centre + shift + rng.normal(0, 6), chords=True)
    return cut_at_next(notes, same_pitch=True)


def line(rng: Generator, music: list[Passage], centre: float) -> list[Note]:
    notes = [n for p in music for n in voice(rng, p, centre + rng.normal(0, 3), chords=False)]
    return cut_at_next(notes, same_pitch=False)


def excerpt(rng: Generator, piece: Table, seconds: float) -> list[list[Note]]:
    """The parts of a stretch of a real piece, in another key and tempo."""
    stretch, shift = log_uniform(rng, 0.7, 1.6) / 1000, int(rng.integers(-5, 6))
    first_ms = rng.uniform(0, max(piece[-1, 0] - seconds / stretch, 1))
    parts: dict[int, list[Note]] = {}
    for start_ms, end_ms, pitch, velocity, channel in piece[piece[:, 0] > first_ms].tolist():
        start_s = (start_ms - first_ms) * stretch + 0.5 + rng.normal(0, 0.01)
        if start_s > seconds - 1:
            break
        if 24 <= pitch + shift <= 104:
            end_s = start_s + min(max((end_ms - start_ms) * stretch, 0.06), 4)
            note = Note(start_s, end_s, pitch + shift, int(velocity * rng.uniform(0.6, 1)) + 10)
            parts.setdefault(channel, []).append(note)
    return [cut_at_next(notes, same_pitch=True) for notes in parts.values()]


def cut_at_next(notes: list[Note], same_pitch: bool) -> list[Note]:
    """Ends each note where the next one starts, and drops those left too short to play."""
    next_start_s: dict[int, float] = {}
    kept = []
    for note in sorted(notes, key=lambda n: -n.start_s):
        key = note.pitch if same_pitch else 0
        note.end_s = min(note.end_s, next_start_s.get(key, np.inf) - 0.003)
        if note.end_s - note.start_s > 0.03:
            kept.append(note)
            next_start_s[key] = note.start_s
    return kept[::-1]
