"""Follows a performance in its score, as it is played or with hindsight.

>>> score = collaparte.Score("minuet.mid")
>>> rows = collaparte.replay(score, *soundfile.read("minuet.ogg"))
>>> rows["seconds"], rows["quarter"]

Positions are in quarter notes from the score's start, with every repeat taken.
"""

from ._native import (
    ArgumentError,
    DeviceError,
    Error,
    FileError,
    FormatError,
    LimitError,
    OutOfMemoryError,
    devices,
)
from .arrays import Cleaned, Spectrogram, Stats, clean, haar, spectrogram, stats
from .evaluation import Evaluation, evaluate
from .following import Follower, Options, Rows, align, replay
from .score import Score

__all__ = [
    "ArgumentError",
    "Cleaned",
    "DeviceError",
    "Error",
    "Evaluation",
    "FileError",
    "Follower",
    "FormatError",
    "LimitError",
    "Options",
    "OutOfMemoryError",
    "Rows",
    "Score",
    "Spectrogram",
    "Stats",
    "align",
    "clean",
    "devices",
    "evaluate",
    "haar",
    "replay",
    "spectrogram",
    "stats",
]
