"""Fits the follower's constants to labelled recordings, and rewrites gpu/lattice/fitted.inc.

    cmake --build build --target fitter
    python3 training/fit.py build/libfitter.so FOLDER... --seconds 600

A case is a folder with score.mid, truth.tsv and audio.*, as for bench/accuracy.py; with no audio,
its performance.mid is followed as MIDI. It may have idle.tsv, whose rows are the seconds from and
to which the piece is not being played. The folder that holds a case is its set, and each set has
an equal say. A case whose name ends in one of those in kept_out.txt is never read.

The search is an evolution strategy over the logs of the constants. A trial follows one case twice,
with a random step added and taken away, and each batch of trials gives a gradient for Adam.
"""

import argparse
import ctypes
import functools
import math
import os
import re
import sys
import time
from collections import defaultdict
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fit_cases import Case, load_case, merit

Vector = NDArray[np.float64]

HERE = Path(__file__).parent
FITTED = HERE.parent / "gpu/lattice/fitted.inc"
VALUE = re.compile(r"^\.(\w+) = (.*)F,$", re.MULTILINE)
BATCH = 48  # Trials
PULL = 0.004  # Back toward the starting values, so that what no case tests does not wander
LIMITS = {"rubato_share": 0.5, "pause_share": 0.2, "ahead_share": 0.9, "attack_smear": 0.6}


@functools.cache
def open_library(path: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path.absolute()))
    library.cp_fitter_constants.restype = ctypes.c_void_p
    return library


def try_step(library_path: Path, case: Case, logs: Vector, step: Vector) -> Vector:
    """The step, weighed by how much better a case goes with it added than with it taken away."""
    library = open_library(library_path)
    constants = (ctypes.c_float * len(logs)).from_address(library.cp_fitter_constants())
    merits = []
    for sign in (1, -1):
        constants[:] = np.exp(logs + sign * step).tolist()
        merits.append(merit(library, case))
    gain = merits[0] - merits[1]
    # One case that is lost or found must not outweigh all the others.
    return math.copysign(abs(gain) ** 0.7, gain) * step


def prepare(library_path: Path, cache: Path, folder: Path) -> Case:
    return load_case(open_library(library_path), folder, cache)


def find_cases(folders: list[Path]) -> list[Path]:
    lines = (HERE / "kept_out.txt").read_text().splitlines()
    kept_out = tuple(line for line in lines if line and not line.startswith("#"))
    found = (truth.parent for folder in folders for truth in folder.rglob("truth.tsv"))
    return sorted(case for case in found if not case.name.endswith(kept_out))


class Search:
    """The logs of the constants, and Adam's state."""

    def __init__(self) -> None:
        self.names, values = zip(*VALUE.findall(FITTED.read_text()), strict=True)
        self.start = np.log(np.array(values, float))
        self.logs = self.start.copy()
        self.highest = np.log([LIMITS.get(name, np.inf) for name in self.names])
        # Small chances are uncertain by orders of magnitude, and weights by tens of percent.
        self.scale = np.where(self.start < np.log(0.02), 0.45, 0.17)
        self.mean = np.zeros(len(self.start))
        self.square = 0.0

    def learn(self, trials: list[Vector], rate: float) -> None:
        gradient = np.mean(trials, axis=0) / self.scale
        power = float(np.mean(gradient**2))
        self.mean += 0.3 * (gradient - self.mean)
        self.square = 0.9 * (self.square or power) + 0.1 * power
        moved = self.logs + rate * self.scale * self.mean / np.sqrt(self.square + 1e-20)
        self.logs = np.minimum(moved + PULL * (self.start - moved), self.highest)

    def write(self, path: Path) -> None:
        pairs = zip(self.names, np.exp(self.logs), strict=True)
        values = "".join(f".{name} = {value:#.3g}F,\n" for name, value in pairs)
        path.write_text(f"// The values of CpConstants, as training/fit.py writes them.\n{values}")


def fit(options: argparse.Namespace, pool: Executor, sets: list[list[Case]]) -> None:
    """Cases differ in length, so no batch waits for its slowest trial."""
    search, rng, began = Search(), np.random.default_rng(options.seed), time.monotonic()
    running: set[Future[Vector]] = set()
    trials: list[Vector] = []
    while (left := 1 - (time.monotonic() - began) / options.seconds) > 0:
        while len(running) <= options.jobs:
            cases = sets[rng.integers(len(sets))]
            step = search.scale * rng.standard_normal(len(search.logs))
            case = cases[rng.integers(len(cases))]
            running.add(pool.submit(try_step, options.library, case, search.logs, step))
        done, running = wait(running, return_when=FIRST_COMPLETED)
        trials += [trial.result() for trial in done]
        if len(trials) >= BATCH:
            search.learn(trials, options.rate * left**0.5)
            search.write(options.output)
            trials = []


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("library", type=Path)
    add("folders", metavar="FOLDER", nargs="+", type=Path, help="a case, or a folder of cases")
    add("--seconds", type=float, default=600, help="to search for (default: %(default)s)")
    add("--rate", type=float, default=0.2, help="of learning (default: %(default)s)")
    add("--seed", type=int, default=1)
    add("--jobs", type=int, default=os.cpu_count())
    add("--output", type=Path, default=FITTED)
    add("--cache", type=Path, default=Path("build/evidence"), help="empty it for new weights")
    options = parser.parse_args()
    folders = find_cases(options.folders)
    if not folders:
        sys.exit("fit.py: there is no truth.tsv in or below those folders")
    with ProcessPoolExecutor(options.jobs) as pool:
        sets = defaultdict(list)
        cases = pool.map(functools.partial(prepare, options.library, options.cache), folders)
        for folder, case in zip(folders, cases, strict=True):
            sets[folder.parent].append(case)
        fit(options, pool, list(sets.values()))


if __name__ == "__main__":
    main()
