"""Cuts recorded speech into syllables and pitch periods, from which voice.py talks and sings."""

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, median_filter
from scipy.signal import find_peaks

import reel
from layout import RATE
from reel import Samples

FRAME = 80
WINDOW = 400
SHORTEST, LONGEST = RATE // 500, RATE // 65  # Periods
LEAD_FRAMES = 30  # The most consonant that is kept on either side of a vowel


def find_periods(sound: Samples) -> NDArray[np.int64]:
    """For each frame, by YIN (de Cheveigné and Kawahara 2002); 0 where there is no voice."""
    size = WINDOW + LONGEST
    frames = sliding_window_view(np.pad(sound, (WINDOW // 2 + 50, size)), size)[
        : len(sound) : FRAME
    ]
    spectra = np.fft.rfft(frames, 1024) * np.fft.rfft(frames[:, :WINDOW], 1024).conj()
    sums = np.pad(np.cumsum(frames**2, 1), ((0, 0), (1, 0)))
    energy = sums[:, WINDOW:size] - sums[:, :LONGEST]
    difference = (energy[:, :1] + energy - 2 * np.fft.irfft(spectra)[:, :LONGEST])[:, 1:] + 1e-7
    relative = (difference * np.arange(1, LONGEST) / np.cumsum(difference, 1))[:, SHORTEST - 1 :]
    best = relative.min(1, keepdims=True)
    is_dip = (relative[:, :-1] < best + 0.08) & (relative[:, :-1] <= relative[:, 1:])
    periods = np.where(best[:, 0] < 0.35, SHORTEST + is_dip.argmax(1), 0)
    return np.asarray(median_filter(periods, 5))


def find_marks(sound: Samples, periods: NDArray[np.int64]) -> list[tuple[int, int]]:
    """The place and length of each period: a stretch of voice is followed from its first peak."""
    marks: list[tuple[int, int]] = []
    place, is_voiced = 2 * LONGEST, False
    while place < len(sound) - 3 * LONGEST:
        period = int(periods[place // FRAME])
        if period and not is_voiced:
            place += int(np.abs(sound[place : place + period]).argmax())
        marks.append((place, period))
        if is_voiced := period > 0:
            half, slack = period // 2, period // 8
            ahead = sound[place + period - half - slack : place + period + half + slack]
            likeness = np.correlate(ahead, sound[place - half : place + half])
            place += int(likeness.argmax()) - slack
        place += period or FRAME
    return marks


def find_syllables(sound: Samples, periods: NDArray[np.int64]) -> list[list[int]]:
    """Where each starts, where its vowel starts and ends, and where it ends."""
    power = gaussian_filter1d(np.diff(sound, prepend=0) ** 2 + 0.1 * sound**2, FRAME)[::FRAME]
    level = 10 * np.log10(power + 1e-9)
    voiced = np.where(periods > 0, level, level - 15)
    peaks = find_peaks(voiced, height=voiced.max() - 25, prominence=6, distance=16)[0]
    edges = [0, *(a + voiced[a:b].argmin() for a, b in zip(peaks, peaks[1:], strict=False))]
    found = []
    for start, peak, end in zip(edges, peaks, [*edges[1:], len(level) - 1], strict=False):
        is_vowel = (level > level[peak] - 7) & (periods > 0)
        first = last = peak
        while first > start and is_vowel[first - 1]:
            first -= 1
        while last < end and is_vowel[last + 1]:
            last += 1
        if last - first >= 8:
            found.append(
                [max(start, first - LEAD_FRAMES), first, last, min(end, last + LEAD_FRAMES)]
            )
    return [[FRAME * frame for frame in syllable] for syllable in found]


def gather_speaker(utterances: list[Samples], path: Path) -> None:
    clips, marks, syllables, offset = [], [], [], 0
    for utterance in utterances:
        sound = 0.7 * utterance / np.abs(utterance).max()
        audible = np.flatnonzero(np.abs(sound) > 0.02)
        sound = np.pad(sound[max(audible[0] - 800, 0) : audible[-1] + 800], 3 * LONGEST)
        periods = find_periods(sound)
        if found := find_syllables(sound, periods):
            clips.append(sound)
            marks.append(np.array(find_marks(sound, periods)) + [offset, 0])
            syllables.append(np.array(found) + offset)
            offset += len(sound)
    reel.write(path, clips, marks=np.concatenate(marks), syllables=np.concatenate(syllables))
