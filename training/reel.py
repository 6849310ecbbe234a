"""A reel is recorded material: clips end to end in an Ogg file, and an index of them beside it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy.signal import resample_poly

from layout import RATE

Samples = NDArray[np.float32]
Table = NDArray[np.int64]
FINE = 2  # Reels are oversampled when read, so that linear interpolation is good enough


@dataclass
class Reel:
    samples: Samples  # At FINE times the rate; the tables count at the plain rate
    tables: dict[str, Table]

    def clip(self, index: int) -> Samples:
        start, end = self.tables["clips"][index] * FINE
        return self.samples[start:end]


def write(path: Path, clips: list[Samples], **tables: Table) -> None:
    ends = np.cumsum([len(clip) for clip in clips])
    path.parent.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(path.with_suffix(".ogg"), "w", RATE, 1, compression_level=0.6) as file:
        for clip in clips:
            file.write(clip)
    index = {"clips": np.stack([np.append(0, ends[:-1]), ends], 1), **tables}
    np.savez_compressed(path.with_suffix(".npz"), allow_pickle=False, **index)


def read(path: Path) -> Reel:
    samples = soundfile.read(path.with_suffix(".ogg"), dtype="float32")[0]
    return Reel(resample_poly(samples, FINE, 1), dict(np.load(path.with_suffix(".npz"))))


def read_at(samples: Samples, places: NDArray[np.floating]) -> Samples:
    """Interpolates at rising `places`, for as long as they lie within the samples."""
    places = places[: np.searchsorted(places, len(samples) - 1)]
    whole = places.astype(np.intp)
    below = samples[whole]
    return np.asarray(below + (samples[whole + 1] - below) * (places - whole).astype(np.float32))


def add(mix: Samples, first: int, wave: Samples) -> None:
    """Mixes in as much of `wave` as fits."""
    wave = wave[max(-first, 0) :]
    span = mix[max(first, 0) :][: len(wave)]
    span += wave[: len(span)]
