// A limiter with no delay and no state.
#ifndef COLLAPARTE_BASE_LIMITER_H
#define COLLAPARTE_BASE_LIMITER_H

#include <math.h>

/// Rounds off a peak so that it stays below full scale, and leaves all else as it is.
static inline float cp_limit(float sample) {
  static const float knee = 0.8F;
  const float excess = fabsf(sample) - knee;
  return excess > 0 ? copysignf(knee + (1 - knee) * excess / (excess + 1 - knee), sample) : sample;
}

/// A float file can hold what would harm speakers.
static inline float cp_clip(float sample) {
  return isfinite(sample) ? fminf(fmaxf(sample, -1), 1) : 0;
}

#endif
