#!/usr/bin/env python3
"""Compares the Haar transform with PyWavelets: the results, the CPU library, and the whole command.

It needs numpy and PyWavelets, and fails if any result differs.
"""

import argparse
import ctypes
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pywt
from numpy.typing import NDArray

Image = NDArray[np.float32]

SCRIPT = """
import sys, numpy, pywt
levels = pywt.wavedec2(numpy.load(sys.argv[1]), "haar", "periodization", int(sys.argv[3]))
numpy.save(sys.argv[2], pywt.coeffs_to_array(levels)[0])
"""


class Options(ctypes.Structure):
    _fields_ = (
        ("width", ctypes.c_size_t),
        ("height", ctypes.c_size_t),
        ("steps", ctypes.c_int),
        ("inverse", ctypes.c_bool),
        ("device", ctypes.c_int * 2),  # Zeros choose the CPU
    )


def ours(library: ctypes.CDLL, image: Image, steps: int, inverse: bool = False) -> Image:
    """Makes its plan and its output afresh, as PyWavelets must."""
    height, width = image.shape
    result = np.empty_like(image)
    plan = ctypes.c_void_p()
    options = Options(width, height, steps, inverse)
    arrays = [ctypes.c_void_p(array.ctypes.data) for array in (image, result)]
    error = ctypes.create_string_buffer(1024)
    if library.cp_haar_new(ctypes.byref(options), ctypes.byref(plan), error) or (
        library.cp_haar_run(plan, *arrays, None, error)
    ):
        sys.exit(error.value.decode())
    library.cp_haar_free(plan)
    return result


def theirs(image: Image, steps: int) -> Image:
    """PyWavelets' coefficients in our layout, which lacks the zeros beside an odd edge."""
    result = np.empty_like(image)
    height, width = image.shape
    sums, *levels = pywt.wavedec2(image.astype(float), "haar", "periodization", steps)
    for horizontal, vertical, diagonal in reversed(levels):
        top, left = diagonal.shape
        result[:top, left:width] = vertical[:, : width - left]
        result[top:height, :left] = horizontal[: height - top]
        result[top:height, left:width] = diagonal[: height - top, : width - left]
        height, width = top, left
    result[:height, :width] = sums
    return result


def require_close(found: Image, expected: Image, what: str) -> float:
    error = float(np.linalg.norm(found - expected) / np.linalg.norm(expected))
    if not error < 1e-6:
        sys.exit(f"{what}: the relative error is {error:.2g}")
    return error


def noise(height: int, width: int) -> Image:
    return np.asarray(np.random.default_rng(1).random((height, width), np.float32))


def check_agreement(library: ctypes.CDLL) -> None:
    worst = 0.0
    for height, width in (2, 2), (3, 5), (129, 255), (64, 512), (480, 640), (1025, 1023):
        image = noise(height, width)
        for steps in range(1, (min(height, width) - 1).bit_length() + 1):
            what = f"{height} x {width}, {steps} steps"
            expected = theirs(image, steps)
            forward = require_close(ours(library, image, steps), expected, what)
            inverse = require_close(ours(library, expected, steps, True), image, what)
            worst = max(worst, forward, inverse)
    print(f"largest relative error: {worst:.2g}")


def median_ms(work: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        work()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def race(name: str, we: Callable[[], object], they: Callable[[], object], runs: int) -> None:
    our_ms, their_ms = median_ms(we, runs), median_ms(they, runs)
    print(f"{name:34} {our_ms:10.3f} {their_ms:14.3f} {their_ms / our_ms:7.1f}", flush=True)


def race_library(library: ctypes.CDLL, image: Image, steps: int, runs: int) -> None:
    name = f"{image.shape[0]} x {image.shape[1]}, {steps} steps"
    levels = pywt.wavedec2(image, "haar", "periodization", steps)
    coefficients = ours(library, image, steps)
    race(
        f"forward {name}",
        lambda: ours(library, image, steps),
        lambda: pywt.wavedec2(image, "haar", "periodization", steps),
        runs,
    )
    race(
        f"inverse {name}",
        lambda: ours(library, coefficients, steps, True),
        lambda: pywt.waverec2(levels, "haar", "periodization"),
        runs,
    )


def race_command(program: Path, image: Image, steps: int, runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source, our_path, their_path = (f"{folder}/{name}.npy" for name in ("in", "we", "they"))
        np.save(source, image)
        command = [str(program), "haar", source, our_path, "--steps", str(steps)]
        script = [sys.executable, "-c", SCRIPT, source, their_path, str(steps)]
        race(
            f"command {image.shape[0]} x {image.shape[1]}, {steps} steps",
            lambda: subprocess.run(command, check=True, capture_output=True),
            lambda: subprocess.run(script, check=True),
            runs,
        )
        require_close(np.load(our_path), np.load(their_path), "the command")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="holds collaparte and libcollaparte.so")
    parser.add_argument("--log-side", type=int, default=12, help="of the large image (default: 12)")
    parser.add_argument("--runs", type=int, default=3, help="default: %(default)s")
    options = parser.parse_args()
    build = options.build.resolve()
    library = ctypes.CDLL(str(build / "libcollaparte.so"))
    warnings.filterwarnings("ignore", "Level value")  # Odd sides allow one more than it advises

    check_agreement(library)
    print(f"{'':34} {'ours, ms':>10} {'PyWavelets, ms':>14} {'ratio':>7}")
    for steps in 8, options.log_side:
        side = 1 << steps
        race_library(library, noise(side, side), steps, options.runs)
        race_command(build / "collaparte", noise(side, side), steps, options.runs)
    race_library(library, noise(side + 1, side - 1), steps, options.runs)


if __name__ == "__main__":
    main()
