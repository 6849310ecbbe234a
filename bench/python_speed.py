#!/usr/bin/env python3
"""Usage: python_speed.py PROGRAM SCORE AUDIO|MIDI. Times the Python package beside the program.

Each figure is the least CPU time of five runs on the CPU, in seconds, with the reading of both
files, but not Python's start. Needs the package and soundfile.
"""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from resource import RUSAGE_CHILDREN, RUSAGE_SELF, getrusage

import soundfile

import collaparte

N_RUNS = 5
_, program, score, take = sys.argv
is_midi = take.endswith(".mid")


def cpu_s(job: Callable[[], object]) -> float:
    def so_far_s() -> float:
        return sum(sum(getrusage(who)[:2]) for who in (RUSAGE_SELF, RUSAGE_CHILDREN))

    began_s = so_far_s()
    job()
    return so_far_s() - began_s


def call(name: str) -> None:
    heard = (take,) if is_midi else soundfile.read(take, dtype="float32")
    getattr(collaparte, name)(collaparte.Score(score), *heard, device="cpu")


def stream(block_s: float) -> None:
    samples, rate = soundfile.read(take, dtype="float32")
    follower = collaparte.Follower(collaparte.Score(score), rate, device="cpu")
    for first in range(0, len(samples), step := round(block_s * rate)):
        follower.hear(samples[first : first + step])


def compare(label: str, name: str, job: Callable[[], None]) -> None:
    command = [program, name, score, take, "--device=cpu"]
    run = partial(subprocess.run, command, check=True, capture_output=True)
    theirs, ours = map(min, zip(*((cpu_s(run), cpu_s(job)) for _ in range(N_RUNS)), strict=True))
    print(f"{label:24}program {theirs:.3f}  package {ours:.3f}  ratio {ours / theirs:.2f}")


for name in ("replay", "align"):
    compare(name, name, partial(call, name))
for block_s in () if is_midi else (0.1, 0.01):
    compare(f"Follower, {block_s} s blocks", "replay", partial(stream, block_s))
