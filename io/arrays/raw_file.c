#include "io/arrays/raw_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool parse_shape(const char* text, CpShape* shape) {
  while (shape->rank < CP_MAX_RANK && *text >= '1' && *text <= '9') {
    char* end = NULL;
    shape->dims[shape->rank++] = strtoull(text, &end, 10);
    if (!*end) {
      return true;
    }
    text = end + strspn(end, "xX, ");
  }
  return false;
}

CpStatus cp_raw_read(CpArraySource* source, const char* shape, bool is_vector, CpError* error) {
  const size_t count = source->n_bytes / sizeof(float);
  if (source->n_bytes % sizeof(float)) {
    return CP_REFUSE(source, error, CP_ERR_FORMAT,
                     "%zu bytes are not a whole number of float32 values", source->n_bytes);
  }
  if (!shape) {
    const size_t side = (size_t)llround(sqrt((double)count));
    source->shape = is_vector ? (CpShape){1, {count}} : (CpShape){2, {side, side}};
    CP_NOTE(source,
            "it has no header, so it is taken as %s of %zu little-endian float32 values; save any "
            "other type as .npy",
            is_vector ? "a row" : "a square", count);
  } else if (!parse_shape(shape, &source->shape)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "--shape takes up to %d lengths, slowest first, such as 480x640, not '%s'",
                   CP_MAX_RANK, shape);
  }
  const CpStatus status = cp_source_check_shape(source, error);
  if (status != CP_OK || cp_shape_count(&source->shape) == count) {
    source->stored = cp_stored_floats(source->bytes, CP_FLOAT32);
    return status;
  }
  return shape ? CP_REFUSE(source, error, CP_ERR_FORMAT,
                           "it holds %zu float32 values, but --shape %s has %zu", count, shape,
                           cp_shape_count(&source->shape))
               : CP_REFUSE(source, error, CP_ERR_FORMAT,
                           "its %zu float32 values are not a square; give --shape", count);
}
