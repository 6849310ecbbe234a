#!/usr/bin/env python3
"""Trains the pitch network. A run keeps its checkpoint and weights in a folder, and resumes."""

import argparse
import time
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

import layout as L
import material
import muon
import room
from batches import Batch, Renderer, Shelf
from network import PitchNet
from takes import NO_CENTS

SETTLE_HOPS = 20  # Of a crop, not judged: the network has missed the start of these notes
LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.03
MATRICES = ("cue", "note", "input_gate", "memory_gate", "verdict")  # Muon's; AdamW has the rest
YOUNG = 3  # Classes of an attack that is heard in time
# Attacks place a player, so the rest matters less. Music is judged once a hop, not once a pitch.
LOSSES = {"age": 1, "young": 3, "held": 0.25, "tuning": 0.4, "music": 0.015}
GROUP = 8  # Steps whose batches are made at once, since that is mostly launching kernels
FRESH_TAKES = 6  # For each group
FIRST_TAKES = 64
SHELF = 2048  # Takes that batches are drawn from
CHECK_STEPS = 2000  # Between validations and checkpoints


def losses(outputs: Tensor, batch: Batch) -> Tensor:
    outputs, classes, cents, is_music = (part[SETTLE_HOPS:] for part in (outputs, *batch[1:]))
    logits, tuning, music, _ = outputs.split([L.CLASSES, 1, 1, 1], -1)
    log_p = logits.movedim(-1, 0).contiguous().log_softmax(0)
    exact = log_p.gather(0, classes.long()[None])[0]
    coarse = torch.where(classes < L.HELD, exact, torch.logaddexp(*log_p[L.HELD :]))
    detuning = smooth_l1_loss(tuning[..., 0], cents / 100, reduction="none", beta=0.1)
    young, older = log_p[:YOUNG].logsumexp(0), log_p[YOUNG:].logsumexp(0)
    parts = [
        -coarse,
        -torch.where(classes < YOUNG, young, older),
        coarse - exact,
        detuning * (cents != NO_CENTS),
    ]
    parts.append(binary_cross_entropy_with_logits(music[..., 0].max(2).values, is_music))
    return torch.stack([part.mean() for part in parts])


def draw_group(shelf: Shelf, crops: int) -> list[Batch]:
    parts = (part.chunk(GROUP, 1) for part in shelf.draw(GROUP * crops))
    return [Batch(*batch) for batch in zip(*parts, strict=True)]


def describe(parts: Tensor) -> str:
    return " ".join(f"{name} {part:.5f}" for name, part in zip(LOSSES, parts.tolist(), strict=True))


class Run:
    """All that a checkpoint holds. Random numbers follow from the seed and the step."""

    def __init__(self, options: argparse.Namespace) -> None:
        torch.manual_seed(options.seed)
        self.options, self.step = options, 0
        self.model = PitchNet()
        rest = dict(self.model.named_parameters())
        self.matrices = [rest.pop(name) for name in MATRICES]
        self.velocities = [torch.zeros_like(matrix) for matrix in self.matrices]
        self.optimiser = torch.optim.AdamW(rest.values(), betas=(0.9, 0.98), fused=True)
        self.memory = torch.zeros(L.CELLS, options.batch, L.HIDDEN)
        self.weights = 100 * torch.tensor(list(LOSSES.values()))
        self.path = options.run / "checkpoint.pt"
        if self.path.exists():
            saved = torch.load(self.path, torch.get_default_device())
            self.step, self.memory, self.velocities = saved["progress"]
            self.model.load_state_dict(saved["model"])
            self.optimiser.load_state_dict(saved["optimiser"])
        elif options.start:
            self.model.load(options.start)

    def save(self) -> None:
        state = {"model": self.model.state_dict(), "optimiser": self.optimiser.state_dict()}
        torch.save(
            {**state, "progress": (self.step, self.memory, self.velocities)},
            self.path.with_suffix(".new"),
        )
        self.path.with_suffix(".new").replace(self.path)
        self.model.save(self.options.run / "weights.bin")

    def learn(self, batch: Batch) -> Tensor:
        self.step += 1
        left = 1 - (self.step - 1) / self.options.steps
        rate = LEARNING_RATE * min(self.step / 200, 1, left / 0.8)
        self.optimiser.param_groups[0]["lr"] = rate
        # Most crops inherit another's memory, so the network meets states that are minutes old.
        memory = self.memory * room.chance(self.options.batch, 0.8)
        outputs, self.memory = self.model(batch.features, memory)
        parts = losses(outputs, batch)
        self.model.zero_grad()
        torch.autograd.backward((parts * self.weights).sum())
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1)
        self.optimiser.step()
        for matrix, velocity in zip(self.matrices, self.velocities, strict=True):
            muon.step(matrix, velocity, rate, WEIGHT_DECAY)
        return parts.detach()

    def validate(self, batches: list[Batch]) -> Tensor:
        with torch.no_grad():
            outputs = (self.model(one.features, 0 * self.memory)[0] for one in batches)
            return torch.stack([losses(*pair) for pair in zip(outputs, batches, strict=True)]).mean(
                0
            )


def make_validation(renderer: Renderer, crops: int) -> list[Batch]:
    shelf = Shelf(4 * crops)
    for take in renderer.takes(1, 0, range(shelf.size)):
        shelf.put(*take)
    torch.manual_seed(0)
    return draw_group(shelf, crops)


def train(run: Run, renderer: Renderer, deadline: float) -> None:
    options, shelf = run.options, Shelf(SHELF)
    validation = make_validation(renderer, options.batch)
    needed = FIRST_TAKES + run.step // GROUP * FRESH_TAKES
    takes = renderer.takes(0, options.seed, range(max(needed - SHELF, 0), 1 << 30))
    for take in islice(takes, min(needed, SHELF)):
        shelf.put(*take)
    recent, is_over = [], run.step >= options.steps
    while not is_over:
        for take in islice(takes, FRESH_TAKES):
            shelf.put(*take)
        torch.manual_seed(options.seed << 24 | run.step)
        recent += [run.learn(batch) for batch in draw_group(shelf, options.batch)]
        is_over = run.step >= options.steps or time.monotonic() > deadline
        if is_over or run.step % CHECK_STEPS == 0:
            print(f"{time.strftime('%X')} step {run.step}", describe(torch.stack(recent).mean(0)))
            print("  validation", describe(run.validate(validation)), flush=True)
            run.save()
            recent.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("material", type=Path, help="the folder that gather.py filled")
    parser.add_argument("run", type=Path, help="the folder for checkpoint.pt and weights.bin")
    parser.add_argument("--steps", type=int, default=36000, help=f"a multiple of {GROUP}")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--batch", type=int, default=32, help="crops of four seconds in a step")
    parser.add_argument("--start", type=Path, help="weights to start from, in place of random ones")
    parser.add_argument("--minutes", type=float, default=1e9, help="pause the run after this long")
    options = parser.parse_args()
    if options.steps % GROUP:
        parser.error(f"--steps must be a multiple of {GROUP}")
    deadline = time.monotonic() + 60 * options.minutes
    options.run.mkdir(parents=True, exist_ok=True)
    renderer = Renderer(*material.load(options.material))
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    torch.set_float32_matmul_precision("high")
    with renderer.pool:
        train(Run(options), renderer, deadline)


if __name__ == "__main__":
    main()
