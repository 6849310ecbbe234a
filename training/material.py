"""The reels and pieces that gather.py made, read into memory."""

import multiprocessing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

import reel
from reel import Reel, Table

KEPT_OUT = 12  # One reel in this many of a kind is heard only in validation


@dataclass
class Material:
    reels: dict[str, list[Reel]]  # By kind, which is the name of their folder
    pieces: list[Table]

    def pick(self, rng: Generator, kind: str, power: float = 0) -> Reel:
        """The chance of a reel is its length to this power."""
        weights = np.array([len(one.samples) for one in self.reels[kind]], float) ** power
        return self.reels[kind][rng.choice(len(weights), p=weights / weights.sum())]

    def pick_for(self, rng: Generator, kind: str, pitch: float) -> Reel:
        """An instrument that has this pitch well within its range, as far as any has."""
        ranges = np.array([one.tables["keys"][[0, -1], 0] for one in self.reels[kind]])
        margin = np.minimum(np.minimum(pitch - ranges[:, 0], ranges[:, 1] - pitch), 9)
        return self.reels[kind][np.argmax(margin + 4 * rng.random(len(margin)))]


def load(folder: Path) -> tuple[Material, Material]:
    """For training, and for validation, which has its own reels of the kinds that have enough."""
    paths = sorted(folder.glob("*/*.ogg"))
    with multiprocessing.Pool() as pool:
        reels = pool.map(reel.read, paths, 1)
    pieces = list(np.load(folder / "pieces.npz").values())
    training, validation = Material({}, pieces[1:]), Material({}, pieces[:1])
    for kind in {path.parent.name for path in paths}:
        found = [one for one, path in zip(reels, paths, strict=True) if path.parent.name == kind]
        validation.reels[kind] = found[KEPT_OUT - 1 :: KEPT_OUT] or found
        training.reels[kind] = [one for i, one in enumerate(found, 1) if i % KEPT_OUT]
    return training, validation
