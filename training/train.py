#!/usr/bin/env python3
"""Trains the pitch network on synthetic music and writes its weights."""

import argparse
import multiprocessing
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

import network
import layout as L
import room
from takes import TAKES, make_takes

CROP_HOPS = 300
LEAD_HOPS = 100  # Before a crop, so that the room already rings
SETTLE_HOPS = 20  # Of a crop, not judged: the pitch network has missed the start of these notes
LEARNING_RATE = 8e-3
HELD_WEIGHT = 0.15  # Attacks place a player; whether a note still sounds matters less
TUNING_WEIGHT = 0.15


def draw_batch(data: list[Tensor], count: int) -> tuple[Tensor, Tensor, Tensor]:
    audio, classes, cents = data
    take = torch.randint(len(audio), (count, 1))
    first = torch.randint(classes.shape[1] - CROP_HOPS - LEAD_HOPS, (count, 1))
    dry = audio[take, first * L.HOP + torch.arange((LEAD_HOPS + CROP_HOPS) * L.HOP)].float()
    plays = room.chance(count, 0.94)
    wet = room.record(dry * plays)[:, (LEAD_HOPS + 1) * L.HOP - L.FFT :]
    louder_before = (room.uniform(count, 0, 7) * room.chance(count, 0.5))[:, 0]
    hops = first + LEAD_HOPS + torch.arange(SETTLE_HOPS, CROP_HOPS)
    labels = torch.where(plays > 0, classes[take.T, hops.T], L.OFF)
    return network.features(wet, louder_before), labels, cents[take.T, hops.T]


def losses(outputs: Tensor, classes: Tensor, cents: Tensor) -> Tensor:
    """For the age of attacks, for held or off, and for tuning."""
    log_p = outputs[..., : L.CLASSES].log_softmax(-1)
    exact = log_p.gather(-1, classes.long()[..., None])[..., 0]
    coarse = torch.where(classes < L.HELD, exact, log_p[..., L.HELD :].logsumexp(-1))
    tuning = smooth_l1_loss(outputs[..., -1], cents / 100, reduction="none", beta=0.1)
    sounding = (classes > 3) & (classes < L.OFF)
    return torch.stack([-coarse.mean(), (coarse - exact).mean(), (tuning * sounding).mean()])


def train(model: network.PitchNet, data: list[Tensor], seconds: float, batch: int) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0.01)
    weights = torch.tensor([1, HELD_WEIGHT, TUNING_WEIGHT])
    start, step, total = time.monotonic(), 0, torch.zeros(3)
    while (progress := (time.monotonic() - start) / seconds) < 1:
        # Many batches at once, because making one is mostly the cost of launching kernels.
        heard, classes, cents = draw_batch(data, 8 * batch)
        for group in zip(heard.chunk(8), classes.chunk(8, 1), cents.chunk(8, 1), strict=True):
            step += 1
            rate = LEARNING_RATE * min(step / 100, 1, (1 - progress) / 0.6)
            optimiser.param_groups[0]["lr"] = rate
            parts = losses(model(group[0])[SETTLE_HOPS:], group[1], group[2])
            optimiser.zero_grad()
            torch.autograd.backward(100 * parts @ weights)
            torch.nn.utils.clip_grad_norm_(model.parameters(), 2)
            optimiser.step()
            total += parts.detach()
            if step % 1000 == 0:
                print(f"{progress:4.0%} step {step}", (total / 1000).tolist(), flush=True)
                total.zero_()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path, help="the file to write")
    parser.add_argument("soundfonts", type=Path, nargs="+", help="General MIDI soundfonts")
    parser.add_argument("--hours", type=float, default=20, help="how much music to make")
    parser.add_argument("--seconds", type=float, default=210, help="how long to train")
    parser.add_argument("--batch", type=int, default=32)
    options = parser.parse_args()

    with multiprocessing.Pool() as pool:
        seeds = range(round(options.hours * 60 / TAKES))
        made = pool.map(partial(make_takes, soundfonts=options.soundfonts), seeds, 1)
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(1)
    torch.set_float32_matmul_precision("high")
    takes = [take for group in made for take in group]
    print(f"made {len(takes)} minutes of music", flush=True)
    data = [torch.as_tensor(np.stack(column)) for column in zip(*takes, strict=True)]
    model = network.PitchNet()
    train(model, data, options.seconds, options.batch)
    model.export(options.weights)


if __name__ == "__main__":
    main()
