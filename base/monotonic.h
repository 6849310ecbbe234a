// The monotonic clock, in seconds.
#ifndef COLLAPARTE_BASE_MONOTONIC_H
#define COLLAPARTE_BASE_MONOTONIC_H

#include <errno.h>
#include <math.h>
#include <time.h>

static inline double cp_now_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/// The time is absolute, so that one late step does not delay those after it.
static inline void cp_sleep_until(double time_s) {
  const struct timespec time = {(time_t)time_s, (long)(fmod(time_s, 1) * 1e9)};
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR) {
  }
}

#endif
