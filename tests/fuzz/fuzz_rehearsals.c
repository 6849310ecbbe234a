#include "io/takes/rehearsals_file.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/performance.h"

static CpStatus load(const char* path, CpRepertoire* repertoire, CpError* error) {
  *repertoire = *cp_fuzz_repertoire();
  return cp_rehearsals_file_load(path, false, repertoire, error);
}

static void unload(CpRepertoire* repertoire) {
  cp_rehearsals_free(repertoire->rehearsals[0]);
  free((void*)repertoire->rehearsals);
}

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  CpRepertoire repertoire;
  CpError error = {""};
  if (cp_fuzz_is_taken(load(cp_fuzz_write("input", bytes, size), &repertoire, &error), &error)) {
    CpRepertoire again;
    CP_EXPECT(cp_rehearsals_file_save("saved", repertoire.rehearsals[0], NULL) == CP_OK);
    CP_EXPECT(load("saved", &again, NULL) == CP_OK);
    unload(&again);
  }
  unload(&repertoire);
  return 0;
}
