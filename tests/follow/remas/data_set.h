// ReMAS's files, and the analysis that they lay down, in double precision. They are written apart
// from the product's own, so that neither the tests nor the benchmark take its word for them.
#ifndef COLLAPARTE_TESTS_FOLLOW_REMAS_DATA_SET_H
#define COLLAPARTE_TESTS_FOLLOW_REMAS_DATA_SET_H

#include <stdbool.h>
#include <stdint.h>

enum {
  CASE_RATE = 44100,
  CASE_HOP = 570,
  CASE_WINDOW = 5700,
  CASE_FFT = 16384,
  CASE_BANDS = 114,
};

#define CASE_ALPHA 11.5129

/// The text of a parameter file from its first path to its last.
#define CASE_PATHS                                                                                 \
  "window.bin take.wav bases.bin high.bin low.bin ends.bin starts.bin units.bin anchors.bin"

typedef struct {
  double window[CASE_WINDOW];
  int64_t low[CASE_BANDS], high[CASE_BANDS];
  int n_bases, n_states, n_frames;
  int64_t *starts, *ends;   ///< Each state's first and last frame
  int64_t *units, *anchors; ///< Its basis, and 0 or 1
  double bases[][CASE_BANDS];
} CpCase;

double cp_case_hertz(double pitch);

/// A Hann window and semitone bands, with zeros for the bases and states. Free it with free().
CpCase* cp_case_blank(int n_bases, int n_states);

/// The magnitude in each band of one window of samples.
void cp_case_bands(const CpCase* data, const float* samples, double bands[CASE_BANDS]);

/// Writes "params.dat" and its binary files to a folder.
void cp_case_write(const CpCase* data, const char* folder, bool is_single);

#endif
