// A ReMAS parameter file and its data. What follows the parameters means nothing to the product, so
// there "@FILE INDEX VALUE" changes one number of the data, and a negative INDEX cuts the file.
#include "base/remas_model.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/performance.h"

#include <math.h>
#include <string.h>

enum {
  N_BASES = 3,
  N_STATES = 4,
  N_FILES = 8,
  N_REAL_FILES = 2,
};

/// Each file's values start as `first + step * index`, modulo `period`.
static const struct {
  const char* name;
  size_t count, first, step, period;
} files[N_FILES] = {
    {"window", CP_REMAS_WINDOW, 1, 0, 2},   {"bases", (size_t)N_BASES* CP_REMAS_BANDS, 1, 1, 7},
    {"high", CP_REMAS_BANDS, 9, 10, 10000}, {"low", CP_REMAS_BANDS, 0, 10, 10000},
    {"ends", N_STATES, 9, 10, 100},         {"starts", N_STATES, 0, 10, 100},
    {"units", N_STATES, 0, 1, N_BASES},     {"anchors", N_STATES, 0, 1, 2},
};

typedef union {
  double real;
  int64_t whole;
} Value;

static Value value_in(size_t file, double number) {
  return file < N_REAL_FILES ? (Value){.real = number}
                             : (Value){.whole = llround(fmax(fmin(number, 1e18), -1e18))};
}

static void write_data(size_t file, char* text) {
  static Value values[CP_REMAS_WINDOW];
  size_t count = files[file].count;
  for (size_t i = 0; i < count; ++i) {
    values[i] =
        value_in(file, (double)((files[file].first + files[file].step * i) % files[file].period));
  }
  for (char* at = text; (at = strchr(at, '@'));) {
    const bool is_meant = strtoul(at + 1, &at, 10) == file;
    const long index = strtol(at, &at, 10);
    if (is_meant && index < 0) {
      count /= 2; // To the size of as many single-precision reals
    } else if (is_meant && index < CP_REMAS_WINDOW) {
      values[index] = value_in(file, strtod(at, &at));
    }
  }
  cp_fuzz_write(files[file].name, values, count * sizeof *values);
}

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  if (memchr(bytes, '/', size)) { // It could name files that are not ours
    return 0;
  }
  char* const text = strndup((const char*)bytes, size);
  for (size_t file = 0; text && file < N_FILES; ++file) {
    write_data(file, text);
  }
  free(text);
  CpScore* score = NULL;
  CpError error = {""};
  if (cp_fuzz_is_taken(cp_score_load(cp_fuzz_write("input", bytes, size), &score, &error),
                       &error)) {
    cp_fuzz_check_score(score);
    cp_fuzz_follow(score, CP_METHOD_REMAS);
    cp_fuzz_conduct(score, &(CpCueSheet){0}, &(CpJournal){0});
    cp_score_free(score);
  }
  return 0;
}
