"""How well the rows of any follower fit the labels of a performance."""

from dataclasses import dataclass
from math import ceil, inf, nan
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._native import ArgumentError
from .score import Table, read_columns

Floats: TypeAlias = NDArray[np.float64]

REACH_S = 2.0  # An arrival counts for a label only this near to it
ARRIVED_QUARTERS = 0.01  # A position this short of a label has reached it
OVERSHOT_QUARTERS = 4.0  # A leap to this far past a label is no arrival at it
ON_TRACK_S = 0.3
HOP_S = 0.01
FOUND_LABELS = 3  # This many on time in a row, and the player is found
CONFIDENT = 0.9
TICKS_PER_QUARTER = 24
BREAK_QUARTERS = 0.25  # A clock that moves further between two rows has leapt
BREAK_S = 0.25  # A clock with no row for longer has stopped


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `evaluate` found. Shares are from 0 to 1.

    Attributes:
        lateness_s: How long after each label the follower first arrives there; infinite if not
            within 2 s. The first label has none, as a follower may be waiting on it.
        find_s: From the first label to the first of three in a row that are within 300 ms.
        is_on_track: For each 10 ms, whether the follower is within 300 ms of the player.
        is_confident: For each 10 ms, whether its confidence is 0.9 or more.
        tick_steps: As a MIDI clock, the log ratio of each tick's length to the last, unsigned.
        breaks: That clock's stops and leaps.
    """

    lateness_s: Floats
    find_s: float
    is_on_track: NDArray[np.bool_]
    is_confident: NDArray[np.bool_]
    tick_steps: Floats
    breaks: int

    @property
    def errors_s(self) -> Floats:
        """Early and late are both errors."""
        return np.abs(self.lateness_s)

    @property
    def median_s(self) -> float:
        """The median error, misses included."""
        return float(np.median(self.errors_s))

    @property
    def on_track(self) -> float:
        """The share of the time in which the follower is on track."""
        return float(self.is_on_track.mean()) if len(self.is_on_track) else nan

    def within(self, tolerance_s: float) -> float:
        """The share of labels with no larger error."""
        return float(np.mean(self.errors_s <= tolerance_s))


def _lateness_s(seconds: Floats, quarters: Floats, label: Floats, since_s: float) -> float:
    label_s, quarter = label
    first, end = np.searchsorted(seconds, (max(label_s - REACH_S, since_s), label_s + REACH_S))
    near = np.append(quarters[first - 1] if first else nan, quarters[first:end])
    is_there = (quarter - ARRIVED_QUARTERS <= near) & (near < quarter + OVERSHOT_QUARTERS)
    arrivals = np.flatnonzero(is_there[1:] & ~is_there[:-1])
    return float(seconds[first + arrivals[0]] - label_s) if len(arrivals) else inf


def _find_s(labels: Floats, lateness_s: Floats) -> float:
    counts = np.cumsum(np.append(0, np.abs(lateness_s) <= ON_TRACK_S))
    found = np.flatnonzero(counts[FOUND_LABELS:] - counts[:-FOUND_LABELS] == FOUND_LABELS)
    return float(labels[found[0] + 1, 0] - labels[0, 0]) if len(found) else inf


def _is_on_track(labels: Floats, seconds: Floats, quarters: Floats) -> NDArray[np.bool_]:
    """Whether the labels allow that the player was at each place within ON_TRACK_S of its time."""
    passed = np.append(-inf, labels[:, 1])[np.searchsorted(labels[:, 0], seconds - ON_TRACK_S)]
    ahead = np.append(labels[:, 1], inf)[np.searchsorted(labels[:, 0], seconds + ON_TRACK_S)]
    is_behind = quarters < passed - ARRIVED_QUARTERS
    return np.asarray(~is_behind & (quarters <= ahead + ARRIVED_QUARTERS))


def _tick_steps(seconds: Floats, quarters: Floats) -> list[Floats]:
    """For each stretch in which a clock moves on with no stop or leap."""
    moves = np.diff(quarters)
    is_smooth = (moves > 0) & (moves <= BREAK_QUARTERS) & (np.diff(seconds) <= BREAK_S)
    steps = []
    for first, last in np.flatnonzero(np.diff(is_smooth, prepend=False, append=False)).reshape(
        -1, 2
    ):
        ticks = quarters[first : last + 1] * TICKS_PER_QUARTER
        times_s = np.interp(
            np.arange(ceil(ticks[0]), ceil(ticks[-1])), ticks, seconds[first : last + 1]
        )
        steps.append(np.abs(np.diff(np.log(np.diff(times_s)))))
    return steps


def evaluate(
    rows: Table, labels: Table, *, column: str = "quarter", since_s: float = 0
) -> Evaluation:
    """Measures rows against the labels of a passage that was played without a jump.

    `rows` has the columns `seconds`, `column` and, if wanted, `confidence`. `labels` has `seconds`
    and `quarter`. Either may be plain rows in that order. Time is watched from `since_s` up to the
    last label.
    """
    marks = np.column_stack([*read_columns(labels, ("seconds", "quarter"), 2).values()]).astype(
        float
    )
    if len(marks) < 2 or not np.isfinite(marks).all():
        raise ArgumentError("there must be at least two labels, and all must be finite")
    marks = marks[np.lexsort(marks.T[::-1])]
    table = read_columns(rows, ("seconds", column, "confidence"), 2)
    if not (np.diff(table["seconds"]) >= 0).all():
        raise ArgumentError("the rows must be in order of time")
    has_place = ~np.isnan(table[column])
    seconds, quarters = (table[name][has_place].astype(float) for name in ("seconds", column))
    confidences = table.get("confidence", np.zeros(len(has_place)))[has_place]

    lateness_s = np.array([_lateness_s(seconds, quarters, mark, marks[0, 0]) for mark in marks[1:]])
    hops_s = since_s + np.arange(ceil((marks[-1, 0] - since_s) / HOP_S)) * HOP_S
    n_rows = np.searchsorted(seconds, hops_s, side="right")
    steps = _tick_steps(seconds, quarters)
    return Evaluation(
        lateness_s,
        _find_s(marks, lateness_s),
        _is_on_track(marks, hops_s, np.append(-inf, quarters)[n_rows]),
        np.append(0, confidences)[n_rows] >= CONFIDENT,
        np.concatenate([np.empty(0), *steps]),
        len(steps[1:]),
    )
