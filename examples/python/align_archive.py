#!/usr/bin/env python3
"""Aligns an archive on a Dask cluster. Needs dask[distributed] and soundfile.

Each folder in or below ARCHIVE holds one score.* and its recordings. The workers read those by the
same paths, while the scores and the rows travel as pickles. The rows go to OUT/FOLDER/NAME.npz, and
a second run does only what is missing there.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from dask.distributed import Client, as_completed

import collaparte

SCORES = {".mid", ".midi", ".musicxml", ".mxl", ".xml"}
RECORDINGS = {".aiff", ".flac", ".mp3", ".ogg", ".opus", ".wav"}


def align(score: collaparte.Score, recording: Path) -> collaparte.Rows:
    return collaparte.align(score, *soundfile.read(recording, dtype="float32"))


def files_in(folder: Path, pattern: str, suffixes: set[str]) -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if path.suffix.lower() in suffixes)


def save(rows: Any, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft.npz")
    np.savez_compressed(draft, **rows)
    draft.replace(path)


def align_archive(client: Client, archive: Path, out: Path) -> list[str]:
    """Returns what went wrong. One bad file does not stop the rest."""
    scores = {path.parent: path for path in files_in(archive, "**/score.*", SCORES)}
    jobs, problems = {}, [] if scores else [f"{archive}: no score.* in or below it"]
    for folder, path in scores.items():
        try:
            score = collaparte.Score(path)
        except collaparte.Error as error:
            problems.append(str(error))
            continue
        for recording in files_in(folder, "*", RECORDINGS):
            if not (result := out / f"{recording.relative_to(archive)}.npz").exists():
                jobs[client.submit(align, score, recording)] = recording, result
    for job in as_completed(jobs):
        recording, result = jobs.pop(job)  # So that the cluster can forget its rows
        if job.status == "finished":
            save(job.result(), result)
        else:
            problems.append(f"{recording}: {job.exception()}")
    return problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--scheduler", help="a cluster's address (default: one on this machine)")
    parser.add_argument(
        "--workers", type=int, help="of that local one (default: to suit the cores)"
    )
    options = parser.parse_args()
    # A scheduler runs any code that it is sent, so the local one listens only on loopback.
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": options.workers}
    with Client(options.scheduler) if options.scheduler else Client(**local) as client:
        problems = align_archive(client, options.archive.absolute(), options.out)
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
