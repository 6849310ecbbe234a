"""The cases of fit.py: their pitch evidence, kept on disk, and how well one is followed."""

import ctypes
import functools
import subprocess
from pathlib import Path
from typing import NamedTuple

import mido
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

RATE = 16000
HOPS_PER_S = 100
LONGEST_S = 120  # Of a case; the rest is left out, since trials on many cases teach more
REACH_HOPS = 200  # An arrival counts for a label only this near to it
FAR_QUARTERS = 4
TOLERANCES_S = np.array([0.02, 0.05, 0.1, 0.3])
TOLERANCE_SHARES = np.array([0.1, 0.3, 0.2, 0.6])
CLOCK_SHARE = 0.35  # For its labels within 300 ms
WRONG_COST = 0.15  # On the log of the seconds far off, and quarters that roll with no player


class Case(NamedTuple):
    score: Path
    evidence: Path
    labels: Floats  # Rows of seconds and quarter, in order of time
    idle: Floats  # Rows of seconds, from and to


def pointer(array: NDArray[np.generic]) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def read_pairs(path: Path) -> Floats:
    rows = path.read_text().splitlines()[1:] if path.exists() else []
    return np.array([row.split("\t")[:2] for row in rows], float).reshape(-1, 2)


def play(library: ctypes.CDLL, path: Path) -> NDArray[np.uint8]:
    messages = list(mido.MidiFile(path))
    frames = np.cumsum([message.time for message in messages]) * RATE
    pairs = zip(frames, (message.bytes() for message in messages), strict=True)
    rows = np.array([(at, *data) for at, data in pairs if data[0] < 0xC0], np.int32)
    n_hops = int(min(frames[-1] / RATE + 1, LONGEST_S) * HOPS_PER_S)
    evidence = np.zeros(n_hops * library.cp_fitter_hop_bytes(), np.uint8)
    sizes = map(ctypes.c_size_t, (len(rows), n_hops))
    if not library.cp_fitter_play(pointer(rows), *sizes, pointer(evidence)):
        raise MemoryError
    return evidence


def listen(library: ctypes.CDLL, folder: Path) -> NDArray[np.uint8]:
    audio = min(folder.glob("audio.*"), default=None)
    if audio is None:
        return play(library, folder / "performance.mid")
    raw = ["-t", str(LONGEST_S), "-f", "f32le", "-ac", "1", "-ar", str(RATE), "pipe:"]
    decoded = subprocess.check_output(["ffmpeg", "-loglevel", "error", "-i", str(audio), *raw])
    samples = np.frombuffer(decoded, np.float32)
    n_hops = len(samples) * HOPS_PER_S // RATE
    evidence = np.zeros(n_hops * library.cp_fitter_hop_bytes(), np.uint8)
    if not library.cp_fitter_listen(pointer(samples), ctypes.c_size_t(n_hops), pointer(evidence)):
        raise MemoryError
    return evidence


def load_case(library: ctypes.CDLL, folder: Path, cache: Path) -> Case:
    evidence = cache / folder.parent.name / f"{folder.name}.bin"
    if not evidence.exists():
        evidence.parent.mkdir(parents=True, exist_ok=True)
        listen(library, folder).tofile(draft := evidence.with_suffix(".draft"))
        draft.rename(evidence)
    labels = read_pairs(folder / "truth.tsv")
    idle = read_pairs(folder / "idle.tsv")
    return Case(folder / "score.mid", evidence, labels[labels[:, 0] < LONGEST_S - 1], idle)


@functools.cache
def load_score(library: ctypes.CDLL, path: Path) -> ctypes.c_void_p:
    score = ctypes.c_void_p()
    if library.cp_score_load(bytes(path), ctypes.byref(score), None):
        raise ValueError(f"{path} cannot be read as a score")
    return score


def follow(library: ctypes.CDLL, case: Case) -> Floats:
    """A CpFitterRow for each hop."""
    evidence = np.memmap(case.evidence, np.uint8, "r")
    rows = np.zeros((len(evidence) // library.cp_fitter_hop_bytes(), 4))
    score, n_hops = load_score(library, case.score), ctypes.c_size_t(len(rows))
    if not library.cp_fitter_follow(score, pointer(evidence), n_hops, pointer(rows)):
        raise MemoryError
    return rows


def errors_s(quarters: Floats, labels: Floats) -> Floats:
    """How far from each label the position first arrives at it, but for a passage's first."""
    leads_on = np.r_[False, np.diff(labels[:, 1]) > 0]
    began_s = np.maximum.accumulate(np.where(leads_on, 0, labels[:, 0]))[leads_on, None]
    seconds, wanted = labels[leads_on].T[:, :, None]
    hops = (seconds * HOPS_PER_S).astype(int) + np.arange(-REACH_HOPS, REACH_HOPS)
    places = quarters[hops.clip(0, len(quarters) - 1)]
    is_there = (places >= wanted - 0.01) & (places < wanted + FAR_QUARTERS)
    times_s = (hops[:, 1:] + 1) / HOPS_PER_S
    arrives = is_there[:, 1:] & ~is_there[:, :-1] & (times_s >= began_s)
    first_s: Floats = np.where(arrives, times_s, np.inf).min(axis=1)
    errors: Floats = np.abs(first_s - seconds[:, 0])
    return errors


def shares_within(errors: Floats) -> Floats:
    """For each tolerance, with a soft edge, so that small changes show."""
    shares: Floats = np.mean(1 / (1 + (errors[:, None] / TOLERANCES_S) ** 4), axis=0)
    return shares


def wrong_rolling(clock: Floats, case: Case) -> float:
    times_s = np.arange(1, len(clock) + 1) / HOPS_PER_S
    advance = np.diff(clock, prepend=np.nan)
    is_rolling = (advance > 0) & (advance < 0.25)
    wrong = sum(advance[is_rolling & (times_s > a + 1) & (times_s < b)].sum() for a, b in case.idle)
    if len(case.labels):
        after = np.searchsorted(case.labels[:, 0], times_s)
        around = case.labels[np.clip([after - 1, after], 0, len(case.labels) - 1), 1]
        is_far = np.abs(clock - around).min(axis=0) > FAR_QUARTERS
        wrong += np.sum(is_rolling & is_far & (after < len(case.labels))) / HOPS_PER_S
    return float(wrong)


def merit(library: ctypes.CDLL, case: Case) -> float:
    quarters, clock = follow(library, case).T[:2]
    total = -WRONG_COST * float(np.log1p(wrong_rolling(clock, case) / 3))
    if len(case.labels) > 1:
        total += TOLERANCE_SHARES @ shares_within(errors_s(quarters, case.labels))
        total += CLOCK_SHARE * shares_within(errors_s(clock, case.labels))[-1]
    return total
