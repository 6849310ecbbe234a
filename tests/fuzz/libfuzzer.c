// Gives libFuzzer our changes, beside its own.
#include "tests/fuzz/mutate.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
size_t LLVMFuzzerMutate(uint8_t* bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t* bytes, size_t size, size_t room, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t* bytes, size_t size, size_t room, unsigned seed) {
  if (seed % 3 == 0) {
    return LLVMFuzzerMutate(bytes, size, room);
  }
  CpMutant mutant = {bytes, size, room};
  CpRandom random = cp_random(seed);
  cp_mutate(&mutant, &random);
  return mutant.size;
}
// NOLINTEND(readability-identifier-naming)
