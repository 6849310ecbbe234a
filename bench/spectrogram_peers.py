#!/usr/bin/env python3
"""Times the spectrogram beside SciPy's, as a library call on the CPU and as a whole command.

Both sides get the same synthetic signal, and a result that differs from SciPy's is an error.
"""

import argparse
import ctypes
import functools
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import signal
from scipy.io import wavfile

RATE_HZ = 48000
CPU = 1
HANN = 2
MAX_ERROR = 1e-6
MIN_TOTAL_MS = 200
SIZES = (400, 441, 2000, 2003, 4410, 32768)

SCRIPT = """
import sys, numpy
from scipy import signal
from scipy.io import wavfile
rate, samples = wavfile.read(sys.argv[1])
numpy.save(sys.argv[2], signal.spectrogram(samples, rate, {!r}, {}, {})[2])
"""

Floats = NDArray[np.float32]


class Options(ctypes.Structure):
    """CpSpectrogramOptions."""

    _fields_ = [
        ("rate_hz", ctypes.c_double),
        *((name, ctypes.c_int) for name in ("segment", "overlap", "fft_size", "window")),
        ("window_parameter", ctypes.c_double),
        ("weights", ctypes.c_void_p),
        ("detrend", ctypes.c_int),
        ("scaling", ctypes.c_int),
        ("decibels", ctypes.c_bool),
        ("device", ctypes.c_int * 2),
        ("expected_samples", ctypes.c_size_t),
    ]


class Case(NamedTuple):
    name: str
    n_samples: int
    segment: int
    overlap: int
    is_hann: bool

    @property
    def window(self) -> str | tuple[str, float]:
        return "hann" if self.is_hann else ("tukey", 0.25)


def by_scipy(case: Case, samples: NDArray[np.float32 | np.float64]) -> Floats:
    levels: Floats = signal.spectrogram(samples, RATE_HZ, case.window, case.segment, case.overlap)[
        2
    ]
    return levels


def by_library(library: ctypes.CDLL, case: Case, samples: Floats) -> Floats:
    """Like SciPy's call, this makes its plan and its result each time."""
    library.cp_spectrogram_defaults.restype = Options
    options = library.cp_spectrogram_defaults()
    options.rate_hz, options.segment, options.overlap = RATE_HZ, case.segment, case.overlap
    options.window = HANN if case.is_hann else options.window
    options.device[0] = CPU
    n_frames = (len(samples) - case.overlap) // (case.segment - case.overlap)
    levels = np.empty((case.segment // 2 + 1, n_frames), np.float32)
    plan = ctypes.c_void_p()
    if library.cp_spectrogram_new(
        ctypes.byref(options), ctypes.byref(plan), None
    ) or library.cp_spectrogram_run(
        plan, samples.ctypes, ctypes.c_size_t(len(samples)), levels.ctypes, None, None
    ):
        sys.exit(f"{case.name}: the library refused")
    library.cp_spectrogram_free(plan)
    return levels


def median_ms(work: Callable[[], object], n_runs: int) -> float:
    times_ms: list[float] = []
    while len(times_ms) < n_runs or sum(times_ms) < MIN_TOTAL_MS:
        start = time.perf_counter()
        work()
        times_ms.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times_ms)


def report(name: str, ours_ms: float, scipy_ms: float, found: Floats, exact: Floats) -> None:
    error = float(np.linalg.norm(found - exact) / np.linalg.norm(exact))
    print(
        f"{name}\t{ours_ms:.2f}\t{scipy_ms:.2f}\t{scipy_ms / ours_ms:.1f}\t{error:.1e}", flush=True
    )
    if not error < MAX_ERROR:
        sys.exit(f"{name}: the result differs from SciPy's")


def signal_of(case: Case) -> tuple[Floats, Floats]:
    """The samples, and their spectrogram in float64."""
    samples = np.random.default_rng(1).standard_normal(case.n_samples, np.float32)
    return samples, by_scipy(case, samples.astype(np.float64))


def compare_libraries(case: Case, build: Path, n_runs: int) -> None:
    samples, exact = signal_of(case)
    library = ctypes.CDLL(str(build / "libcollaparte.so"))
    ours_ms = median_ms(lambda: by_library(library, case, samples), n_runs)
    scipy_ms = median_ms(lambda: by_scipy(case, samples), n_runs)
    report(f"library_{case.name}", ours_ms, scipy_ms, by_library(library, case, samples), exact)


def compare_commands(case: Case, build: Path, folder: Path, n_runs: int) -> None:
    samples, exact = signal_of(case)
    audio, ours, theirs = (str(folder / f"{case.name}{end}") for end in (".wav", ".npy", "-s.npy"))
    wavfile.write(audio, RATE_HZ, samples)
    command = [str(build / "collaparte"), "spectrogram", audio, ours]
    command += ["--segment", str(case.segment), "--overlap", str(case.overlap)]
    command += ["--window", "hann"] if case.is_hann else []
    script = SCRIPT.format(case.window, case.segment, case.overlap)
    run = functools.partial(subprocess.run, check=True, capture_output=True)
    ours_ms = median_ms(lambda: run(command), n_runs)
    scipy_ms = median_ms(lambda: run([sys.executable, "-c", script, audio, theirs]), n_runs)
    report(f"command_{case.name}", ours_ms, scipy_ms, np.load(ours), exact)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--seconds", type=int, default=600, help="the length of the large signal")
    parser.add_argument("--runs", type=int, default=3, help="the fewest to take a median of")
    parser.add_argument("--sizes", type=int, nargs="*", default=SIZES, help="other segments")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    print("case\tcollaparte_ms\tscipy_ms\tratio\trelative_error")
    for case in (
        Case("small", 100000, 256, 32, is_hann=False),
        Case("large", arguments.seconds * RATE_HZ, 2048, 1536, is_hann=True),
    ):
        compare_libraries(case, build, arguments.runs)
        with tempfile.TemporaryDirectory() as folder:
            compare_commands(case, build, Path(folder), arguments.runs)
    for size in arguments.sizes:
        for name, n_samples in (("small", 100000), ("large", arguments.seconds * RATE_HZ)):
            case = Case(f"{name}_{size}", n_samples, size, size - size // 4, is_hann=True)
            compare_libraries(case, build, arguments.runs)


if __name__ == "__main__":
    main()
