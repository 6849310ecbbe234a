#!/usr/bin/env python3
"""Gathers the material that training renders from, out of Debian's packages and music21's corpus.

docs/develop/training.md credits each source and gives its licence.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import mido
import music21
import numpy as np

import reel
from gather_instruments import DRUM_CHANNEL, RANGES, gather_instrument, gather_percussion
from gather_speech import gather_speaker
from layout import RATE
from reel import Samples

PACKAGES = """asterisk-core-sounds-it-g722 asterisk-core-sounds-ru-g722 csound-soundfont denemo-data
    freepats klettres-data minuet-data musescore-general-soundfont planetblupi-music-midi
    sonic-pi-samples"""
FONTS = ["minuet/soundfonts/GeneralUser-v1.47.sf2", "sounds/sf2/A320U.sf2", "samples/sf_GMbank.sf2"]
# The other programs of MuseScore General come from FluidR3, with which the benchmarks render.
MUSESCORE_LAYERS = {0: 6, 44: 1, 45: 1, 48: 2, 49: 1, 56: 1}
# The encodings in music21's corpus that say they are in the public domain
SCORES = "lift_every_voice allor_che_ignuda aloha_oe concertino_clarinet fosterBrownHair"
SPEECH_S = 240  # Of a speaker, at most
ESPEAK_VOICES = "en-gb en-us+f3 de+m3 fr+f2 es+m7 en-us+m2"


def decode(path: Path) -> Samples:
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        str(path),
        "-ac",
        "1",
        "-ar",
        str(RATE),
        "-f",
        "f32le",
    ]
    return np.frombuffer(
        subprocess.run([*command, "-"], check=True, capture_output=True).stdout, "f4"
    )


def decode_some(paths: list[Path], seconds: float) -> list[Samples]:
    clips: list[Samples] = []
    for path in paths:
        if sum(map(len, clips)) < seconds * RATE:
            clips.append(decode(path))
    return [0.7 * clip / np.abs(clip).max() for clip in clips if clip.any()]


def gather_instruments(share: Path, out: Path) -> None:
    patches = share / "freepats.cfg"
    listing = (share.parent.parent / "etc/timidity/freepats.cfg").read_text()
    patches.write_text(listing.replace("/usr/share", str(share)))
    for font in [*(share / name for name in FONTS), patches]:
        for program in RANGES:
            if font != patches or any(share.glob(f"midi/freepats/Tone_000/{program:03}_*.pat")):
                gather_instrument(font, program, 2 if program == 0 else 1, out)
        if font != patches:
            gather_percussion(font, out)
    for program, layers in MUSESCORE_LAYERS.items():
        gather_instrument(share / "sounds/sf3/MuseScore_General_Full.sf3", program, layers, out)


def gather_speech(share: Path, out: Path) -> None:
    for folder in sorted(share.glob("klettres/*/")):
        if (
            paths := sorted(folder.glob("syllab/*.ogg"))[:70]
            + sorted(folder.glob("alpha/*.ogg"))[:20]
        ):
            gather_speaker(decode_some(paths, SPEECH_S), out / "syllables" / folder.name)
    for folder in sorted(share.glob("asterisk/sounds/[ir][tu]_*/")):
        paths = sorted([*folder.glob("vm-*.g722"), *folder.glob("conf-*.g722")])
        longest = sorted(paths, key=lambda path: -path.stat().st_size)
        gather_speaker(decode_some(longest, SPEECH_S), out / "talk" / folder.name)
    words = Path("/usr/share/common-licenses/GPL-3").read_text().split()
    for index, voice in enumerate(ESPEAK_VOICES.split()):
        text, path = " ".join(words[100 * index + 50 :][:100]), share / "spoken.wav"
        subprocess.run(["espeak-ng", "-v", voice, "-w", str(path), "--", text], check=True)
        gather_speaker([decode(path)], out / "talk" / f"espeak_{index}")


def gather_noises(share: Path, out: Path) -> None:
    for kind, patterns in {
        "hits": "bd_* drum_* sn_* tabla_* elec_[bcfhlmpstw]* perc_[dist]* glitch_perc*",
        "ambience": "loop_3d* loop_amen* loop_br* loop_compus* loop_ind* loop_perc* loop_safari* "
        "loop_tabla* vinyl_* misc_* ambi_sauna* ambi_swoosh*",
    }.items():
        paths = [
            p for one in patterns.split() for p in sorted(share.glob(f"sonic-pi/samples/{one}"))
        ]
        longest = RATE * (1 if kind == "hits" else 6)
        reel.write(out / kind / "sonic_pi", [clip[:longest] for clip in decode_some(paths, np.inf)])


def gather_pieces(share: Path, out: Path) -> None:
    """Each is a table of start and end in milliseconds, pitch, velocity and channel."""
    paths = sorted(share.glob("planetblupi/music/*.mid"))
    for name in SCORES.split():
        paths.append(music21.corpus.parse(name).write("midi", share / f"{name}.mid"))
    pieces = {}
    for path in paths:
        now_s, sounding, notes = 0.0, dict[tuple[int, int], tuple[float, int]](), []
        for event in mido.MidiFile(path, clip=True):
            now_s += event.time
            if event.type in ("note_on", "note_off") and event.channel != DRUM_CHANNEL:
                if began := sounding.pop((event.channel, event.note), None):
                    notes.append(
                        [1000 * began[0], 1000 * now_s, event.note, began[1], event.channel]
                    )
                if event.type == "note_on" and event.velocity:
                    sounding[event.channel, event.note] = now_s, event.velocity
        pieces[path.stem] = np.array(sorted(notes), np.int32)
    np.savez_compressed(out / "pieces.npz", allow_pickle=False, **pieces)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("material", type=Path, help="the folder to fill")
    out = parser.parse_args().material
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["apt-get", "download", *PACKAGES.split()], cwd=folder, check=True)
        for package in Path(folder).glob("*.deb"):
            subprocess.run(["dpkg", "-x", str(package), folder], check=True)
        for gather in (gather_instruments, gather_speech, gather_noises, gather_pieces):
            gather(Path(folder, "usr/share"), out)


if __name__ == "__main__":
    main()
