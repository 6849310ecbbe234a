// Numbers as a file stores them, and their conversion to floating point.
#ifndef COLLAPARTE_IO_ARRAYS_STORED_H
#define COLLAPARTE_IO_ARRAYS_STORED_H

#include "io/arrays/array.h"

#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Array files are read and written for a little-endian machine"
#endif

/// NumPy's letters.
typedef enum {
  CP_SIGNED = 'i',
  CP_UNSIGNED = 'u',
  CP_FLOATING = 'f',
} CpNumberKind;

typedef struct {
  const void* bytes; ///< Need not be aligned
  CpNumberKind kind;
  size_t size; ///< Of a number: 1 (not if floating), 2, 4 or 8
  bool is_big_endian;
  bool is_column_major; ///< The first axis is the fastest
  bool flips_top_bit;   ///< How FITS stores an unsigned number of 8 bytes

  bool is_scaled; ///< A value is `zero + scale * number`, or NaN for the number `blank`
  double zero, scale, blank;
} CpStored;

static inline CpStored cp_stored_floats(const void* values, CpElementType type) {
  return (CpStored){.bytes = values, .kind = CP_FLOATING, .size = cp_element_bytes(type)};
}

/// The narrower type that holds any value that may be stored.
CpElementType cp_stored_type(const CpStored* stored);

/// Whether the bytes are already an array of `type`, row after row.
bool cp_stored_is_plain(const CpStored* stored, CpElementType type);

/// Converts the `count` values from index `first` on, counted row after row, on all cores. Returns
/// false if any is too large for `type`, and so became infinite.
bool cp_stored_read(const CpStored* stored, const CpShape* shape, size_t first, size_t count,
                    CpElementType type, void* values);

#endif
