#include "io/arrays/stored.h"

#include "collaparte/cores.h"

#include <byteswap.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

enum {
  RUN = 1024,      // Values converted at once, within the first-level cache
  TILE = 64,       // The side of the squares in which a column-major array is turned
  PIECE = 1 << 16, // Values that a core takes at a time
};

typedef union {
  uint8_t u1[RUN];
  int8_t i1[RUN];
  uint16_t u2[RUN];
  int16_t i2[RUN];
  uint32_t u4[RUN];
  int32_t i4[RUN];
  uint64_t u8[RUN];
  int64_t i8[RUN];
  float f4[RUN];
  double f8[RUN];
} Run;

CpElementType cp_stored_type(const CpStored* stored) {
  const bool is_narrow = stored->size <= (stored->kind == CP_FLOATING ? 4U : 2U);
  const bool is_exact =
      !stored->is_scaled || (stored->kind != CP_FLOATING && stored->scale == 1 &&
                             stored->zero == round(stored->zero) && fabs(stored->zero) < 1 << 23);
  return is_narrow && is_exact ? CP_FLOAT32 : CP_FLOAT64;
}

static bool has_type(const CpStored* stored, CpElementType type) {
  return stored->kind == CP_FLOATING && stored->size == cp_element_bytes(type) &&
         !stored->is_scaled;
}

bool cp_stored_is_plain(const CpStored* stored, CpElementType type) {
  return has_type(stored, type) && !stored->is_big_endian && !stored->is_column_major &&
         (uintptr_t)stored->bytes % stored->size == 0;
}

#define GATHER(Word, swap)                                                                         \
  for (size_t i = 0; i < count; ++i) {                                                             \
    Word word;                                                                                     \
    memcpy(&word, from + i * stride * sizeof word, sizeof word);                                   \
    word = is_swapped ? swap(word) : word;                                                         \
    memcpy((char*)to + i * sizeof word, &word, sizeof word);                                       \
  }

/// Copies numbers that lie `stride` apart, into this machine's byte order.
static void gather(const CpStored* stored, size_t first, size_t stride, size_t count, void* to) {
  const char* const from = (const char*)stored->bytes + first * stored->size;
  const bool is_swapped = stored->is_big_endian;
  if (stride == 1 && !is_swapped) {
    memcpy(to, from, count * stored->size);
  } else if (stored->size == 8) {
    GATHER(uint64_t, bswap_64)
  } else if (stored->size == 4) {
    GATHER(uint32_t, bswap_32)
  } else if (stored->size == 2) {
    GATHER(uint16_t, bswap_16)
  } else {
    for (size_t i = 0; i < count; ++i) {
      ((char*)to)[i] = from[i * stride];
    }
  }
}

/// IEEE binary16: a sign, five bits of exponent and ten of fraction.
static double widen_half(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double finite =
      0x1p-24 * (exponent ? (1024 + fraction) * (double)(1U << exponent) / 2 : fraction);
  const double magnitude = exponent < 31 ? finite : fraction ? NAN : INFINITY;
  return bits >> 15 ? -magnitude : magnitude;
}

#define WIDEN(kind, size, number)                                                                  \
  case (kind) << 4 | (size):                                                                       \
    for (size_t i = 0; i < count; ++i) {                                                           \
      values[i] = (double)(number);                                                                \
    }                                                                                              \
    break

static void widen(const CpStored* stored, const Run* run, size_t count, double* values) {
  switch ((size_t)stored->kind << 4 | stored->size) {
  default:
    WIDEN(CP_UNSIGNED, 1, run->u1[i]);
    WIDEN(CP_UNSIGNED, 2, run->u2[i]);
    WIDEN(CP_UNSIGNED, 4, run->u4[i]);
    WIDEN(CP_UNSIGNED, 8, run->u8[i]);
    WIDEN(CP_SIGNED, 1, run->i1[i]);
    WIDEN(CP_SIGNED, 2, run->i2[i]);
    WIDEN(CP_SIGNED, 4, run->i4[i]);
    WIDEN(CP_SIGNED, 8, run->i8[i]);
    WIDEN(CP_FLOATING, 2, widen_half(run->u2[i]));
    WIDEN(CP_FLOATING, 4, run->f4[i]);
    WIDEN(CP_FLOATING, 8, run->f8[i]);
  }
}

