"""Reads a case's labels and audio, and runs a follower on it."""

import argparse
import csv
import hashlib
import os
import subprocess
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from accuracy_conditions import RATE, Label, Signal

FFMPEG = ("ffmpeg", "-loglevel", "error")
RAW_AUDIO = ("-f", "f64le", "-ac", "1", "-ar", str(RATE))


class Report(NamedTuple):
    seconds: float
    quarter: float
    confidence: float


class CaseError(Exception):
    """A case cannot be measured; the message says why."""


@contextmanager
def blaming(case: Path) -> Iterator[None]:
    """Turns what goes wrong inside into a CaseError that names the case."""
    try:
        yield
    except (CaseError, OSError, UnicodeError) as error:
        raise CaseError(f"{case}: {error}") from error


def at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"it counts from {least}")
        return int(text)

    return whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Those of every benchmark over cases."""
    add = parser.add_argument
    add("folders", metavar="FOLDER", nargs="+", type=Path, help="a case, or a folder of cases")
    add("--seed", type=at_least(0), default=1, help="of all that is random (default: %(default)s)")
    add("--jobs", type=at_least(1), help="cases to run at once (default: one for each core)")
    add(
        "--soundfont",
        type=Path,
        default="/usr/share/sounds/sf2/FluidR3_GM.sf2",
        help="plays performance.mid (default: %(default)s)",
    )


def random_for(case: Path, seed: int) -> np.random.Generator:
    """The same numbers for a case, whichever others are measured with it."""
    return np.random.default_rng([seed, zlib.crc32(os.fsencode(case.name))])


def run(*command: str | Path, feed: bytes = b"") -> bytes:
    done = subprocess.run(command, input=feed, capture_output=True, check=False)
    if done.returncode != 0:
        complaint = done.stderr.decode(errors="replace").strip()
        raise CaseError(f"{command[0]} ended with status {done.returncode}: {complaint}")
    return done.stdout


def find_cases(folders: Sequence[Path]) -> list[Path]:
    """The cases in folders at any depth, which may be just the folders themselves."""
    found = []
    for folder in folders:
        if not (truths := list(folder.absolute().rglob("truth.tsv"))):
            raise CaseError(f"{folder}: no truth.tsv in or below it")
        found += sorted(truth.parent for truth in truths)
    return found


def read_number(text: str) -> float:
    if not isfinite(number := float(text)):
        raise ValueError(f"{text!r} is not a finite number")
    return number


def read_table(text: str, delimiter: str, column: str, source: str) -> list[Report]:
    """The rows that have a value in `column`."""
    rows = csv.DictReader(text.splitlines(), delimiter=delimiter, restval="")
    rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
    if not {"seconds", column} <= set(rows.fieldnames):
        raise CaseError(f"{source} needs the headings seconds and {column}, split by {delimiter!r}")
    try:
        return [
            Report(*map(read_number, (row["seconds"], row[column], row.get("confidence") or "0")))
            for row in rows
            if row[column]
        ]
    except ValueError as error:
        raise CaseError(f"{source}, line {rows.line_num}: {error}") from error


def read_labels(case: Path) -> list[Label]:
    text = (case / "truth.tsv").read_text(encoding="utf-8-sig")
    rows = read_table(text, "\t", "quarter", "truth.tsv")
    if len(rows) < 2:
        raise CaseError("truth.tsv needs at least two labels")
    return sorted(Label(row.seconds, row.quarter) for row in rows)


def render(performance: Path, soundfont: Path) -> Path:
    """Synthetic audio of a MIDI performance, which is kept in the user's cache."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "collaparte"
    key = hashlib.sha256(performance.read_bytes() + bytes(soundfont.resolve())).hexdigest()
    audio = cache / f"{key}.flac"
    if not audio.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=cache) as folder:
            draft = Path(folder) / audio.name
            settings = ("--no-shell", "--no-midi-in", "--gain=0.5", "--sample-rate=44100")
            run("fluidsynth", *settings, f"--fast-render={draft}", soundfont, performance)
            draft.replace(audio)
    return audio


def find_audio(case: Path, soundfont: Path) -> Path:
    if recordings := sorted(case.glob("audio.*")):
        return recordings[0]
    if not (case / "performance.mid").is_file():
        raise CaseError("it has neither audio.* nor performance.mid")
    if not soundfont.is_file():
        raise CaseError(f"{soundfont} is missing; name a soundfont with --soundfont")
    return render(case / "performance.mid", soundfont)


def read_audio(path: Path) -> Signal:
    return np.frombuffer(run(*FFMPEG, "-i", path, *RAW_AUDIO, "pipe:"), np.float64)


def write_audio(path: Path, samples: Signal) -> None:
    run(*FFMPEG, *RAW_AUDIO, "-i", "pipe:", "-codec:a", "pcm_f32le", path, feed=samples.tobytes())


def follow(command: Sequence[str], case: Path, audio: Path, column: str) -> list[Report]:
    score = str(case / "score.mid")
    words = (word.replace("{score}", score).replace("{audio}", str(audio)) for word in command)
    return read_table(run(*words).decode(), ",", column, "the follower's output")
