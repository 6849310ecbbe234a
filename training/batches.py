"""A stream of batches: takes are rendered on all cores, then cropped and mixed on the device."""

import multiprocessing
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import avg_pool1d, max_pool1d, pad

import layout as L
import room
from bands import features
from material import Material
from takes import NO_CENTS, Take, make_take

CROP_HOPS = 400
LEAD_HOPS = 100  # Before a crop, so that the room already rings
REST_HOPS = 50  # A rest is still music for this long
AHEAD = 128  # Takes that are rendered before they are needed


class Batch(NamedTuple):
    """Each is [hop, crop, ...]."""

    features: Tensor
    classes: Tensor
    cents: Tensor
    is_music: Tensor


materials: list[Material] = []  # The workers inherit these


def render_one(which: int, seed: int, index: int) -> Take:
    return make_take(materials[which], (which, seed, index))


class Renderer:
    """Make it before the GPU is first used, since it forks."""

    def __init__(self, *sources: Material) -> None:
        materials[:] = sources
        self.pool = multiprocessing.get_context("fork").Pool(
            max(multiprocessing.cpu_count() - 1, 1)
        )

    def takes(self, which: int, seed: int, indices: range) -> Iterator[tuple[int, Take]]:
        jobs = deque(self.pool.apply_async(render_one, (which, seed, i)) for i in indices[:AHEAD])
        for index in indices:
            if index + AHEAD in indices:
                jobs.append(self.pool.apply_async(render_one, (which, seed, index + AHEAD)))
            yield index, jobs.popleft().get()


class Shelf:
    """The latest takes, on the device."""

    def __init__(self, size: int) -> None:
        self.size, self.count = size, 0
        self.columns: list[Tensor] = []

    def put(self, index: int, take: Take) -> None:
        parts = [torch.from_numpy(part) for part in take]
        self.columns = self.columns or [
            torch.zeros(self.size, *p.shape, dtype=p.dtype) for p in parts
        ]
        for column, part in zip(self.columns, parts, strict=True):
            column[index % self.size].copy_(part, non_blocking=True)
        self.count = index + 1

    def crop(self, column: int, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """Random audio, with the takes and the hops that it is from."""
        audio, hops = self.columns[column], LEAD_HOPS + CROP_HOPS
        take = torch.randint(min(self.count, self.size), (count, 1))
        at = torch.randint(audio.shape[1] // L.HOP - hops, (count, 1)) + torch.arange(hops)
        return audio.view(self.size, -1, L.HOP)[take, at].flatten(1).float(), take, at

    def draw(self, count: int) -> Batch:
        dry, take, at = self.crop(0, count)
        plays = room.chance(count, 0.88)
        classes = torch.where(plays[..., None] > 0, self.columns[2][take, at], L.OFF)
        cents = torch.where(plays[..., None] > 0, self.columns[3][take, at], NO_CENTS)
        sounds = (classes != L.OFF).any(2).float()[:, None]
        is_music = max_pool1d(pad(sounds, (REST_HOPS, 0)), REST_HOPS + 1, 1)

        # A distraction is alone, under the music, or loud in its rests.
        in_rests = 1 - avg_pool1d(is_music, 9, 1, 4)[:, 0].repeat_interleave(L.HOP, 1)
        under = room.decibels(count, -24, 0) * room.chance(count, 0.22)
        alone = room.decibels(count, -15, 3) * torch.maximum(room.chance(count, 0.2), 1 - plays)
        alone *= room.chance(count, 0.85)
        dry = dry * plays + self.crop(1, count)[0] * torch.maximum(under, alone * in_rests)
        spill = self.crop(0, count)[0] * room.decibels(count, -32, -15) * room.chance(count, 0.12)
        wet = room.record(dry, spill * plays)[:, (LEAD_HOPS + 1) * L.HOP - L.FFT :]
        louder_before = (room.uniform(count, 0, 7) * room.chance(count, 0.5))[:, 0]
        labels = (part[:, LEAD_HOPS:].transpose(0, 1) for part in (classes, cents, is_music[:, 0]))
        return Batch(features(wet, louder_before), *labels)