/// Returns whether every finite value stayed finite.
static bool narrow(const double* wide, size_t count, float* values) {
  int has_infinity = 0;
  for (size_t i = 0; i < count; ++i) {
    values[i] = (float)wide[i];
    has_infinity |= fabsf(values[i]) == INFINITY;
  }
  for (size_t i = 0; has_infinity && i < count; ++i) {
    if (isinf(values[i]) && isfinite(wide[i])) {
      return false;
    }
  }
  return true;
}

/// Converts at most RUN numbers. Returns whether all are within the type's range.
static bool convert(const CpStored* stored, size_t first, size_t stride, size_t count,
                    CpElementType type, void* values) {
  if (has_type(stored, type)) {
    gather(stored, first, stride, count, values);
    return true;
  }
  static _Thread_local Run run;
  double spare[RUN];
  double* const wide = type == CP_FLOAT64 ? values : spare;
  gather(stored, first, stride, count, &run);
  for (size_t i = 0; stored->flips_top_bit && i < count; ++i) {
    run.u8[i] ^= UINT64_C(1) << 63;
  }
  widen(stored, &run, count, wide);
  if (stored->is_scaled) {
    const CpStored rule = *stored;
    for (size_t i = 0; i < count; ++i) {
      wide[i] = wide[i] == rule.blank ? NAN : rule.zero + rule.scale * wide[i];
    }
  }
  return type == CP_FLOAT64 || narrow(wide, count, values);
}

/// Where a row starts in a column-major array.
static size_t find_row(const CpShape* shape, size_t row) {
  size_t start = 0;
  for (int axis = shape->rank - 2; axis >= 0; --axis) {
    start = start * shape->dims[axis] + row % shape->dims[axis];
    row /= shape->dims[axis];
  }
  return start;
}

typedef struct {
  const CpStored* stored;
  const CpShape* shape;
  size_t first, end;
  CpElementType type;
  char* values;
  atomic_bool overflows;
} Reading;

/// Converts the reading's values from index `from` up to `to`. The first is stored at `place`.
static void read_run(Reading* reading, size_t from, size_t to, size_t place, size_t stride) {
  char* const values = reading->values + (from - reading->first) * cp_element_bytes(reading->type);
  if (!convert(reading->stored, place, stride, to - from, reading->type, values)) {
    reading->overflows = true;
  }
}

static void read_runs(void* context, CpPiece piece) {
  Reading* const reading = context;
  const size_t end = reading->first + piece.end;
  for (size_t from = reading->first + piece.first; from < end; from += RUN) {
    read_run(reading, from, MIN(from + RUN, end), from, 1);
  }
}

/// Of a column-major array. They are counted from the reading's first row.
static void read_tiles(void* context, CpPiece tiles) {
  Reading* const reading = context;
  const CpShape* const shape = reading->shape;
  const size_t width = shape->dims[shape->rank - 1];
  const size_t n_rows = cp_shape_count(shape) / width;
  for (size_t tile = tiles.first; tile < tiles.end; ++tile) {
    const size_t top = reading->first / width + tile / howmany(width, TILE) * TILE;
    const size_t left = tile % howmany(width, TILE) * TILE;
    for (size_t row = top; row < top + TILE; ++row) {
      const size_t from = MAX(row * width + left, reading->first);
      const size_t to = MIN(row * width + MIN(left + TILE, width), reading->end);
      if (from < to) {
        read_run(reading, from, to, find_row(shape, row) + (from - row * width) * n_rows, n_rows);
      }
    }
  }
}

bool cp_stored_read(const CpStored* stored, const CpShape* shape, size_t first, size_t count,
                    CpElementType type, void* values) {
  Reading reading = {stored, shape, first, first + count, type, values, false};
  if (!stored->is_column_major) {
    cp_share_work(count, PIECE, read_runs, &reading);
    return !reading.overflows;
  }
  const size_t width = shape->dims[shape->rank - 1];
  const size_t n_rows = howmany(reading.end, width) - first / width;
  const size_t n_tiles = howmany(n_rows, TILE) * howmany(width, TILE);
  cp_share_work(n_tiles, n_tiles / (count / PIECE + 1), read_tiles, &reading);
  return !reading.overflows;
}
