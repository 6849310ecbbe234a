// Assertions about array files.
#ifndef COLLAPARTE_TESTS_IO_ARRAYS_H
#define COLLAPARTE_TESTS_IO_ARRAYS_H

#include "io/arrays/file.h"
#include "tests/scratch.h"

#include <math.h>

static inline CpArrayFile* cp_open_array(const char* path, const char* shape) {
  CpArrayFile* file = NULL;
  CpError error;
  if (cp_array_file_open(path, &(CpArrayHints){.shape = shape}, &file, &error) != CP_OK) {
    CP_FAIL_TEST("%s", error.message);
  }
  return file;
}

/// Compares exactly, as both types.
static inline void cp_assert_array(const char* path, const char* hint, CpShape shape,
                                   const double* expected) {
  CpArrayFile* const file = cp_open_array(path, hint);
  const CpShape* const found = &cp_array_file_info(file)->shape;
  assert_int_equal(found->rank, shape.rank);
  assert_memory_equal(found->dims, shape.dims, sizeof shape.dims);
  const void* narrow = NULL;
  const void* wide = NULL;
  if (cp_array_file_load(file, CP_FLOAT32, &narrow, NULL) != CP_OK ||
      cp_array_file_load(file, CP_FLOAT64, &wide, NULL) != CP_OK) {
    CP_FAIL_TEST("%s cannot be loaded", path);
  }
  for (size_t i = 0; i < cp_shape_count(&shape); ++i) {
    const float a = ((const float*)narrow)[i];
    const double b = ((const double*)wide)[i];
    if (isnan(expected[i]) ? !isnan(a) || !isnan(b) : a != (float)expected[i] || b != expected[i]) {
      CP_FAIL_TEST("%s: value %zu is %.9g and %.17g, not %.17g", path, i, a, b, expected[i]);
    }
  }
  cp_array_file_free(file);
}

static inline void cp_assert_refused(const char* path, const char* shape, const char* cause) {
  CpArrayFile* file = NULL;
  CpError error = {""};
  assert_int_not_equal(cp_array_file_open(path, &(CpArrayHints){.shape = shape}, &file, &error),
                       CP_OK);
  assert_null(file);
  CP_ASSERT_CONTAINS(error.message, path);
  CP_ASSERT_CONTAINS(error.message, cause);
}

#endif
