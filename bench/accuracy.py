#!/usr/bin/env python3
"""Measures how closely a score follower tracks labelled performances.

    bench/accuracy.py CASES -- build/collaparte replay {score} {audio}
    bench/accuracy.py CASES -- build/collaparte align {score} {audio}

A case is a folder that holds score.mid, truth.tsv (columns `seconds` and `quarter`), and audio.*
or else performance.mid. The command after -- prints CSV with the columns `seconds`, `quarter` and,
if it has one, `confidence`. Needs the Python package (`pip install .`); also fluidsynth for
performance.mid, and ffmpeg for --condition.

A label's error is the time between it and the follower's first arrival there. A label that is not
reached within 2 s still counts, as a miss.

  50ms, 100ms, 300ms  percent of labels with no larger error, as a mean over cases
  median_ms           the median over cases of each one's median error
  on_track            percent of time within 300 ms of the player, as a mean over cases
  tracked             cases in which 90% of labels have an error of 1 s or less
  confident           percent of all hops whose confidence is 0.9 or more
  calibration         percent of those hops that are on track
  find_s              median time from a jump to three labels in a row within 300 ms
  tick_step           percent change from one clock tick's length to the next, 99th percentile
  breaks/min          stops and leaps of the clock

The conditions:

"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from math import nan
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import accuracy_cases as cases
import numpy as np
from accuracy_conditions import CONDITIONS, Take

from collaparte import evaluate

TOLERANCES_MS = (50, 100, 300)
TRACKED_S = 1.0
TRACKED_SHARE = 0.9


@dataclass(frozen=True)
class Result:
    case: Path
    errors_s: list[float]
    finds_s: list[float]
    hops: Counter[tuple[bool, bool]]  # By (on track, confident)
    tick_steps: list[float]
    breaks: int
    length_s: float

    def share_within(self, tolerance_s: float) -> float:
        return fmean(error <= tolerance_s for error in self.errors_s)

    def share_on_track(self) -> float:
        return (self.hops[True, True] + self.hops[True, False]) / self.hops.total()


def measure(options: argparse.Namespace, command: list[str], case: Path) -> Result:
    with TemporaryDirectory() as folder, cases.blaming(case):
        passages = [cases.read_labels(case)]
        audio = cases.find_audio(case, options.soundfont)
        if options.condition:
            take = Take(cases.read_audio(audio), passages[0])
            random = cases.random_for(case, options.seed)
            samples, passages = CONDITIONS[options.condition](take, random)
            audio = Path(folder) / "altered.wav"
            cases.write_audio(audio, samples)
        reports = np.reshape(cases.follow(command, case, audio, options.column), (-1, 3))
    if not passages:
        raise cases.CaseError(f"{case}: its labels are too far apart for this condition")

    errors_s, finds_s = [], []
    hops: Counter[tuple[bool, bool]] = Counter()
    for passage in passages:
        since_s = passage[0].seconds if options.condition == "jumps" else 0
        fit = evaluate(reports, passage, since_s=since_s)
        errors_s += fit.errors_s.tolist()
        finds_s.append(fit.find_s)
        hops.update(zip(fit.is_on_track.tolist(), fit.is_confident.tolist(), strict=True))
    steps = fit.tick_steps.tolist()  # Of all the rows, whatever the passage
    return Result(case, errors_s, finds_s, hops, steps, fit.breaks, passages[-1][-1].seconds)


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def figures(results: list[Result], options: argparse.Namespace) -> dict[str, str]:
    row = {
        f"{ms}ms": percent(fmean(result.share_within(ms / 1000) for result in results))
        for ms in TOLERANCES_MS
    }
    row["median_ms"] = f"{1000 * median(median(result.errors_s) for result in results):.1f}"
    row["on_track"] = percent(fmean(result.share_on_track() for result in results))
    tracked = sum(result.share_within(TRACKED_S) >= TRACKED_SHARE for result in results)
    row["tracked"] = f"{tracked}/{len(results)}"
    if options.condition == "jumps":
        row["find_s"] = f"{median(s for result in results for s in result.finds_s):.2f}"
    if options.column == "clock":
        steps = [step for result in results for step in result.tick_steps]
        minutes = sum(result.length_s for result in results) / 60
        row["tick_step"] = percent(float(np.quantile(steps, 0.99)) if steps else nan)
        row["breaks/min"] = f"{sum(result.breaks for result in results) / minutes:.1f}"
    else:
        hops = sum((result.hops for result in results), Counter[tuple[bool, bool]]())
        confident = hops[True, True] + hops[False, True]
        row["confident"] = percent(confident / hops.total())
        row["calibration"] = percent(hops[True, True] / confident) if confident else "-"
    return row


def print_table(results: list[Result], options: argparse.Namespace) -> None:
    groups = [(result.case.name, [result]) for result in results if options.each]
    for folder in sorted({result.case.parent for result in results}):
        groups.append((folder.name, [result for result in results if result.case.parent == folder]))
    groups.append(("all", results))
    rows = [(name, figures(group, options)) for name, group in groups]
    width = max(len(name) for name, _ in rows)
    for name, row in [("", {heading: heading for heading in rows[0][1]}), *rows]:
        print(name.ljust(width), *(row[heading].rjust(max(len(heading), 5) + 1) for heading in row))


def read_arguments() -> tuple[argparse.Namespace, list[str]]:
    conditions = "\n".join(f"  {name:20}{alter.__doc__}" for name, alter in CONDITIONS.items())
    parser = argparse.ArgumentParser(
        usage="%(prog)s [OPTION]... FOLDER... -- COMMAND...",
        description=f"{__doc__}{conditions}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    cases.add_arguments(parser)
    add = parser.add_argument
    add("--condition", choices=CONDITIONS, help="make the audio harder")
    add("--column", choices=("quarter", "clock"), default="quarter", help="what to measure")
    add("--each", action="store_true", help="add a row for every case")
    words = [*sys.argv[1:], "--"]
    options = parser.parse_args(words[: words.index("--")])
    command = words[words.index("--") + 1 : -1]
    if not command:
        parser.error("a follower's command must come after --")
    return options, command


def main() -> None:
    options, command = read_arguments()
    try:
        found = cases.find_cases(options.folders)
        with ProcessPoolExecutor(options.jobs) as pool:
            results = list(pool.map(partial(measure, options, command), found))
    except cases.CaseError as error:
        sys.exit(str(error))
    print_table(results, options)


if __name__ == "__main__":
    main()
