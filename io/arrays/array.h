// The description of an array in a file: its format, shape and header.
#ifndef COLLAPARTE_IO_ARRAYS_ARRAY_H
#define COLLAPARTE_IO_ARRAYS_ARRAY_H

#include "collaparte/array.h"

#include <stdbool.h>

#define CP_MAX_VALUES 0x1p48 ///< So that no size in bytes can overflow

enum {
  CP_MAX_RANK = 8
};

typedef struct {
  int rank;                 ///< From 1
  size_t dims[CP_MAX_RANK]; ///< Slowest first, as in NumPy. None is 0
} CpShape;

/// The header of a FITS image: its coordinates, units and history.
typedef struct {
  char* cards; ///< 80 characters each, less those that tell how the values were stored
  size_t n_cards;
  CpShape shape; ///< With the axes of length 1
} CpFitsHeader;

typedef enum {
  CP_ARRAY_NPY,
  CP_ARRAY_FITS,
  CP_ARRAY_PNG,
  CP_ARRAY_AUDIO,
  CP_ARRAY_HAAR_BINARY,
  CP_ARRAY_HAAR_TEXT,
  CP_ARRAY_RAW,
} CpArrayFormat;

typedef struct {
  CpArrayFormat format;
  CpShape shape;      ///< A FITS image's lacks its axes of length 1, while more than two are left
  CpElementType type; ///< CP_FLOAT64 if float32 would round what the file can store
  int rate_hz;        ///< Of audio; otherwise 0
  const CpFitsHeader* header; ///< Of FITS; otherwise NULL
} CpArrayInfo;

static inline size_t cp_shape_count(const CpShape* shape) {
  size_t count = 1;
  for (int axis = 0; axis < shape->rank; ++axis) {
    count *= shape->dims[axis];
  }
  return count;
}

/// Drops axes of length 1, slowest first, while more than `min_rank` axes are left.
CpShape cp_shape_squeeze(CpShape shape, int min_rank);

/// Finds the format that a path's extension, in any case, stands for.
bool cp_array_format_by_name(const char* path, CpArrayFormat* format);

/// Room for a large array, in huge pages if possible, for free(). It is not zeroed. A refusal
/// names `path` and the size needed.
CpStatus cp_array_allocate(const char* path, size_t count, CpElementType type, void** values,
                           CpError* error);

#endif
