#!/usr/bin/env python3
"""Usage: follow.py SCORE < SAMPLES. Prints the position in mono float32 audio at 48 kHz."""

import sys
from ctypes import CDLL, Structure, byref, c_char, c_double, c_int, c_size_t, c_uint64, c_void_p


# The first fields of CpFollowerOptions and CpEstimate, and room for the rest, which stays zero.
class Options(Structure):
    _fields_ = [("sample_rate", c_int), ("rest", c_double * 32)]


class Estimate(Structure):
    _fields_ = [
        ("frame", c_uint64),
        ("state", c_int),
        ("piece", c_size_t),
        ("quarter", c_double),
        ("bpm", c_double),
        ("rest", c_double * 32),
    ]


cp = CDLL("libcollaparte.so.0")
error, score, follower, now = (c_char * 1024)(), c_void_p(), c_void_p(), Estimate()


def check(status: int) -> None:
    if status:
        sys.exit(error.value.decode())


check(cp.cp_score_load(sys.argv[1].encode(), byref(score), error))
check(cp.cp_follower_new(score, byref(Options(48000)), byref(follower), error))
while len(hop := sys.stdin.buffer.read(size := 4 * cp.cp_follower_hop_frames(follower))) == size:
    check(cp.cp_follower_hear(follower, hop, byref(now), error))
    print(f"{now.frame / 48000:.2f} s: quarter {now.quarter:.2f}, {now.bpm:.0f} bpm")
