// A list, and the names of its results. Nothing that it names is opened.
#include "offline/csv_paths.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void check_problem(const char* message) {
  CP_EXPECT(strncmp(message, "input:", strlen("input:")) == 0);
}

/// Each result has a file of its own, within the folder.
static void check_results(const CpPairList* list) {
  CpCsvPath* const results = cp_csv_paths_new(list, "input", "out");
  CP_EXPECT(results);
  for (size_t i = 0; i < list->count; ++i) {
    CP_EXPECT(basename(results[i].path) == results[i].path + strlen("out/"));
    for (size_t other = 0; other < i; ++other) {
      CP_EXPECT(strcasecmp(results[i].path, results[other].path) != 0);
    }
  }
  cp_csv_paths_free(results, list->count);
}

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  const char* const path = cp_fuzz_write("input", bytes, size);
  CpPairList list;
  CpError error = {""};
  if (cp_fuzz_is_taken(cp_pair_list_read(path, check_problem, &list, &error), &error)) {
    check_results(&list);
  }
  cp_pair_list_clear(&list);
  return 0;
}
