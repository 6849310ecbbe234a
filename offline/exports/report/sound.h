// A take's sound, kept in memory to measure its pitches and to go into the page.
#ifndef COLLAPARTE_OFFLINE_EXPORTS_REPORT_SOUND_H
#define COLLAPARTE_OFFLINE_EXPORTS_REPORT_SOUND_H

#include "collaparte/status.h"

#include <speex/speex_resampler.h>
#include <stdbool.h>
#include <stdio.h>

enum {
  CP_TAKE_SOUND_RATE = 24000
};

typedef struct {
  SpeexResamplerState* resampler;
  int input_rate;
  float* samples;
  size_t count, room;
  float peak; ///< 0 for a take of MIDI
} CpTakeSound;

CpStatus cp_take_sound_init(CpTakeSound* sound, int input_rate, CpError* error);
void cp_take_sound_clear(CpTakeSound* sound);

CpStatus cp_take_sound_add(CpTakeSound* sound, const float* samples, size_t n_frames,
                           CpError* error);

/// Writes it in Base64 as MP3, which is the one compressed format that every browser plays.
CpStatus cp_take_sound_write(const CpTakeSound* sound, FILE* stream, CpError* error);

/// The mean pitch between two times, in semitones as MIDI counts them, if it is within a minor
/// third of `near_pitch`. It is NAN unless one clear tone is heard.
double cp_take_sound_pitch(const CpTakeSound* sound, double near_pitch, double from_s, double to_s);

#endif
