"""The notes of one staff as note values, bar by bar. It is one voice: a chord ends at the next."""

import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from request import TICKS, Bar, Note

DIVISIONS = 24  # In a quarter
SHORTEST = 3  # A 32nd note
# The steps into which a beat of each length may be divided, simplest first.
STEPS = {24: (24, 12, 6, 8, 4, 3), 36: (36, 12, 6, 3)}
TRIPLETS = (16, 8, 4)
PLAIN = (96, 72, 48, 36, 24, 18, 12, 9, 6, 3)
COMPOUND = (144, 72, 36, 24, 18, 12, 9, 6, 3)
SLACK = 1.1  # How far from its step a note may start
# A gap is no rest unless it is this share of the time between two chords, or this long.
GAP_SHARE, GAP = 0.35, 11


@dataclass
class Beat:
    start: int
    end: int
    is_compound: bool
    onsets: list[float] = field(default_factory=list)
    step: int = SHORTEST

    def choose_step(self) -> None:
        for step in STEPS.get(self.end - self.start, ()):
            self.step = step
            if all(abs(onset - self.nearest(onset)) < SLACK for onset in self.onsets):
                break

    def nearest(self, time: float) -> int:
        return self.start + self.step * round((time - self.start) / self.step)

    @property
    def is_triplet(self) -> bool:
        return self.step in TRIPLETS


class Value(NamedTuple):
    """One written chord or rest."""

    start: int
    length: int
    pitches: list[int]
    is_tied_back: bool
    is_tied_on: bool
    beat: Beat


def bar_lines(bars: list[Bar]) -> list[int]:
    last = bars[-1]
    end = last.quarter - last.missing + 4 * last.beats / last.beat_type
    quarters = [bar.quarter for bar in bars] + [end]
    return [SHORTEST * round(quarter * DIVISIONS / SHORTEST) for quarter in quarters]


def beats_of(bar: Bar, start: int, end: int) -> list[Beat]:
    is_compound = bar.beat_type == 8 and bar.beats % 3 == 0
    length = 36 if is_compound else 24
    first = start - SHORTEST * round(bar.missing * DIVISIONS / SHORTEST) % length
    lines = [start, *range(first + length, end, length), end]
    return [Beat(a, b, is_compound) for a, b in pairwise(lines)]


class Staff:
    def __init__(self, notes: list[Note], bars: list[Bar]) -> None:
        self.lines = bar_lines(bars)
        spans = zip(bars, pairwise(self.lines), strict=True)
        self.beats = [beat for bar, span in spans for beat in beats_of(bar, *span)]
        self.beat_starts = [beat.start for beat in self.beats]
        scale = DIVISIONS / TICKS
        for note in notes:
            self.beat_at(note.start * scale).onsets.append(note.start * scale)
        for beat in self.beats:
            beat.choose_step()

        chords: dict[int, list[Note]] = {}
        for note in notes:
            start = self.beat_at(note.start * scale).nearest(note.start * scale)
            chords.setdefault(start, []).append(note)
        self.changes: dict[int, list[int]] = {0: []}  # What sounds from each time on
        for start, following in pairwise([*sorted(chords), self.lines[-1]]):
            self.changes[start] = sorted({note.pitch for note in chords[start]})
            end = max(start + SLACK + 1, *(note.end * scale for note in chords[start]))
            if following - end > min(GAP_SHARE * (following - start), GAP):
                self.changes.setdefault(self.round_up(end - SLACK), [])
        self.times = [*sorted(self.changes), self.lines[-1]]

    def beat_at(self, time: float) -> Beat:
        return self.beats[bisect.bisect_right(self.beat_starts, time) - 1]

    def round_up(self, time: float) -> int:
        beat = self.beat_at(time)
        return beat.end - beat.step * int((beat.end - time) // beat.step)

    def longest(self, start: int, limit: int) -> int:
        """The longest value that hides no beat, unless it starts on one."""
        beat = self.beat_at(start)
        if beat.is_triplet:
            return next(n for n in TRIPLETS if start + n <= min(limit, beat.end))
        limit = limit if start == beat.start else min(limit, beat.end)
        for length in COMPOUND if beat.is_compound else PLAIN:
            last = self.beat_at(start + length - 1)
            if start + length <= limit and not last.is_triplet:
                break
        return length

    def values(self, bar: int) -> Iterator[Value]:
        now, end = self.lines[bar : bar + 2]
        while now < end:
            i = bisect.bisect_right(self.times, now)
            since, until = self.times[i - 1 : i + 1]
            pitches = self.changes[since]
            length = self.longest(now, min(until, end))
            yield Value(now, length, pitches, now > since, now + length < until, self.beat_at(now))
            now += length
