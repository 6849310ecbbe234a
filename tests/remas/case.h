// A synthetic ReMAS data set, in double precision, and a synthetic performance of it.
#ifndef COLLAPARTE_TESTS_REMAS_CASE_H
#define COLLAPARTE_TESTS_REMAS_CASE_H

#include "tests/support/sound.h"

#include <stdint.h>

// These are stated again, so that the tests do not take the product's word for them.
enum {
  CASE_RATE = 44100,
  CASE_HOP = 570,
  CASE_WINDOW = 5700,
  CASE_FFT = 16384,
  CASE_BANDS = 114,
};

enum {
  CASE_BASES = 24,
  CASE_MAX_STATES = 50000,
  CASE_LEAD_HOPS = 30, ///< Of faint noise before a performance
};

#define CASE_ALPHA 11.5129

/// The text of a parameter file from its first path to its last.
#define CASE_PATHS                                                                                 \
  "window.bin take.wav bases.bin high.bin low.bin ends.bin starts.bin units.bin anchors.bin"

typedef struct {
  double window[CASE_WINDOW];
  int64_t low[CASE_BANDS], high[CASE_BANDS];
  double bases[CASE_BASES][CASE_BANDS];
  size_t n_unused_bases; ///< Written after those
  int n_states, n_frames;
  int64_t starts[CASE_MAX_STATES], ends[CASE_MAX_STATES];
  int64_t units[CASE_MAX_STATES], anchors[CASE_MAX_STATES];
} CpCase;

/// A frame of silence, and then random chords of 6 to 25 frames. Free it with free().
CpCase* cp_case_new(int n_states);

/// Writes "params.dat" and its binary files to the working folder.
void cp_case_write(const CpCase* data, bool is_single);

/// Writes the case and loads it.
CpScore* cp_case_load(const CpCase* data, bool is_single);

/// After the lead, plays from a frame at a steady speed. Past the score's end there is only noise.
CpSound cp_case_play(const CpCase* data, int64_t from_frame, double speed, int n_hops, int rate);

#endif
