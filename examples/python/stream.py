#!/usr/bin/env python3
"""Usage: stream.py SCORE AUDIO. Hears a second at a time, as from a microphone. Needs soundfile."""

import sys

import soundfile

import collaparte

_, score, audio = sys.argv
with soundfile.SoundFile(audio) as recording:
    follower = collaparte.Follower(collaparte.Score(score), recording.samplerate)
    for block in recording.blocks(recording.samplerate):
        rows = follower.hear(block)
        if len(rows["state"]) and rows["state"][-1] == "following":
            seconds, bar, bpm = rows["seconds"][-1], rows["bar"][-1], rows["bpm"][-1]
            print(f"{seconds:.0f} s: bar {bar:.0f}, {bpm:.0f} bpm")
