#include "io/arrays/array.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

CpShape cp_shape_squeeze(CpShape shape, int min_rank) {
  CpShape kept = {0};
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (shape.dims[axis] != 1 || kept.rank + shape.rank - axis <= min_rank) {
      kept.dims[kept.rank++] = shape.dims[axis];
    }
  }
  return kept;
}

bool cp_array_format_by_name(const char* path, CpArrayFormat* format) {
  static const char* const extensions[][10] = {
      [CP_ARRAY_NPY] = {".npy"},
      [CP_ARRAY_FITS] = {".fits", ".fit", ".fts"},
      [CP_ARRAY_PNG] = {".png"},
      [CP_ARRAY_AUDIO] = {".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff", ".caf"},
      [CP_ARRAY_HAAR_BINARY] = {".data", ".dat", ".haar"},
      [CP_ARRAY_HAAR_TEXT] = {".txt"},
      [CP_ARRAY_RAW] = {".raw", ".bin", ".img", ".f32"},
  };
  const char* const dot = strrchr(path, '.');
  for (size_t i = 0; dot && i < sizeof extensions / sizeof *extensions; ++i) {
    for (const char* const* extension = extensions[i]; *extension; ++extension) {
      if (strcasecmp(dot, *extension) == 0) {
        *format = (CpArrayFormat)i;
        return true;
      }
    }
  }
  return false;
}

CpStatus cp_array_allocate(const char* path, size_t count, CpElementType type, void** values,
                           CpError* error) {
  const size_t size = cp_element_bytes(type);
  *values = (double)count > CP_MAX_VALUES ? NULL : cp_aligned_memory(count * size);
  if (!*values) {
    return CP_FAIL(error, CP_ERR_MEMORY, "%s: out of memory: the array needs %.1f MiB", path,
                   (double)count * (double)size / (1 << 20));
  }
  return CP_OK;
}
