// A synthetic ReMAS data set of random chords, and a synthetic recording of its ending.
#ifndef COLLAPARTE_BENCH_SPEED_REMAS_CASE_H
#define COLLAPARTE_BENCH_SPEED_REMAS_CASE_H

#include "bench/speed/music.h"

typedef struct {
  int seconds, n_bases, n_states;
} CpRemasSize;

typedef struct {
  CpScore* score; ///< Loaded from a parameter file, which is gone again
  CpRecording recording;
  double from_quarter; ///< Just before the first chord that is played
  size_t filling_hops; ///< After this many, paths from there have reached the score's last frame
} CpRemasCase;

/// Plays for `played_s`, with rubato, and stops just short of the score's end.
CpRemasCase cp_remas_case(CpRemasSize size, double played_s);

#endif
