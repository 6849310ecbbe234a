// Changes to an input that tend to get past a parser's first checks: odd numbers in place of plain
// ones, and whole lines copied or lost. The seeds have an element or a setting on each line.
#ifndef COLLAPARTE_TESTS_FUZZ_MUTATE_H
#define COLLAPARTE_TESTS_FUZZ_MUTATE_H

#include "tests/support/random.h"

#include <stdint.h>

typedef struct {
  uint8_t* bytes;
  size_t size, room;
} CpMutant;

/// Makes a few changes.
void cp_mutate(CpMutant* mutant, CpRandom* random);

#endif
