#!/usr/bin/env python3
"""Plants mistakes in takes, and counts how many of them `align --report` finds.

    bench/mistakes.py COLLAPARTE SOUNDFONT PROGRAM SCORE.mid...

Each take is synthetic: the opening of a MIDI score, played on one General MIDI program with uneven
time, touch and (unless it is a piano) tuning, in a reverberant room. Of its notes 4% are a semitone
or a tone off, and 4% are left out. With SOUNDFONT as "-" each SCORE is followed by a real recording
of it; the mistakes are then planted in the score, as changed pitches and added notes.
"""

import collections
import json
import math
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import mido

SHARE = 0.04
LENGTH_S = 60
TICKS_PER_S = 960  # At mido's default tempo and division
SLIPS = (-2, -1, -1, 1, 1, 2)


class Note(NamedTuple):
    start_s: float
    end_s: float
    pitch: int
    velocity: int


def read(path: str) -> list[Note]:
    notes: list[Note] = []
    sounding: dict[tuple[int, int], tuple[float, int]] = {}
    now_s = 0.0
    for message in mido.MidiFile(path):
        now_s += message.time
        if message.type in {"note_on", "note_off"}:
            if began := sounding.pop((message.channel, message.note), None):
                notes.append(Note(began[0], now_s, message.note, began[1]))
            if message.type == "note_on" and message.velocity:
                sounding[message.channel, message.note] = now_s, message.velocity
    return sorted({(round(note.start_s, 2), note.pitch): note for note in notes}.values())


def write(path: Path, notes: list[Note], program: int = 0, cents: float = 0) -> None:
    events = [(0.0, mido.Message("program_change", program=program, channel=c)) for c in range(8)]
    chance = random.Random(0)
    for i, (start_s, end_s, pitch, velocity) in enumerate(notes):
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


def judge(program: str, truth: dict[Note, str], audio: Path, folder: Path) -> list[tuple[str, str]]:
    """What became of each note, and what the report says of it."""
    score, page = folder / "score.mid", folder / "report.html"
    write(score, sorted(truth))
    command = [program, "align", str(score), str(audio), "--report", str(page)]
    subprocess.run(command, capture_output=True, check=True)
    found = re.search(r'<script id="take".*?>(.*?)</script>', page.read_text())
    assert found
    notes: list[dict[str, Any]] = json.loads(found[1])["notes"]
    said = {(round(n["quarter"] * TICKS_PER_S / 2), n["pitch"]): n["verdict"] for n in notes}
    return [
        (kind, said.get((round(note.start_s * TICKS_PER_S), note.pitch), "unplaced"))
        for note, kind in truth.items()
    ]


def tell(name: str, pairs: list[tuple[str, str]]) -> None:
    """Notes in passages that the report takes for unplayed, as a repeat may be, are set apart."""
    unplaced = sum(said == "unplaced" for _, said in pairs)
    pairs = [(kind, said) for kind, said in pairs if said != "unplaced"]
    counts = collections.Counter(kind for kind, _ in pairs)
    flagged = collections.Counter(kind for kind, said in pairs if said in {"wrong", "missed"})
    named = sum(kind == said != "right" for kind, said in pairs)
    shares = [f"{k} {100 * flagged[k] / max(n, 1):.1f}% of {n}" for k, n in sorted(counts.items())]
    print(f"{name}: flagged {', '.join(shares)}; {named} named rightly; {unplaced} unplaced")


def main() -> None:
    program, soundfont, instrument, *paths = sys.argv[1:]
    is_real = soundfont == "-"
    total = []
    for i in range(0, len(paths), 2 if is_real else 1):
        name = Path(paths[i]).resolve().parent.name
        chance = random.Random(name)
        notes = read(paths[i])
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            if is_real:
                audio, truth = Path(paths[i + 1]), misprint(notes, chance)
            else:
                take, truth = play([note for note in notes if note.start_s < LENGTH_S], chance)
                audio, midi = folder / "take.wav", folder / "take.mid"
                write(midi, take, int(instrument), cents=12 if int(instrument) else 0)
                render = ["fluidsynth", "-niq", "-r", "24000", "-C0", "-F", str(audio)]
                subprocess.run([*render, soundfont, midi], capture_output=True, check=True)
            pairs = judge(program, truth, audio, folder)
        tell(name, pairs)
        total += pairs
    tell("All", total)


if __name__ == "__main__":
    main()
