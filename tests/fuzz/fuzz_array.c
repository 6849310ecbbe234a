// .npy and the Haar tool's two formats, which one call tells apart. Each has its own seeds.
#include "io/arrays/file.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

static void read_values(CpArrayFile* file, size_t n_bytes) {
  const size_t count = cp_shape_count(&cp_array_file_info(file)->shape);
  CP_EXPECT(count > 0 && count <= n_bytes);
  const float* singles = NULL;
  const CpStatus status = cp_array_file_load(file, CP_FLOAT32, (const void**)&singles, NULL);
  if (status == CP_ERR_LIMIT) { // A value is beyond float32
    return;
  }
  CP_EXPECT(status == CP_OK);
  for (size_t i = count - 1;; i /= 2) {
    double value = 0;
    CP_EXPECT(cp_array_file_read(file, i, 1, CP_FLOAT64, &value, NULL) == CP_OK);
    CP_EXPECT(!isfinite(singles[i]) || fabs(singles[i] - value) <= 1e-6 * fabs(value) + 1e-37);
    if (i == 0) {
      break;
    }
  }
}

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  const char* const path = cp_fuzz_write("input.txt", bytes, size);
  CpArrayFile* file = NULL;
  CpError error = {""};
  if (cp_fuzz_is_taken(cp_array_file_open(path, NULL, &file, &error), &error)) {
    read_values(file, size);
  }
  cp_array_file_free(file);
  return 0;
}
