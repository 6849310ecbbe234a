// The pitch of A.
#ifndef COLLAPARTE_BASE_TUNING_H
#define COLLAPARTE_BASE_TUNING_H

#include <math.h>

enum {
  CP_USUAL_A_HZ = 440
};

/// How far a CpFollowerOptions.tuning_hz is above the usual, which 0 stands for.
static inline double cp_tuning_cents(double tuning_hz) {
  return tuning_hz > 0 ? 1200 * log2(tuning_hz / CP_USUAL_A_HZ) : 0;
}

#endif
