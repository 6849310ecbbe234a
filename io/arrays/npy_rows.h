// A .npy file of float32 that grows a row at a time, to a length that is not known beforehand.
#ifndef COLLAPARTE_IO_ARRAYS_NPY_ROWS_H
#define COLLAPARTE_IO_ARRAYS_NPY_ROWS_H

#include "io/arrays/array.h"
#include "io/whole_file.h"

enum {
  CP_NPY_ROWS_MAX_GIB = 8
};

typedef struct {
  const CpWholeFile* file;
  CpShape shape; ///< Its first axis counts the rows so far
  size_t row_values;
} CpNpyRows;

/// `shape` has the number of rows that is expected, or 0; too many are refused at once.
CpStatus cp_npy_rows_begin(CpNpyRows* rows, const CpWholeFile* file, CpShape shape, CpError* error);

/// Long runs of zeros at a row's ends become holes, which take no room on most file systems.
CpStatus cp_npy_rows_add(CpNpyRows* rows, const float* row, CpError* error);
CpStatus cp_npy_rows_end(CpNpyRows* rows, CpError* error);

#endif
