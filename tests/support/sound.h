// Synthetic audio of a performance.
#ifndef COLLAPARTE_TESTS_SUPPORT_SOUND_H
#define COLLAPARTE_TESTS_SUPPORT_SOUND_H

#include "tests/support/performance.h"

typedef enum {
  CP_STRUCK,    ///< Like a piano: sharp attack, decaying and slightly stretched partials
  CP_SUSTAINED, ///< Like a flute or violin: soft attack, steady level, vibrato
} CpInstrument;

/// Zero is the default for all but the sample rate.
typedef struct {
  int sample_rate;
  CpInstrument instrument;
  double tuning_hz; ///< 440 by default
  double gain_db;   ///< At 0, a single note peaks near -18 dB
} CpTone;

/// Mono. Free `samples` when done.
typedef struct {
  int sample_rate;
  size_t n_frames;
  float* samples;
} CpSound;

/// Renders exactly the performance's length, so end it with a rest to hear the last release.
CpSound cp_sound_render(const CpPerformance* performance, CpTone tone);

/// Adds room noise, strongest in the bass, with an RMS level relative to full scale.
void cp_sound_add_noise(CpSound* sound, double level_db, unsigned seed);

/// Writes Ogg Vorbis if the path ends in ".ogg", and otherwise a float WAV.
void cp_sound_write(const CpSound* sound, const char* path);

#endif
