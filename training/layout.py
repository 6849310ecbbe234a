"""The sizes that gpu/pitch_net/layout.h also states."""

RATE = 16000
HOP = 160
FFT = 2048
WINDOWS = ((2048, 256), (512, 64))  # Length, and how much of it falls
LAGS = ((2, 5, 12), (1, 2, 4))  # For each window, the earlier hops that it is compared with
LOWEST_PITCH = 21
PITCHES = 88
SEMITONES = 98  # Analysed, from LOWEST_PITCH up
TAPS = 5  # Bands that a semitone sees, half a semitone apart
BANDS = 2 * SEMITONES + TAPS - 2
CUES = 12
HIDDEN = 32
PARTIALS = (-19, -12, -7, -2, -1, 0, 1, 2, 7, 12, 19, 24, 28, 31, 34)
AGE_STARTS = (0, 1, 2, 3, 4, 6, 10, 18)  # In hops; the last class lasts while the note sounds
HELD = len(AGE_STARTS) - 1
OFF = HELD + 1
CLASSES = OFF + 1
RANGE = 16.0  # Natural log of power below the recent peak that is still heard
PEAK_DECAY = 0.005  # The same unit, per hop
