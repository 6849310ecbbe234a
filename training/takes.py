"""Labelled synthetic recordings, a minute each."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.signal import resample_poly

import additive
import music
from additive import Samples
from layout import AGE_STARTS, HELD, HOP, LOWEST_PITCH, OFF, PITCHES, RATE
from music import Note

TAKE_S = 60
TAKES = 8  # For each start of FluidSynth, which is slow to load a soundfont
PIANOS = [0, 0, 0, 1]
OTHER_STRUCK = [2, 4, 6, 11, 12, 16, 19, 21, 24, 25, 27, 45, 46]
# General MIDI programs, by the middle of their range
SUSTAINED = {
    76: [40, 40, 68, 72, 73, 73, 74],
    66: [40, 41, 52, 53, 56, 64, 65, 69, 71, 71],
    56: [41, 42, 48, 52, 57, 60, 66, 71],
    46: [42, 42, 43, 57, 58, 67, 70, 70],
}

Track = tuple[int, list[Note]]  # A program and its notes
Take = tuple[NDArray[np.float16], NDArray[np.uint8], NDArray[np.int8]]


def compose(rng: Generator, piano_share: float) -> list[Track]:
    """A keyboard, a few lines, or a line with a keyboard."""
    cents = rng.normal(0, 8) if rng.random() < 0.75 else rng.uniform(-58, 58)
    struck = rng.random() < piano_share
    passages = music.passages(rng, 0.5, TAKE_S - 1, struck)
    lines = 0 if struck else rng.choice([1, 2, 4], p=[0.6, 0.1, 0.3])
    tracks = []
    for centre in rng.permutation(list(SUSTAINED))[:lines]:
        notes = music.line(rng, passages, centre)
        spread = rng.uniform(3, 16)
        for note in notes:
            note.cents = cents + rng.normal(0, spread)
        tracks.append((int(rng.choice(SUSTAINED[centre])), notes))
    if struck or (lines == 1 and rng.random() < 0.25):
        notes = music.keyboard(rng, passages)
        for note in notes:
            note.cents = cents
        tracks.append((int(rng.choice(PIANOS if rng.random() < 0.75 else OTHER_STRUCK)), notes))
    return tracks


def midi_file(pieces: list[list[Track]], transpose: int, stretch: float) -> bytes:
    """One piece after the other, at 2000 ticks a second."""
    events = [(len(pieces) * TAKE_S + 1.0, [0xFF, 0x2F, 0])]
    for index, tracks in enumerate(pieces):
        offset_s = float(index * TAKE_S)
        for channel, (program, notes) in enumerate(tracks):
            events.append((offset_s, [0xC0 + channel, program]))
            for note in notes:
                bend = 8192 + round(note.cents * 8192 / 200)
                key = note.pitch + transpose
                events.append((offset_s + note.start_s, [0xE0 + channel, bend & 127, bend >> 7]))
                events.append((offset_s + note.start_s, [0x90 + channel, key, note.velocity]))
                events.append((offset_s + note.end_s, [0x80 + channel, key, 0]))
    track, last = bytearray(), 0
    for seconds, message in sorted(events, key=lambda event: event[0]):
        delta = round(seconds * stretch * 2000) - last
        track += bytes([128 | delta >> 14, 128 | delta >> 7 & 127, delta & 127, *message])
        last += delta
    return b"MThd\0\0\0\6\0\0\0\1\x03\xe8MTrk" + len(track).to_bytes(4, "big") + track


def sample(rng: Generator, pieces: list[list[Track]], soundfont: Path) -> list[Samples]:
    """Plays in another key and changes the speed to undo that, which makes a new instrument."""
    transpose = int(rng.integers(-4, 5))
    rate = round(2 * RATE * 2 ** (transpose / 12))
    with tempfile.TemporaryDirectory() as folder:
        midi, raw = Path(folder, "in.mid"), Path(folder, "out.raw")
        midi.write_bytes(midi_file(pieces, transpose, 2 * RATE / rate))
        options = f"-niq -R 0 -C 0 -r {rate} -T raw -O float -o synth.polyphony=96".split()
        command = ["fluidsynth", *options, "-F", str(raw), str(soundfont), str(midi)]
        subprocess.run(command, check=True, capture_output=True)
        stereo = np.fromfile(raw, np.float32)
    mono = resample_poly(stereo[0::2] + stereo[1::2], 1, 2)
    return list(mono[: len(pieces) * TAKE_S * RATE].reshape(len(pieces), -1))


def synthesise(rng: Generator, pieces: list[list[Track]]) -> list[Samples]:
    recordings = []
    for tracks in pieces:
        mix = np.zeros(TAKE_S * RATE, np.float32)
        for program, notes in tracks:
            if program in PIANOS + OTHER_STRUCK:
                stem = additive.Struck(rng).play(notes, len(mix))
            else:
                stem = additive.sustained(rng, notes, len(mix))
            mix += stem / stem.std() * music.log_uniform(rng, 0.6, 1.6)
        recordings.append(mix)
    return recordings


def label(tracks: list[Track], samples: Samples) -> Take:
    """The audio, and for each hop and pitch its class and its tuning in cents."""
    classes = np.full((len(samples) // HOP, PITCHES), OFF, np.uint8)
    cents = np.zeros(classes.shape, np.int8)
    by_age = np.searchsorted(AGE_STARTS, np.arange(len(classes)), "right") - 1
    for _, notes in tracks:
        for note in notes:
            first = int(note.start_s * RATE / HOP)
            end = max(int(note.end_s * RATE / HOP) + 3, first + AGE_STARTS[HELD])
            span = classes[first:end, note.pitch - LOWEST_PITCH]
            span[:] = np.minimum(span, by_age[: len(span)])
            cents[first:end, note.pitch - LOWEST_PITCH] = np.clip(note.cents, -100, 100)
    return (samples / samples.std()).astype(np.float16), classes, cents


def make_takes(seed: int, soundfonts: list[Path]) -> list[Take]:
    rng = np.random.default_rng(seed)
    sampled = rng.random() < 0.6
    pieces = [compose(rng, 0.72 if sampled else 0.4) for _ in range(TAKES)]
    soundfont = soundfonts[rng.integers(len(soundfonts))]
    recordings = sample(rng, pieces, soundfont) if sampled else synthesise(rng, pieces)
    return [label(*pair) for pair in zip(pieces, recordings, strict=True) if pair[1].std() > 0]
