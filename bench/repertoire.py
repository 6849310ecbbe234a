#!/usr/bin/env python3
"""Measures how soon Collaparte names the piece that is played, with many pieces loaded.

    bench/repertoire.py --program build/collaparte CASES

The cases are those of accuracy.py. Their scores are loaded together, and those with identical notes
count as one piece. In each trial a new follower hears 15 s from a random place in one case and
then, without a break, 15 s from a random place in an unrelated piece. Needs what accuracy.py does.

A time runs from an excerpt's first note until the right piece is named and stays named to the
excerpt's end. If that never happens the time is infinite, and still counts.

  start     the first excerpt, where the follower knows nothing
  change    the second excerpt
  +related  the same, if a related score is right too: one of the two holds 90% of the other's
            notes, as a quartet holds its solo part
"""

import argparse
import csv
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from os import cpu_count
from pathlib import Path
from random import Random
from shutil import copyfile
from statistics import fmean
from tempfile import TemporaryDirectory, mkdtemp

import accuracy_cases as cases
import numpy as np
from accuracy_conditions import PASSAGE_S, RATE, Take, edit, random_start_s
from repertoire_metrics import Naming, Notes, are_related, time_to_name_s

REST_S = 0.5  # Of room noise, before a trial's first note
SOON_S = 10.0


@dataclass(frozen=True)
class Excerpt:
    case: Path
    piece: str
    path: Path  # Of its samples, which begin with REST_S
    first_note_s: float


@dataclass(frozen=True)
class Result:
    excerpt: Excerpt
    namings: list[Naming]  # Timed from the excerpt's first note


def read_notes(program: str, case: Path) -> Notes:
    table = cases.run(program, "score", "--notes", case / "score.mid").decode()
    rows = csv.DictReader(table.splitlines())
    return frozenset((row["quarter"], row["pitch"], row["duration"]) for row in rows)


def cut(options: argparse.Namespace, folder: Path, case: Path, piece: str) -> list[Excerpt]:
    with cases.blaming(case):
        labels = cases.read_labels(case)
        take = Take(cases.read_audio(cases.find_audio(case, options.soundfont)), labels)
    random = cases.random_for(case, options.seed)
    excerpts = []
    for _ in range(options.trials):
        from_s = random_start_s(take, random)
        first_s = next(label.seconds for label in labels if label.seconds >= from_s)
        samples, passages = edit(take, [(REST_S, first_s, first_s + PASSAGE_S)], random)
        path = Path(mkdtemp(dir=folder)) / "excerpt.npy"
        np.save(path, samples.astype(np.float32))
        excerpts.append(Excerpt(case, piece, path, passages[0][0].seconds))
    return excerpts


def play(
    options: argparse.Namespace, scores: Path, first: Excerpt, second: Excerpt
) -> tuple[Result, Result]:
    opening, sequel = np.load(first.path), np.load(second.path)[round(REST_S * RATE) :]
    with TemporaryDirectory() as folder, cases.blaming(first.case):
        audio = Path(folder) / "trial.wav"
        cases.write_audio(audio, np.concatenate([opening, sequel], dtype=np.float64))
        table = cases.run(options.program, "replay", f"--device={options.device}", scores, audio)
    rows = [
        Naming(float(row["seconds"]), "" if row["state"] == "waiting" else row["piece"])
        for row in csv.DictReader(table.decode().splitlines())
    ]
    change_s = len(opening) / RATE
    second_note_s = change_s + second.first_note_s - REST_S
    before = [Naming(s - first.first_note_s, piece) for s, piece in rows if s <= change_s]
    after = [Naming(s - second_note_s, piece) for s, piece in rows if s > change_s]
    return Result(first, before), Result(second, after)


def print_row(name: str, times_s: list[float]) -> None:
    median_s, p95_s = np.quantile(times_s, (0.5, 0.95), method="inverted_cdf")
    soon = 100 * fmean(seconds <= SOON_S for seconds in times_s)
    print(f"{name:16}{len(times_s):7}{median_s:10.2f}{p95_s:8.2f}{soon:12.1f}")


def print_results(groups: dict[str, list[Result]], related: dict[str, set[str]]) -> None:
    print(f"{len(related)} pieces, {sum(len(kin) > 1 for kin in related.values())} with relatives")
    print(f"{'':16}{'trials':>7}{'median_s':>10}{'p95_s':>8}{'within_10s':>12}")
    late = []
    for name, results in groups.items():
        exact_s = [time_to_name_s(each.namings, {each.excerpt.piece}) for each in results]
        loose_s = [time_to_name_s(each.namings, related[each.excerpt.piece]) for each in results]
        print_row(name, exact_s)
        print_row(f"{name}+related", loose_s)
        late += [(name, each, s) for each, s in zip(results, exact_s, strict=True) if s > SOON_S]
    for name, result, seconds in late:
        right = result.excerpt.piece
        wrong = Counter(piece for _, piece in result.namings if piece != right).most_common(1)[0][0]
        kinship = " (related)" if wrong in related[right] else ""
        case = result.excerpt.case.name
        print(f"late {name}: {case}, {seconds:.1f} s, taken for {wrong or 'no piece'}{kinship}")


def measure(options: argparse.Namespace, found: list[Path], folder: Path) -> None:
    scores = folder / "scores"
    scores.mkdir()
    names: dict[Notes, str] = {}
    pieces = []
    for case in found:
        notes = read_notes(options.program, case)
        if notes not in names:
            names[notes] = f"{len(names):03}-{case.name}.mid"
            copyfile(case / "score.mid", scores / names[notes])
        pieces.append(names[notes])
    related = {names[a]: {names[b] for b in names if are_related(a, b)} for a in names}
    if any(len(kin) == len(related) for kin in related.values()):
        sys.exit("each piece needs an unrelated one to change to; give more cases")

    with ThreadPoolExecutor(options.jobs or cpu_count()) as pool:
        cuts = pool.map(partial(cut, options, folder), found, pieces)
        firsts = [excerpt for excerpts in cuts for excerpt in excerpts]
        random = Random(options.seed)
        seconds = [
            random.choice([other for other in firsts if other.piece not in related[first.piece]])
            for first in firsts
        ]
        starts, changes = zip(
            *pool.map(partial(play, options, scores), firsts, seconds), strict=True
        )
    print_results({"start": list(starts), "change": list(changes)}, related)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    cases.add_arguments(parser)
    add = parser.add_argument
    add("--program", default="collaparte", help="the one to measure (default: %(default)s)")
    add("--device", default="auto", help="passed to replay (default: %(default)s)")
    add("--trials", type=cases.at_least(1), default=5, help="for each case (default: %(default)s)")
    options = parser.parse_args()
    try:
        with TemporaryDirectory() as folder:
            measure(options, cases.find_cases(options.folders), Path(folder))
    except (cases.CaseError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
