"""Ways to make a labelled recording harder to follow."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from collaparte.evaluation import FOUND_LABELS

RATE = 48000
Signal = NDArray[np.float64]

DECAY_S = 1.6  # For the hall's echoes to fall by 60 dB
FIRST_ECHO_S = 0.015
PASSAGE_S = 15.0
SHORTEST_ENDING_S = 8.0  # No pause falls nearer to the end
LEAD_IN_S = 0.03  # Cuts fall this far before a label, to keep its attack whole
RING_OUT_S = 1.0  # After the last label
FADE_S = 0.01


class Label(NamedTuple):
    seconds: float
    quarter: float


@dataclass(frozen=True)
class Take:
    samples: Signal  # Mono, at RATE
    labels: list[Label]


Altered = tuple[Signal, list[list[Label]]]  # The audio, and its passages between jumps


def level(signal: Signal) -> float:
    return float(signal.std())


def with_noise(signal: Signal, noise_level: float, random: Generator) -> Signal:
    """Adds a room's noise: pink above 40 Hz, with a hum at 100 Hz."""
    hz = np.fft.rfftfreq(20 * RATE, 1 / RATE)
    bins = random.normal(size=hz.size) + 1j * random.normal(size=hz.size)
    loop = np.fft.irfft(bins * hz.clip(min=40) ** -0.5)
    loop = loop / level(loop) + 0.4 * np.sin(200 * np.pi / RATE * np.arange(loop.size))
    return signal + np.resize(loop * noise_level / level(loop), signal.size)


def edit(take: Take, spans: list[tuple[float, float, float]], random: Generator) -> Altered:
    """For each (rest, from, to) in seconds, rests and then plays the labels between two times."""
    pieces: list[Signal] = []
    passages = []
    for rest_s, from_s, to_s in spans:
        labels = [label for label in take.labels if from_s <= label.seconds < to_s]
        if not labels:
            continue
        cuts_s = (label.seconds - LEAD_IN_S for label in take.labels if label.seconds >= to_s)
        first = max(round((labels[0].seconds - LEAD_IN_S) * RATE), 0)
        piece = take.samples[first : round(next(cuts_s, labels[-1].seconds + RING_OUT_S) * RATE)]
        from_edge = np.minimum(np.arange(piece.size), np.arange(piece.size)[::-1])
        pieces.append(np.zeros(round(rest_s * RATE)))
        shift_s = (sum(map(len, pieces)) - first) / RATE
        pieces.append(piece * (from_edge / (FADE_S * RATE)).clip(max=1))
        passages.append([Label(seconds + shift_s, quarter) for seconds, quarter in labels])
    return with_noise(np.concatenate(pieces), 0.01 * level(take.samples), random), passages


def hall(take: Take, random: Generator) -> Altered:
    """echoes that last 1.6 s and match the direct sound in energy, over noise at -20 dB"""
    delays_s = np.arange(2 * RATE) / RATE
    echoes = random.normal(size=delays_s.size) * 0.001 ** (delays_s / DECAY_S)
    echoes[delays_s <= FIRST_ECHO_S] = 0
    size = 2 ** int(np.ceil(np.log2(take.samples.size + echoes.size)))
    room = 1 + np.fft.rfft(echoes, size) / np.sqrt(echoes @ echoes)
    heard = np.fft.irfft(room * np.fft.rfft(take.samples, size))[: take.samples.size]
    heard = with_noise(heard, 0.1 * level(heard), random)
    return 0.7 * heard / abs(heard).max(), [take.labels]


def detuned(take: Take, random: Generator) -> Altered:
    """played 40 cents up or down, at -30 dB"""
    speed = 2 ** (float(random.choice((-0.4, 0.4))) / 12)
    frames = np.arange(take.samples.size)
    played = np.interp(speed * np.arange(int(frames[-1] / speed)), frames, take.samples)
    labels = [Label(seconds / speed, quarter) for seconds, quarter in take.labels]
    return played * 10 ** (-30 / 20), [labels]


def pauses(take: Take, random: Generator) -> Altered:
    """a halt of 3 to 10 s before the start and after each 15 s of music"""
    start_s, end_s = take.labels[0].seconds, take.labels[-1].seconds
    halts_s = np.arange(start_s + PASSAGE_S, end_s - SHORTEST_ENDING_S, PASSAGE_S)
    spans = [(random.uniform(3, 10), *span) for span in pairwise([start_s, *halts_s, np.inf])]
    samples, passages = edit(take, spans, random)
    return samples, [[label for passage in passages for label in passage]]


def random_start_s(take: Take, random: Generator) -> float:
    """A time from which PASSAGE_S can be played, or the start of a shorter take."""
    earliest_s = take.labels[0].seconds
    return random.uniform(earliest_s, max(take.labels[-1].seconds - PASSAGE_S, earliest_s))


def jumps(take: Take, random: Generator) -> Altered:
    """six random passages of 15 s; the first, third and fifth follow a rest of 1.5 s"""
    spans = []
    for rest_s in (1.5, 0.0) * 3:
        from_s = random_start_s(take, random)
        spans.append((rest_s, from_s, from_s + PASSAGE_S))
    samples, passages = edit(take, spans, random)
    return samples, [passage for passage in passages if len(passage) > FOUND_LABELS]


CONDITIONS: dict[str, Callable[[Take, Generator], Altered]] = {
    "hall": hall,
    "detuned": detuned,
    "pauses": pauses,
    "jumps": jumps,
}
