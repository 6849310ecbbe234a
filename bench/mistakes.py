#!/usr/bin/env python3
"""Plants mistakes in takes, and counts how many of them `align --report` finds.

A case is a folder with score.mid, and for a real take audio.* and truth.tsv as in accuracy.py. The
mistakes are then planted in the score, as changed pitches and added notes, and every note between
the first and the last label counts.

With --soundfont the take is synthetic: the score's opening, played with uneven time, touch and
(unless on a piano) tuning, in a reverberant room. Of its notes 4% are a semitone or a tone off, and
4% are left out.
"""

import argparse
import collections
import json
import math
import random
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import mido

SHARE = 0.04
LENGTH_S = 60
TICKS_PER_S = 960  # At mido's default tempo and division
SLIPS = (-2, -1, -1, 1, 1, 2)
ACCUSATIONS = {"wrong", "missed"}


class Note(NamedTuple):
    start_s: float
    end_s: float
    pitch: int
    velocity: int
    quarter: float = 0


def read(path: Path, is_solo: bool) -> list[Note]:
    file = mido.MidiFile(path)
    with_notes = [track for track in file.tracks if any(m.type == "note_on" for m in track)]
    for track in with_notes[1:] if is_solo else []:
        track[:] = [m.copy(velocity=0, note=0) if m.type.startswith("note_") else m for m in track]
    notes: list[Note] = []
    sounding: dict[tuple[int, int], Note] = {}
    now_s = quarter = 0.0
    for message, in_ticks in zip(file, mido.merge_tracks(file.tracks), strict=True):
        now_s += message.time
        quarter += in_ticks.time / file.ticks_per_beat
        if message.type in {"note_on", "note_off"}:
            key = message.channel, message.note
            if began := sounding.pop(key, None):
                notes.append(began._replace(end_s=now_s))
            if message.type == "note_on" and message.velocity:
                sounding[key] = Note(now_s, now_s, message.note, message.velocity, quarter)
    return sorted({(round(note.start_s, 2), note.pitch): note for note in notes}.values())


def write(path: Path, notes: list[Note], program: int = 0, cents: float = 0) -> None:
    events = [(0.0, mido.Message("program_change", program=program, channel=c)) for c in range(8)]
    chance = random.Random(0)
    for i, (start_s, end_s, pitch, velocity, _) in enumerate(notes):
        own = {"channel": i % 8 if cents else 0}
        bend = round(chance.gauss(0, cents) * 8192 / 200)
        events += [
            (start_s, mido.Message("pitchwheel", pitch=bend, **own)),
            (start_s, mido.Message("note_on", note=pitch, velocity=velocity, **own)),
            (max(end_s - 0.002, start_s), mido.Message("note_off", note=pitch, **own)),
        ]
    track, last = mido.MidiTrack(), 0
    for time_s, message in sorted(events, key=lambda event: event[0]):
        tick = round(time_s * TICKS_PER_S)
        track.append(message.copy(time=tick - last))
        last = tick
    mido.MidiFile(tracks=[track]).save(path)


def slip(note: Note, notes: list[Note], chance: random.Random) -> Note:
    """The note at a pitch nearby that is not sounding."""
    taken = {n.pitch for n in notes if n.start_s < note.end_s and n.end_s > note.start_s + 0.01}
    free = [note.pitch + step for step in SLIPS if note.pitch + step not in taken]
    return note._replace(pitch=chance.choice(free or [note.pitch + 3]))


def play(notes: list[Note], chance: random.Random) -> tuple[list[Note], dict[Note, str]]:
    """A pupil's take, and what became of each note."""
    kinds = ["wrong", "missed", "right"]
    truth = {note: chance.choices(kinds, [SHARE, SHARE, 1 - 2 * SHARE])[0] for note in notes}

    def when(written_s: float) -> float:
        return 1 + 1.15 * written_s + 0.15 * math.sin(written_s) + 0.4 * math.sin(written_s / 4)

    take = []
    for note, kind in truth.items():
        start_s = when(note.start_s) + chance.gauss(0, 0.015)
        end_s = start_s + 0.95 * (when(note.end_s) - when(note.start_s))
        pitch = slip(note, notes, chance).pitch if kind == "wrong" else note.pitch
        if kind != "missed":
            take.append(Note(start_s, end_s, pitch, chance.randint(50, 90)))
    return take, truth


