#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/performance.h"

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  const CpRepertoire* const repertoire = cp_fuzz_repertoire();
  const char* const path = cp_fuzz_write("input", bytes, size);
  CpJournal journal;
  CpError error = {""};
  if (cp_fuzz_is_taken(cp_journal_load(path, repertoire, &journal, &error), &error)) {
    cp_fuzz_conduct(repertoire->scores[0], &(CpCueSheet){0}, &journal);
  }
  cp_journal_clear(&journal);
  return 0;
}
