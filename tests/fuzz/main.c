// fuzz_TARGET RUNS FOLDER: runs a target without libFuzzer, on each of a folder's seeds and then on
// RUNS changed copies, which are the same every time. A failure leaves its input in FOLDER.last.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutate.h"
#include "tests/support/require.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  ROOM = 1 << 16
};

static CpMutant read_seed(const char* path, uint8_t* bytes) {
  FILE* const file = fopen(path, "rbe");
  cp_require(file != NULL, "a seed cannot be read");
  const size_t size = fread(bytes, 1, ROOM, file);
  fclose(file);
  return (CpMutant){bytes, size, ROOM};
}

/// The copy has no room to spare, so that the sanitizer sees a read past its end.
static void run(const CpMutant* mutant, int last) {
  const size_t size = mutant->size;
  CP_EXPECT(pwrite(last, mutant->bytes, size, 0) >= 0 && ftruncate(last, (off_t)size) == 0);
  uint8_t* const copy = memcpy(cp_allocate(size, 1), mutant->bytes, size);
  LLVMFuzzerTestOneInput(copy, size);
  free(copy);
}

int main(int argc, char** argv) {
  cp_require(argc == 3 && *argv[2] == '/', "usage: fuzz_TARGET RUNS /FOLDER");
  const size_t n_runs = strtoul(argv[1], NULL, 10);
  char path[PATH_MAX];
  glob_t seeds;
  snprintf(path, sizeof path, "%s/*", argv[2]);
  cp_require(glob(path, 0, NULL, &seeds) == 0, "there are no seeds");
  snprintf(path, sizeof path, "%s.last", argv[2]);
  const int last = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);

  CpRandom random = cp_random(1);
  for (size_t i = 0; i < seeds.gl_pathc + n_runs; ++i) {
    static uint8_t bytes[ROOM];
    const char* const seed = seeds.gl_pathv[i % seeds.gl_pathc];
    CpMutant mutant = read_seed(seed, bytes);
    if (i >= seeds.gl_pathc) {
      cp_mutate(&mutant, &random);
    }
    run(&mutant, last);
    if (i < seeds.gl_pathc && cp_fuzz_n_taken() <= i) { // Its copies would test little
      errx(EXIT_FAILURE, "%s: the seed itself is refused", seed);
    }
  }
  printf("%zu of %zu inputs were taken\n", cp_fuzz_n_taken(), seeds.gl_pathc + n_runs);
  globfree(&seeds);
  close(last);
  return unlink(path);
}
