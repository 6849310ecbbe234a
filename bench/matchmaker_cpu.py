#!/usr/bin/env python3
"""Measures the CPU time that Collaparte and Matchmaker's `skf` take for one recording, on one core.

Collaparte is charged for its whole process, and Matchmaker only for its spectra and following.
It needs the package pymatchmaker 0.3.0.
"""

import argparse
import os
import resource
import subprocess
from pathlib import Path


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_replay(program: str, score: Path, audio: Path) -> tuple[float, float]:
    """The CPU seconds that a replay takes, and the seconds of audio that it follows."""
    before_s = children_cpu_s()
    rows = subprocess.check_output([program, "replay", "--device", "cpu", score, audio], text=True)
    return children_cpu_s() - before_s, float(rows.splitlines()[-1].split(",")[0])


def report(name: str, cpu_s: float, audio_s: float) -> float:
    load = cpu_s / audio_s
    print(f"{name:15} {cpu_s:7.2f} CPU s for {audio_s:.1f} s of audio: {load:.2%} of a core")
    return load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("score", type=Path, help="a MIDI file")
    parser.add_argument("audio", type=Path)
    parser.add_argument("--program", default="collaparte", help="default: %(default)s")
    options = parser.parse_args()

    # Before Matchmaker is imported, because its libraries size their thread pools as they load.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    from matchmaker_follow import follow

    ours = report("collaparte", *time_replay(options.program, options.score, options.audio))
    run = follow(options.score, options.audio)
    # Matchmaker stops at the score's last chord, so only the audio up to there counts.
    theirs = report("matchmaker skf", run.cpu_s, run.seconds[-1])
    print(f"Matchmaker takes {theirs / ours:.1f} times as much.")


if __name__ == "__main__":
    main()
