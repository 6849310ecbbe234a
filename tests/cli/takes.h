// Invented tunes, and synthetic recordings of them.
#ifndef COLLAPARTE_TESTS_CLI_TAKES_H
#define COLLAPARTE_TESTS_CLI_TAKES_H

#include "tests/support/sketch.h"
#include "tests/support/sound.h"

#include <stdlib.h>

enum {
  CP_TAKE_RATE = 24000
};

/// Writes a tune of 32 quarters at 120 a minute. Each seed gives another.
static inline void cp_write_tune(const char* path, unsigned seed) {
  CpSketch sketch = {.bpm = 120};
  cp_sketch_invent(&sketch, 0, 32, true, seed);
  cp_sketch_write(&sketch, path);
  cp_sketch_clear(&sketch);
}

/// Records the openings of some scores in turn, each after half a second of silence. The list ends
/// with NULL.
static inline void cp_write_take(const char* path, const char* const* score_paths,
                                 double quarters) {
  CpPerformance take = {.random = cp_random(1)};
  for (; *score_paths; ++score_paths) {
    CpScore* score = NULL;
    if (cp_score_load(*score_paths, &score, NULL) != CP_OK) {
      abort();
    }
    take.score = score;
    cp_perform_rest(&take, 0.5);
    cp_perform(&take, 0, quarters, (CpPace){.bpm = 120});
    cp_score_free(score);
  }
  const CpSound sound = cp_sound_render(&take, (CpTone){.sample_rate = CP_TAKE_RATE});
  cp_sound_write(&sound, path);
  free(sound.samples);
  cp_performance_clear(&take);
}

#endif
