"""Records single notes and drum hits of sampled instruments onto reels."""

import subprocess
import tempfile
from pathlib import Path

import mido
import numpy as np
from scipy.signal import resample_poly

import reel
from layout import RATE
from reel import Samples

# General MIDI programs and their ranges
PIANO = {0: (22, 107)}
STRUCK = {
    **{2: (33, 96), 4: (33, 96), 6: (29, 89), 11: (53, 89), 12: (45, 93), 24: (40, 84)},
    **{25: (40, 84), 26: (40, 84), 27: (40, 84), 32: (28, 58), 45: (33, 87), 46: (30, 96)},
}
SUSTAINED = {
    **{19: (33, 90), 21: (48, 87), 40: (55, 100), 41: (48, 84), 42: (36, 78), 43: (28, 58)},
    **{44: (33, 93), 48: (30, 96), 49: (33, 93), 52: (43, 82), 53: (46, 82), 56: (54, 84)},
    **{57: (40, 73), 58: (28, 58), 60: (38, 77), 64: (56, 86), 65: (49, 82), 66: (44, 77)},
    **{68: (58, 91), 69: (52, 82), 70: (34, 73), 71: (50, 92), 73: (60, 96), 74: (62, 95)},
}
RANGES = PIANO | STRUCK | SUSTAINED
TIMPANI, APPLAUSE, DRUM_CHANNEL = 47, 126, 9


def record(font: Path, program: int, keys: list[tuple[int, int]], held_s: float) -> list[Samples]:
    """A clip for each pitch and velocity, from its first sound. Program -1 is the drum kit."""
    channel = DRUM_CHANNEL if program < 0 else 0
    track = mido.MidiTrack([mido.Message("program_change", program=max(program, 0))])
    for pitch, velocity in keys:  # At 1000 ticks a second
        track += [
            mido.Message("note_on", channel=channel, note=pitch, velocity=velocity, time=100),
            mido.Message("control_change", channel=channel, control=120, time=int(held_s * 1000)),
            mido.Message("note_off", channel=channel, note=pitch, time=100),
        ]
    with tempfile.TemporaryDirectory() as folder:
        midi, raw = f"{folder}/in.mid", f"{folder}/out.raw"
        mido.MidiFile(ticks_per_beat=500, tracks=[track]).save(midi)
        if font.suffix == ".cfg":
            options = "-idq -Or1slM -EFreverb=d -EFchorus=d --preserve-silence -A 50"
            command = f"timidity {options} -s {2 * RATE} -c {font} -o {raw} {midi}"
        else:
            options = "-niq -R 0 -C 0 -T raw -O float -o synth.dynamic-sample-loading=1"
            command = f"fluidsynth {options} -r {2 * RATE} -F {raw} {font} {midi}"
        subprocess.run(command.split(), check=True, capture_output=True)
        is_mono = font.suffix == ".cfg"
        sound = np.fromfile(raw, "<i2") if is_mono else np.fromfile(raw, "<f4")[::2]
    clips = []
    for index in range(len(keys)):
        first = round((0.09 + index * (held_s + 0.2)) * 2 * RATE)
        clip = np.zeros(round(held_s * 2 * RATE))
        clip[: len(sound[first:])] = sound[first:][: len(clip)]
        clip /= np.abs(clip).max() + 1e-9
        clip = resample_poly(clip[np.argmax(np.abs(clip) > 0.003) :], 1, 2)
        clips.append((0.7 * clip * np.minimum(np.arange(len(clip))[::-1] / 400, 1)).astype("f4"))
    return clips


def is_at_pitch(clip: Samples, pitch: int) -> bool:
    """Some fonts lack a program, or sound it in another octave."""
    power = np.abs(np.fft.rfft(clip[:RATE] * np.hanning(2 * RATE)[RATE:])) ** 2  # A bin is a hertz
    harmonic = np.arange(len(power)) / (440 * 2 ** ((pitch - 69) / 12))
    nearest = np.maximum(harmonic.round(), 1)
    is_partial = np.abs(harmonic / nearest - 1) < 0.035
    odd = power[is_partial & (nearest % 2 == 1)].sum()
    total = power[harmonic > 0.4].sum() + 1e-9
    return bool(power[is_partial].sum() > 0.7 * total and odd > 0.04 * total)


def gather_instrument(font: Path, program: int, layers: int, out: Path) -> None:
    low, high = RANGES[program]
    velocities = [round(30 + 95 * (layer + 0.6) / layers) for layer in range(layers)]
    keys = [(pitch, velocity) for pitch in range(low, high + 1, 3) for velocity in velocities]
    clips = record(font, program, keys, 3.2 if program in PIANO else 1.5)
    kept = [i for i, (pitch, _) in enumerate(keys) if is_at_pitch(clips[i], pitch)]
    if len(kept) > len(keys) / 2:
        kind = "piano" if program in PIANO else "struck" if program in STRUCK else "sustained"
        path = out / kind / f"{font.stem.replace('.', '')}_{program}"
        reel.write(path, [clips[i] for i in kept], keys=np.array(keys)[kept])


def gather_percussion(font: Path, out: Path) -> None:
    name = font.stem.replace(".", "")
    for kind, program, pitches, held_s in [
        ("hits", -1, range(35, 78), 0.7),
        ("timpani", TIMPANI, range(40, 56, 3), 1.5),
        ("ambience", APPLAUSE, (55, 60, 65), 4),
    ]:
        clips = record(font, program, [(pitch, 100) for pitch in pitches], held_s)
        if clips := [clip for clip in clips if clip.any()]:
            reel.write(out / kind / name, clips)
