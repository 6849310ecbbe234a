// Lengths of time, for people.
#ifndef COLLAPARTE_CLI_TERMINAL_DURATION_H
#define COLLAPARTE_CLI_TERMINAL_DURATION_H

#include <math.h>
#include <stdio.h>

/// Prints minutes and seconds, as in 3:07.
static inline void cp_duration_print(FILE* out, double seconds) {
  const long whole_s = lround(seconds);
  fprintf(out, "%ld:%02ld", whole_s / 60, whole_s % 60);
}

#endif
