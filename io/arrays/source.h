// An open array file, as the reader of each format sees it and fills it in.
#ifndef COLLAPARTE_IO_ARRAYS_SOURCE_H
#define COLLAPARTE_IO_ARRAYS_SOURCE_H

#include "base/error.h"
#include "io/arrays/stored.h"

typedef struct {
  const char* path;
  const char* bytes; ///< The whole file, mapped
  size_t n_bytes;

  CpShape shape;
  CpStored stored;
  void* decoded;       ///< What `stored` points to, if that is not the file; for free()
  CpFitsHeader header; ///< Its cards are for free()
  CpError note;        ///< What was assumed or left out, or else empty
} CpArraySource;

/// Fails with a message that starts with the file's name.
#define CP_REFUSE(source, error, status, format, ...)                                              \
  CP_FAIL(error, (CpStatus)(status), "%s: " format, (source)->path, ##__VA_ARGS__)

/// Sets the note, which starts in the same way.
#define CP_NOTE(source, format, ...)                                                               \
  cp_explain(&(source)->note, "%s: " format, (source)->path, ##__VA_ARGS__)

/// Refuses a shape that is empty or absurd, so that its count and its bytes cannot overflow.
CpStatus cp_source_check_shape(const CpArraySource* source, CpError* error);

/// Checks the shape, and that the file holds all the values from `offset` on; then points
/// `stored`, whose size is set, at them.
CpStatus cp_source_locate(CpArraySource* source, size_t offset, CpError* error);

/// Checks the shape, and makes `decoded` and `stored` an array of `type`, yet to be filled.
CpStatus cp_source_make_room(CpArraySource* source, CpElementType type, CpError* error);

#endif
