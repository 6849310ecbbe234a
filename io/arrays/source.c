#include "io/arrays/source.h"

CpStatus cp_source_check_shape(const CpArraySource* source, CpError* error) {
  double count = 1;
  for (int axis = 0; axis < source->shape.rank; ++axis) {
    count *= (double)source->shape.dims[axis];
  }
  if (count == 0) {
    return CP_REFUSE(source, error, CP_ERR_FORMAT, "the array is empty");
  }
  if (count > CP_MAX_VALUES) {
    return CP_REFUSE(source, error, CP_ERR_LIMIT, "its shape has %.3g values; the limit is 2^48",
                     count);
  }
  return CP_OK;
}

CpStatus cp_source_locate(CpArraySource* source, size_t offset, CpError* error) {
  const CpStatus status = cp_source_check_shape(source, error);
  if (status != CP_OK) {
    return status;
  }
  const size_t end = offset + cp_shape_count(&source->shape) * source->stored.size;
  if (end > source->n_bytes) {
    return CP_REFUSE(source, error, CP_ERR_FORMAT,
                     "the file is cut short: it has %zu of the %zu bytes that its header promises",
                     source->n_bytes, end);
  }
  source->stored.bytes = source->bytes + offset;
  return CP_OK;
}

CpStatus cp_source_make_room(CpArraySource* source, CpElementType type, CpError* error) {
  CpStatus status = cp_source_check_shape(source, error);
  if (status == CP_OK) {
    status = cp_array_allocate(source->path, cp_shape_count(&source->shape), type, &source->decoded,
                               error);
  }
  source->stored = cp_stored_floats(source->decoded, type);
  return status;
}
