// Seeded random numbers that are the same on every machine.
#ifndef COLLAPARTE_TESTS_SUPPORT_RANDOM_H
#define COLLAPARTE_TESTS_SUPPORT_RANDOM_H

#include <math.h>
#include <stdlib.h>

typedef struct {
  unsigned short state[3];
} CpRandom;

static inline CpRandom cp_random(unsigned seed) {
  CpRandom random = {{0x330E, (unsigned short)seed, (unsigned short)(seed >> 16U)}};
  (void)erand48(random.state); // Neighbouring seeds start too much alike
  return random;
}

/// From 0 up to but not including 1.
static inline double cp_random_uniform(CpRandom* random) {
  return erand48(random->state);
}

static inline int cp_random_below(CpRandom* random, int limit) {
  return (int)(cp_random_uniform(random) * limit);
}

/// With mean 0 and standard deviation 1.
static inline double cp_random_normal(CpRandom* random) {
  const double radius = sqrt(-2 * log(1 - cp_random_uniform(random)));
  return radius * cos(2 * M_PI * cp_random_uniform(random));
}

#endif
