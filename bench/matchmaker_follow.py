#!/usr/bin/env python3
"""Follows a recording with Matchmaker's `skf` method, and prints `seconds,quarter` as CSV.

It needs the package pymatchmaker 0.3.0, whose dependency partitura downloads a soundfont when first
imported, unless its folder `assets` holds a MuseScore_General.sf3. To score the positions:

    bench/accuracy.py CASES -- python3 bench/matchmaker_follow.py {score} {audio}
"""

import argparse
import sys
import time
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import soundfile  # type: ignore[import-not-found, import-untyped, unused-ignore]
from matchmaker import Matchmaker

# Matchmaker discards its first hop, and stamps each later one with the start of the one before.
UNSTAMPED_HOPS = 2


@dataclass(frozen=True)
class Run:
    seconds: list[float]  # How much audio had been consumed, as in `collaparte replay`
    quarters: list[float]
    cpu_s: float  # Spectra and following only: no imports, score set-up, decoding or resampling


def follow(score: Path, audio: Path) -> Run:
    with redirect_stdout(sys.stderr), NamedTemporaryFile(suffix=".wav") as wav:
        # Matchmaker refuses some formats that it could read, such as Opus.
        soundfile.write(wav.name, *soundfile.read(audio, dtype="float32"), subtype="FLOAT")
        set_up = partial(Matchmaker, score, wav.name, method="skf", unfold_score=False)
        peer = set_up()
        # It reads the tempo in quarters but counts beats, so in 2/2 it would expect double speed.
        _, beat_type, *_ = peer.score_part.time_signature_map(0)
        if beat_type != 4:
            peer = set_up(tempo=peer.tempo * beat_type / 4)
        # The first spectrum sets off imports, which are not part of following.
        peer.processor((np.zeros(peer.processor.n_fft, np.float32), 0.0))
        began_s = time.process_time()
        # All spectra first, so that the two stages do not contend for the interpreter's lock.
        peer.stream.run_offline()
        for _ in peer.score_follower.run(verbose=False):
            pass
        cpu_s = time.process_time() - began_s

    beats, stamps_s = peer.score_follower.alignment_path
    # Its beats are in the meter's lower number, and a pickup's are negative.
    ticks = peer.score_part.inv_beat_map(beats)
    quarters = ticks / peer.score_part.quarter_duration_map(0)
    return Run(list(stamps_s + UNSTAMPED_HOPS / peer.frame_rate), list(quarters), cpu_s)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("score", type=Path, help="a MIDI file")
    parser.add_argument("audio", type=Path)
    options = parser.parse_args()
    run = follow(options.score, options.audio)
    print("seconds,quarter")
    for seconds, quarter in zip(run.seconds, run.quarters, strict=True):
        print(f"{seconds:.4f},{quarter:.4f}")


if __name__ == "__main__":
    main()
