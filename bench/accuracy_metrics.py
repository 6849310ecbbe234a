"""How well a follower's reports fit a performance's labels. It needs only the standard library."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil, inf, log
from typing import NamedTuple

REACH_S = 2.0  # An arrival counts for a label only this near to it
ARRIVED_QUARTERS = 0.01  # A position this short of a label has reached it
OVERSHOT_QUARTERS = 4.0  # A leap to this far past a label is no arrival at it
ON_TRACK_S = 0.3
HOP_S = 0.01
FOUND_LABELS = 3  # This many on time in a row, and the player is found
CONFIDENT = 0.9
TICKS_PER_QUARTER = 24
BREAK_QUARTERS = 0.25  # A clock that moves further between two reports has leapt
BREAK_S = 0.25  # A clock with no report for longer has stopped


class Label(NamedTuple):
    seconds: float
    quarter: float


class Report(NamedTuple):
    seconds: float
    quarter: float
    confidence: float = 0.0


Passage = Sequence[Label]  # Played without a jump, in order of time
Reports = Sequence[Report]  # In order of time


def when(point: Label | Report) -> float:
    return point.seconds


def lateness_s(reports: Reports, label: Label, since_s: float) -> float:
    """How long after a label the follower first arrives at it; infinite if it does not."""

    def is_there(index: int) -> bool:
        lowest, limit = label.quarter - ARRIVED_QUARTERS, label.quarter + OVERSHOT_QUARTERS
        return index >= 0 and lowest <= reports[index].quarter < limit

    first = bisect_left(reports, max(label.seconds - REACH_S, since_s), key=when)
    end = bisect_left(reports, label.seconds + REACH_S, key=when)
    arrivals = (i for i in range(first, end) if is_there(i) and not is_there(i - 1))
    return next((reports[i].seconds - label.seconds for i in arrivals), inf)


def errors_s(reports: Reports, passage: Passage) -> list[float]:
    """The size of each label's error. The first has none, as a follower may be waiting on it."""
    return [abs(lateness_s(reports, label, passage[0].seconds)) for label in passage[1:]]


def time_to_find_s(passage: Passage, errors: Sequence[float]) -> float:
    """From a passage's start to the first of FOUND_LABELS in a row that are reached on time."""
    for i in range(len(errors) - FOUND_LABELS + 1):
        if max(errors[i : i + FOUND_LABELS]) <= ON_TRACK_S:
            return passage[i + 1].seconds - passage[0].seconds
    return inf


def is_on_track(passage: Passage, seconds: float, quarter: float) -> bool:
    """Whether the labels allow that the player was at `quarter` within ON_TRACK_S of `seconds`."""
    passed = bisect_left(passage, seconds - ON_TRACK_S, key=when)
    ahead = bisect_left(passage, seconds + ON_TRACK_S, key=when)
    is_behind = passed > 0 and quarter < passage[passed - 1].quarter - ARRIVED_QUARTERS
    is_ahead = ahead < len(passage) and quarter > passage[ahead].quarter + ARRIVED_QUARTERS
    return not (is_behind or is_ahead)


def watch(reports: Reports, passage: Passage, since_s: float) -> Iterator[tuple[bool, bool]]:
    """For each hop up to the last label: whether the latest report is on track, and confident."""
    for hop in range(ceil((passage[-1].seconds - since_s) / HOP_S)):
        seconds = since_s + hop * HOP_S
        count = bisect_right(reports, seconds, key=when)
        latest = reports[count - 1] if count else Report(seconds, -inf)
        yield is_on_track(passage, seconds, latest.quarter), latest.confidence >= CONFIDENT


def clock_runs(reports: Reports) -> list[list[Report]]:
    """The stretches in which a clock moves on with no stop or leap."""
    runs: list[list[Report]] = []
    for old, new in pairwise(reports):
        if 0 < new.quarter - old.quarter <= BREAK_QUARTERS and new.seconds - old.seconds <= BREAK_S:
            if not runs or runs[-1][-1] is not old:
                runs.append([old])
            runs[-1].append(new)
    return runs


def tick_times_s(run: Reports) -> Iterator[float]:
    for old, new in pairwise(run):
        old_ticks, new_ticks = old.quarter * TICKS_PER_QUARTER, new.quarter * TICKS_PER_QUARTER
        tick_s = (new.seconds - old.seconds) / (new_ticks - old_ticks)
        for tick in range(ceil(old_ticks), ceil(new_ticks)):
            yield old.seconds + (tick - old_ticks) * tick_s


def tick_steps(run: Reports) -> list[float]:
    """How much each interval between MIDI clock ticks differs from the last, as a log ratio."""
    intervals = (later - earlier for earlier, later in pairwise(tick_times_s(run)))
    return [abs(log(later / earlier)) for earlier, later in pairwise(intervals)]
