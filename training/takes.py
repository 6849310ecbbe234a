"""Labelled synthetic recordings: who plays what, on which instruments."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

import additive
import distractions
import music
import sampler
import voice
from layout import AGE_STARTS, HELD, HOP, LOWEST_PITCH, OFF, PITCHES, RATE
from material import Material
from music import Note, Passage, log_uniform
from reel import Samples

TAKE_S = 24
COUNT = TAKE_S * RATE
NO_CENTS = -128  # Where the tuning output is free
CENTRES = (76, 67, 58, 47)  # Of the lines of an ensemble


class Take(NamedTuple):
    audio: NDArray[np.float16]
    distraction: NDArray[np.float16]  # Half as long, and unrelated
    classes: NDArray[np.uint8]  # [hop, pitch]
    cents: NDArray[np.int8]


class Session:
    """A take in the making. Each method adds a player."""

    def __init__(self, rng: Generator, material: Material) -> None:
        self.rng, self.material = rng, material
        self.cents = rng.normal(0, 8) if rng.random() < 0.55 else rng.uniform(-50, 50)
        self.notes: list[Note] = []
        self.mix = np.zeros(COUNT, np.float32)

    def add(self, notes: list[Note], stem: Samples, gain: float = 1) -> None:
        self.notes += notes
        self.mix += stem * np.float32(gain * log_uniform(self.rng, 0.6, 1.6) / (stem.std() + 1e-6))

    def tune(self, notes: list[Note], spread: float) -> list[Note]:
        return [replace(note, cents=self.cents + self.rng.normal(0, spread)) for note in notes]

    def keyboard(self, notes: list[Note]) -> None:
        rng, notes = self.rng, self.tune(notes, 0)
        kind = rng.choice(["piano", "struck", "additive", "sustained"], p=[0.62, 0.17, 0.18, 0.03])
        if kind == "additive":
            self.add(notes, additive.Struck(rng).play(notes, COUNT))
        elif kind == "piano":
            self.add(notes, sampler.struck(rng, self.material.pick(rng, kind, 1), notes, COUNT))
        else:
            instrument = self.material.pick_for(rng, kind, 62)
            low, high = instrument.tables["keys"][[0, -1], 0]
            notes = [note for note in notes if low - 5 <= note.pitch <= high + 5]
            play = sampler.struck if kind == "struck" else sampler.sustained
            self.add(notes, play(rng, instrument, notes, COUNT))

    def part(self, notes: list[Note], is_labelled: bool = True) -> None:
        """On a sampled instrument."""
        if notes:
            rng, notes = self.rng, self.tune(notes, self.rng.uniform(3, 16))
            kind = "sustained" if rng.random() < 0.9 else "struck"
            instrument = self.material.pick_for(rng, kind, np.mean([n.pitch for n in notes]).item())
            play = sampler.struck if kind == "struck" else sampler.sustained
            self.add(notes if is_labelled else [], play(rng, instrument, notes, COUNT))

    def line(self, passages: list[Passage], centre: float) -> None:
        notes = music.line(self.rng, passages, centre)
        if self.rng.random() < 0.65 or not notes:
            self.part(notes)
        else:
            notes = self.tune(notes, self.rng.uniform(3, 16))
            self.add(notes, additive.sustained(self.rng, notes, COUNT))

    def section(self, passages: list[Passage], centre: float) -> None:
        """Several instruments on a line, none quite together."""
        notes = music.line(self.rng, passages, centre)
        self.part(notes)
        for _ in range(self.rng.integers(4)):
            delays = self.rng.normal(0.01, 0.015, len(notes))
            late = [
                replace(note, start_s=note.start_s + delay, end_s=note.end_s + delay)
                for note, delay in zip(notes, delays, strict=True)
            ]
            self.part(late, is_labelled=False)

    def singer(self, passages: list[Passage], gain: float = 1) -> None:
        rng = self.rng
        speaker = self.material.pick(rng, "syllables" if rng.random() < 0.85 else "talk", 1)
        notes = music.line(rng, passages, voice.usual_pitch(speaker) + rng.uniform(1, 10))
        notes = self.tune([note for note in notes if note.pitch > 38], log_uniform(rng, 8, 50))
        self.add(notes, voice.sing(rng, speaker, notes, COUNT), gain)


def perform(session: Session) -> None:
    rng = session.rng
    shares = {
        "keyboard": 37,
        "solo": 14,
        "song": 15,
        "duo": 8,
        "ensemble": 14,
        "tutti": 6,
        "piece": 6,
    }
    kind = rng.choice(list(shares), p=np.array(list(shares.values())) / 100)
    fastest_s = {"keyboard": 0.055, "song": 0.17, "duo": 0.11, "ensemble": 0.11}.get(kind, 0.08)
    passages = music.passages(rng, rng.uniform(1, 3), TAKE_S, fastest_s)
    if kind in ("keyboard", "duo"):
        session.keyboard(music.keyboard(rng, passages))
    if kind == "song" or (kind == "duo" and rng.random() < 0.5):
        session.singer(passages, 1.5)
    elif kind in ("solo", "duo"):
        session.line(passages, rng.uniform(44, 82))
    elif kind == "ensemble":
        for centre in rng.permutation(CENTRES)[: rng.choice([2, 3, 4, 4])]:
            session.line(passages, centre)
    elif kind == "tutti":
        for centre in (*CENTRES, 84, 38):
            session.section(passages, centre)
        session.add([], distractions.timpani(rng, session.material, COUNT), rng.uniform(0, 1.5))
    elif kind == "piece":
        pieces = session.material.pieces
        for notes in music.excerpt(rng, pieces[rng.integers(len(pieces))], TAKE_S)[:5]:
            (session.keyboard if rng.random() < 0.5 else session.part)(notes)


def label(rng: Generator, notes: list[Note]) -> tuple[NDArray[np.uint8], NDArray[np.int8]]:
    """A note counts as about the nearest pitch. The pitches on both sides of it point at it."""
    classes = np.full((COUNT // HOP, PITCHES), OFF, np.uint8)
    cents = np.full(classes.shape, NO_CENTS, np.int8)
    by_age = np.searchsorted(AGE_STARTS, np.arange(len(classes)), "right") - 1
    for note in sorted(notes, key=lambda note: note.start_s):
        exact = note.pitch - LOWEST_PITCH + note.cents / 100
        pitch = min(max(round(exact + rng.uniform(-0.15, 0.15)), 0), PITCHES - 1)
        first = int(note.start_s * RATE / HOP)
        end = max(int(note.end_s * RATE / HOP) + 3, first + AGE_STARTS[HELD])
        span = classes[first:end, pitch]
        span[:] = np.minimum(span, by_age[: len(span)])
        for near in range(max(pitch - 1, 0), min(pitch + 2, PITCHES)):
            if abs(exact - near) < 0.75:
                cents[first + 1 : end, near] = round(100 * (exact - near))
    return classes, cents


def make_take(material: Material, seed: tuple[int, ...]) -> Take:
    rng = np.random.default_rng(seed)
    session = Session(rng, material)
    perform(session)
    sounds = session.mix, distractions.distraction(rng, material, COUNT // 2)
    audio, distraction = ((sound / (sound.std() + 1e-6)).astype(np.float16) for sound in sounds)
    return Take(audio, distraction, *label(rng, session.notes))
