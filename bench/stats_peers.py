#!/usr/bin/env python3
"""Checks and times the statistics against NumPy and astropy: the CPU library, and the command.

It needs both packages, and fails if a result differs from theirs in float64.
"""

import argparse
import ctypes
import json
import math
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from astropy.stats import sigma_clip
from numpy.typing import NDArray

Image = NDArray[np.floating]

# Each prints what the command does. astropy is asked for the mean as its centre, and no median.
LOAD = "import sys, numpy; x = numpy.load(sys.argv[1]); "
CLIP = "from astropy.stats import sigma_clip; x = sigma_clip(x, 3, cenfunc='mean', masked=False); "
PRINT = "print(x.mean(), x.std(), x.size, x.min(), x.max())"
SIGMAS = 0, 1.05, 1.2, 1.5, 2, 2.5, 3, 5


class Options(ctypes.Structure):
    _fields_ = (
        ("device", ctypes.c_int * 2),
        ("type", ctypes.c_int),
        ("rounds", ctypes.c_int),
        ("sigma", ctypes.c_double),
        ("width", ctypes.c_size_t),
        ("height", ctypes.c_size_t),
        ("defaults", ctypes.c_size_t * 8),  # From the depth on
    )


class Stats(ctypes.Structure):
    _fields_ = (
        ("mean", ctypes.c_double),
        ("sd", ctypes.c_double),
        ("count", ctypes.c_size_t),
        ("min", ctypes.c_double),
        ("max", ctypes.c_double),
    )


NAMES = [field[0] for field in Stats._fields_]


def ours(library: ctypes.CDLL, image: Image, sigma: float) -> list[float]:
    options = Options(
        type=image.itemsize == 8, width=image.shape[1], height=len(image), sigma=sigma
    )
    plan, stats, error = ctypes.c_void_p(), Stats(), ctypes.create_string_buffer(1024)
    values = ctypes.c_void_p(image.ctypes.data)
    failed = library.cp_stats_new(ctypes.byref(options), ctypes.byref(plan), error)
    if failed or library.cp_stats_run(plan, values, ctypes.byref(stats), None, None, error):
        sys.exit(error.value.decode())
    library.cp_stats_free(plan)
    return [getattr(stats, name) for name in NAMES]


def theirs(image: Image, sigma: float) -> list[float]:
    kept = sigma_clip(image, sigma, cenfunc="mean", masked=False) if sigma else image
    return [float(x) for x in (kept.mean(), kept.std(), kept.size, kept.min(), kept.max())]


def difference(found: list[float], image: Image, sigma: float) -> float:
    """The largest, in deviations, beyond the mean's last bits. Count and range must be the same."""
    expected = theirs(image.astype(np.float64), sigma)
    mean_gap = abs(found[0] - expected[0]) - 2 * math.ulp(expected[0])
    gap = max(mean_gap, abs(found[1] - expected[1])) / (expected[1] or 1)
    if found[2:] != expected[2:] or not gap < 1e-8:
        sys.exit(f"{image.shape}, sigma {sigma}: {found} is not {expected}")
    return gap


def check_agreement(library: ctypes.CDLL) -> None:
    random = np.random.default_rng(1)
    gaps = []
    for shape in (7, 13), (641, 479):
        noise = random.normal(size=shape)
        spiky = np.where(random.random(shape) < 0.05, 2, random.random(shape))
        for values in noise, 1e7 + 3 * noise, np.exp(noise), random.standard_cauchy(shape), spiky:
            for image in values, values.astype(np.float32):
                gaps += [difference(ours(library, image, k), image, k) for k in SIGMAS]
    print(f"{len(gaps)} cases agree, to {max(gaps):.1g} deviations")


def print_times(name: str, runs: int, *rivals: Callable[[], object]) -> None:
    we, they = (1e3 * np.median(timeit.repeat(work, number=1, repeat=runs)) for work in rivals)
    print(f"{name:28} {we:10.3f} {they:10.3f} {they / we:7.1f}", flush=True)


def compare(build: Path, library: ctypes.CDLL, side: int, runs: int) -> None:
    image = np.random.default_rng(2).standard_normal((side, side), np.float32)
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, image)
        for sigma, flags, script in (0, [], LOAD), (3, ["--sigma", "3"], LOAD + CLIP):
            name = f"{side}², {'astropy' if sigma else 'NumPy'}"
            calls = partial(ours, library, image, sigma), partial(theirs, image, sigma)
            print_times(f"library, {name}", runs, *calls)
            command, peer = (
                partial(subprocess.check_output, arguments, stderr=subprocess.DEVNULL)
                for arguments in (
                    [str(build / "collaparte"), "stats", file.name, "--json", *flags],
                    [sys.executable, "-c", script + PRINT, file.name],
                )
            )
            print_times(f"command, {name}", runs, command, peer)
            printed = json.loads(command())[0]
            difference([printed[key] for key in NAMES], image, sigma)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of collaparte and libcollaparte.so")
    parser.add_argument("--sides", type=int, nargs="+", default=[256, 8192], help="of the images")
    parser.add_argument("--runs", type=int, default=5, help="of which the median is taken")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    library = ctypes.CDLL(str(build / "libcollaparte.so"))
    check_agreement(library)
    print(f"{'':28} {'ours, ms':>10} {'peer, ms':>10} {'ratio':>7}")
    for side in arguments.sides:
        compare(build, library, side, arguments.runs)


if __name__ == "__main__":
    main()
