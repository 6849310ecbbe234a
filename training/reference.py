#!/usr/bin/env python3
"""Stores what PyTorch makes of a synthetic sound, for the tests of the C and CUDA networks."""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import pad

import additive
import layout as L
from bands import features
from music import Note
from network import PitchNet

HOPS, EVERY = 120, 10  # As in tests/gpu/net_reference.h
NOTES = [(0.25, 0.9, 28), (0.28, 0.6, 60), (0.48, 1.1, 67), (0.75, 1.1, 105), (1.08, 1.2, 52)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path)
    parser.add_argument("reference", type=Path, help="the file to write")
    options = parser.parse_args()
    rng = np.random.default_rng(1)
    sound = additive.Struck(rng).play([Note(*note, 90) for note in NOTES], HOPS * L.HOP)
    samples = torch.tensor(0.2 * sound + 0.001 * additive.burst(rng, len(sound), 0.5))
    model = PitchNet()
    model.load(options.weights)
    with torch.no_grad():
        heard = features(pad(samples, (L.FFT - L.HOP, 0))[None], torch.zeros(1))
        outputs = model(heard, torch.zeros(L.CELLS, 1, L.HIDDEN))[0][EVERY - 1 :: EVERY, 0]
    music = outputs[..., L.MUSIC].amax(1, keepdim=True).sigmoid()
    evidence = torch.cat([outputs[..., : L.MUSIC].mT.flatten(1), music], 1)
    options.reference.write_bytes(
        torch.cat([samples, evidence.flatten()]).numpy().astype("<f4").tobytes()
    )


if __name__ == "__main__":
    main()
