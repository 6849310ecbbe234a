#include "io/arrays/npy_rows.h"

#include "base/error.h"
#include "io/arrays/npy.h"

#include <unistd.h>

enum {
  HEADER_BYTES = 128, // Whatever the sizes of up to three axes
  HOLE_VALUES = 2048,
};

static size_t size_with(const CpNpyRows* rows, size_t n_rows) {
  return HEADER_BYTES + n_rows * rows->row_values * sizeof(float);
}

static CpStatus check_size(const CpNpyRows* rows, size_t n_rows, CpError* error) {
  if (size_with(rows, n_rows) > (size_t)CP_NPY_ROWS_MAX_GIB << 30U) {
    return CP_FAIL(error, CP_ERR_LIMIT,
                   "%s: %zu rows of %zu values are more than the limit of %d GiB; use a part of "
                   "the recording",
                   rows->file->path, n_rows, rows->row_values, CP_NPY_ROWS_MAX_GIB);
  }
  return CP_OK;
}

static CpStatus fail(const CpNpyRows* rows, CpError* error) {
  return CP_FAIL(error, CP_ERR_IO, "%s: %m", rows->file->path);
}

CpStatus cp_npy_rows_begin(CpNpyRows* rows, const CpWholeFile* file, CpShape shape,
                           CpError* error) {
  const size_t expected = shape.dims[0];
  shape.dims[0] = 1;
  *rows = (CpNpyRows){file, shape, cp_shape_count(&shape)};
  rows->shape.dims[0] = 0;
  return check_size(rows, expected, error);
}

CpStatus cp_npy_rows_add(CpNpyRows* rows, const float* row, CpError* error) {
  const CpStatus status = check_size(rows, rows->shape.dims[0] + 1, error);
  if (status != CP_OK) {
    return status;
  }
  size_t first = 0;
  size_t end = rows->row_values;
  while (rows->row_values > HOLE_VALUES && end > 0 && row[end - 1] == 0) {
    --end;
  }
  while (rows->row_values > HOLE_VALUES && first < end && row[first] == 0) {
    ++first;
  }
  FILE* const stream = rows->file->stream;
  const long start = (long)(size_with(rows, rows->shape.dims[0]++) + first * sizeof *row);
  const bool is_written = (ftell(stream) == start || fseek(stream, start, SEEK_SET) == 0) &&
                          fwrite(row + first, sizeof *row, end - first, stream) == end - first;
  return is_written ? CP_OK : fail(rows, error);
}

CpStatus cp_npy_rows_end(CpNpyRows* rows, CpError* error) {
  FILE* const stream = rows->file->stream;
  if (fseek(stream, 0, SEEK_SET) != 0 ||
      ftruncate(fileno(stream), (off_t)size_with(rows, rows->shape.dims[0])) != 0) {
    return fail(rows, error);
  }
  cp_npy_write_header(stream, &rows->shape, CP_FLOAT32);
  return CP_OK;
}
