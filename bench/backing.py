#!/usr/bin/env python3
"""Measures how well a backing in strict time keeps with labelled soloists.

A case is as for accuracy.py, with the soloist alone in the audio and first in score.mid. Its
backing is synthetic: the other parts as written, with a quiet blip at each onset that they share
with the soloist. The blips are too high for the follower, and are found again in what is played.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import mido
import numpy as np
from accuracy_cases import (
    CaseError,
    add_arguments,
    blaming,
    find_audio,
    find_cases,
    read_audio,
    read_labels,
    render,
    run,
    write_audio,
)
from accuracy_conditions import RATE, Signal

BLIP_HZ = range(13000, 21000, 500)  # In turn, so that none is taken for its neighbour
BLIP_FRAMES = RATE // 40
BLIP_LEVEL = 0.01
HEARD_SHARE = 0.25  # Of that level; stretching spreads a blip
REACH_S = 1  # A blip that is further off counts as never played
SAME_QUARTER = 0.01
LATENCY_MS = 10


def drop_soloist(score: mido.MidiFile) -> None:
    solo = next(track for track in score.tracks if any(m.type == "note_on" for m in track))
    for message in solo:
        if message.type == "note_on":
            message.velocity = 0


def onsets_of(score: mido.MidiFile) -> dict[float, float]:
    """The second at which each chord's quarter comes."""
    onsets, quarter, now_s = {}, 0.0, 0.0
    for in_ticks, in_seconds in zip(mido.merge_tracks(score.tracks), score, strict=True):
        quarter += in_ticks.time / score.ticks_per_beat
        now_s += in_seconds.time
        if in_ticks.type == "note_on" and in_ticks.velocity:
            onsets[quarter] = now_s
    return onsets


def lateness_s(played: Signal, hz: float, due_s: float) -> float:
    first = max(round((due_s - REACH_S) * RATE), 0)
    near = played[first : round((due_s + REACH_S) * RATE)]
    window = np.hanning(BLIP_FRAMES // 4)
    shifted = np.append(near * np.exp(-2j * np.pi * hz / RATE * np.arange(len(near))), 0)
    level = 2 * np.abs(np.convolve(shifted, window / window.sum(), "same"))
    heard = np.flatnonzero(level > HEARD_SHARE * BLIP_LEVEL)
    return (first + int(heard[0])) / RATE - due_s if len(heard) else np.inf


def measure(program: str, case: Path, soundfont: Path, folder: Path) -> Signal:
    """By how many milliseconds each shared onset is off."""
    score = mido.MidiFile(case / "score.mid")
    drop_soloist(score)
    score.save(folder / "others.mid")
    music = np.fft.rfft(sound := read_audio(render(folder / "others.mid", soundfont)))
    music[np.fft.rfftfreq(len(sound), 1 / RATE) > BLIP_HZ[0] - 1000] = 0
    backing = np.fft.irfft(music, len(sound))

    labels = read_labels(case)
    blips: list[tuple[int, float]] = []
    for quarter, written_s in onsets_of(score).items():
        label = next((at for at in labels if abs(at.quarter - quarter) < SAME_QUARTER), None)
        if label:
            hz = BLIP_HZ[len(blips) % len(BLIP_HZ)]
            blips.append((hz, label.seconds - LATENCY_MS / 1000))
            frames = round(written_s * RATE) + np.arange(BLIP_FRAMES)
            backing[frames] += BLIP_LEVEL * np.sin(2 * np.pi * hz / RATE * frames)
    if not blips:
        raise CaseError("no other part has an onset with the soloist")

    write_audio(folder / "backing.wav", backing)
    write_audio(folder / "solo.wav", read_audio(find_audio(case, soundfont)))  # At the blips' rate
    replay = (program, "replay", case / "score.mid", folder / "solo.wav", "--follow=1")
    sounds = ("--backing", folder / "backing.wav", "--accompaniment", folder / "played.wav")
    run(*replay, *sounds, f"--offset={LATENCY_MS}")
    played = read_audio(folder / "played.wav")
    return 1000 * np.abs([lateness_s(played, hz, due_s) for hz, due_s in blips])


def tell(name: str, cases: list[Signal]) -> None:
    """Shares are means over the cases."""
    shares = (
        f"{100 * np.mean([np.mean(ms <= most) for ms in cases]):.1f}%" for most in (50, 100, 300)
    )
    median_ms = np.median(np.concatenate(cases))
    print(f"{name}: within 50, 100 and 300 ms {', '.join(shares)}; median {median_ms:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", metavar="COLLAPARTE")
    add_arguments(parser)
    options = parser.parse_args()

    def judge(case: Path) -> Signal:
        with blaming(case), TemporaryDirectory() as folder:
            errors_ms = measure(options.program, case, options.soundfont, Path(folder))
        tell(case.name, [errors_ms])
        return errors_ms

    try:
        with ThreadPoolExecutor(options.jobs or os.cpu_count()) as pool:
            tell("All", list(pool.map(judge, find_cases(options.folders))))
    except CaseError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