def misprint(notes: list[Note], chance: random.Random) -> dict[Note, str]:
    """A score against which a right performance has mistakes."""
    truth = {}
    for note in notes:
        luck = chance.random()
        if luck < SHARE:
            truth[slip(note, notes, chance)] = "wrong"
        elif luck < 2 * SHARE:
            half_s = (note.start_s + note.end_s) / 2
            truth[note._replace(end_s=half_s)] = "right"
            truth[slip(note, notes, chance)._replace(start_s=half_s)] = "missed"
        else:
            truth[note] = "right"
    return truth


def plant(
    case: Path, seed: int, options: argparse.Namespace, folder: Path
) -> tuple[Path, dict[Note, str]]:
    """Writes score.mid. Returns the take, and what became of each note that it reaches."""
    chance = random.Random(f"{case.name} {seed}")
    notes = read(case / "score.mid", options.solo)
    if options.soundfont:
        take, truth = play([note for note in notes if note.start_s < LENGTH_S], chance)
        audio, midi = folder / "take.wav", folder / "take.mid"
        write(folder / "score.mid", notes)
        write(midi, take, options.program, cents=12 if options.program else 0)
        render = ["fluidsynth", "-niq", "-r", "24000", "-C0", "-F", str(audio)]
        subprocess.run([*render, options.soundfont, midi], capture_output=True, check=True)
        return audio, truth
    truth = misprint(notes, chance)
    write(folder / "score.mid", sorted(truth))
    labels = [float(row.split()[1]) for row in (case / "truth.tsv").read_text().splitlines()[1:]]
    first, last = labels[0] - 0.01, labels[-1] + 0.01
    return min(case.glob("audio.*")), {n: k for n, k in truth.items() if first < n.quarter < last}


def judge(program: str, audio: Path, truth: dict[Note, str], folder: Path) -> list[tuple[str, str]]:
    """What became of each note, and the worst that the report says of it."""
    page = folder / "report.html"
    command = [program, "align", str(folder / "score.mid"), str(audio), "--report", str(page)]
    subprocess.run(command, capture_output=True, check=True)
    found = re.search(r'<script id="take".*?>(.*?)</script>', page.read_text())
    assert found
    notes = sorted(json.loads(found[1])["notes"], key=lambda note: note["verdict"] in ACCUSATIONS)
    said = {(round(n["quarter"] * TICKS_PER_S / 2), n["pitch"]): n["verdict"] for n in notes}
    return [
        (kind, said.get((round(note.start_s * TICKS_PER_S), note.pitch), "unplaced"))
        for note, kind in truth.items()
    ]


def tell(name: str, pairs: list[tuple[str, str]]) -> None:
    counts = collections.Counter(kind for kind, _ in pairs)
    flagged = collections.Counter(kind for kind, said in pairs if said in ACCUSATIONS)
    named = sum(kind == said != "right" for kind, said in pairs)
    shares = [f"{k} {100 * flagged[k] / n:.1f}% of {n}" for k, n in sorted(counts.items())]
    rest = [f"{sum(said == k for _, said in pairs)} {k}" for k in ("unsure", "unplaced")]
    print(f"{name}: flagged {', '.join(shares)}; {named} named rightly, {', '.join(rest)}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("collaparte")
    parser.add_argument("cases", metavar="CASE", nargs="+", type=Path)
    parser.add_argument("--soundfont")
    parser.add_argument("--program", type=int, default=0, help="General MIDI's; 40 is a violin")
    parser.add_argument("--solo", action="store_true", help="keep only the score's first part")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1], help="a take for each")
    options = parser.parse_args()
    total = []
    for case in options.cases:
        pairs = []
        for seed in options.seeds:
            with tempfile.TemporaryDirectory() as temporary:
                audio, truth = plant(case, seed, options, Path(temporary))
                pairs += judge(options.collaparte, audio, truth, Path(temporary))
        tell(case.name, pairs)
        total += pairs
    tell("All", total)


if __name__ == "__main__":
    main()
