// The sums of many lanes at once. They are inlined into each instruction set's own code.
#ifndef COLLAPARTE_GPU_ARRAYS_STATS_LANE_SUMS_H
#define COLLAPARTE_GPU_ARRAYS_STATS_LANE_SUMS_H

#include "base/memory.h"
#include "gpu/arrays/stats/lanes_cpu.h"
#include "gpu/arrays/stats/source.h"

enum {
  CP_AT_ONCE = 4,  ///< Values for each lane, between a load of its sums and their store
  CP_STRETCH = 64, ///< Lanes between two rounds of fetching ahead
};

/// Each has the sums of x - pivot and of its square, about the first value that it kept.
typedef struct {
  _Alignas(CP_CACHE_LINE) double low[CP_MAX_LANES];
  double high[CP_MAX_LANES], count[CP_MAX_LANES], pivot[CP_MAX_LANES];
  double sum[CP_MAX_LANES], squares[CP_MAX_LANES], min[CP_MAX_LANES], max[CP_MAX_LANES];
} CpLanes;

/// Lane i takes the values at i * stride + j * pitch, for each j below `length`.
typedef struct {
  const char* values;
  size_t n_lanes, stride;
  size_t length, pitch;
  size_t ahead; ///< So far on lie the values to fetch meanwhile, or 0
} CpWalk;

/// A core does not foresee by itself so many values that lie apart.
CP_FORMULA void cp_fetch_ahead(const char* first, size_t bytes) {
  for (size_t i = 0; i < bytes; i += CP_CACHE_LINE) {
    __builtin_prefetch(first + i, 0, 2);
  }
}

CP_FORMULA void cp_lane_empty(CpLanes* lanes, size_t i, CpLimits limits) {
  lanes->low[i] = limits.low, lanes->high[i] = limits.high;
  lanes->count[i] = lanes->pivot[i] = lanes->sum[i] = lanes->squares[i] = 0;
  lanes->min[i] = INFINITY, lanes->max[i] = -INFINITY;
}

CP_FORMULA void cp_lanes_empty(CpLanes* lanes, size_t count, CpLimits limits) {
  for (size_t i = 0; i < count; ++i) {
    cp_lane_empty(lanes, i, limits);
  }
}

CP_FORMULA void cp_lanes_add_stretch(CpLanes* restrict lanes, CpWalk walk, size_t first,
                                     size_t at_once, CpElementType type) {
  const size_t end = MIN(first + CP_STRETCH, walk.n_lanes);
#pragma omp simd
  for (size_t i = first; i < end; ++i) {
    double count = lanes->count[i], pivot = lanes->pivot[i];
    double sum = lanes->sum[i], squares = lanes->squares[i];
    double min = lanes->min[i], max = lanes->max[i];
    CP_UNROLLED
    for (size_t j = 0; j < at_once; ++j) {
      const double x = cp_read_value(walk.values, i * walk.stride + j * walk.pitch, type);
      const bool is_kept = (x >= lanes->low[i]) & (x <= lanes->high[i]);
      pivot = count == 0 ? x : pivot;
      const double distance = is_kept ? x - pivot : 0;
      count += is_kept ? 1 : 0;
      sum += distance;
      squares += distance * distance;
      min = (is_kept & (x < min)) ? x : min;
      max = (is_kept & (x > max)) ? x : max;
    }
    lanes->count[i] = count, lanes->pivot[i] = pivot;
    lanes->sum[i] = sum, lanes->squares[i] = squares;
    lanes->min[i] = min, lanes->max[i] = max;
  }
}

CP_FORMULA void cp_lanes_add_some(CpLanes* lanes, CpWalk walk, size_t at_once, CpElementType type) {
  const size_t size = cp_element_bytes(type);
  for (size_t first = 0; first < walk.n_lanes; first += CP_STRETCH) {
    for (size_t j = 0; walk.ahead && j < at_once; ++j) {
      cp_fetch_ahead(walk.values + (walk.ahead + first + j * walk.pitch) * size, CP_STRETCH * size);
    }
    cp_lanes_add_stretch(lanes, walk, first, at_once, type);
  }
}

CP_FORMULA void cp_lanes_add(CpLanes* lanes, CpWalk walk, CpElementType type) {
  const size_t pitch_bytes = walk.pitch * cp_element_bytes(type);
  for (size_t j = 0; j < walk.length / CP_AT_ONCE; ++j, walk.values += CP_AT_ONCE * pitch_bytes) {
    cp_lanes_add_some(lanes, walk, CP_AT_ONCE, type);
  }
  for (size_t j = 0; j < walk.length % CP_AT_ONCE; ++j, walk.values += pitch_bytes) {
    cp_lanes_add_some(lanes, walk, 1, type);
  }
}

CP_FORMULA CpMoments cp_lane_moments(const CpLanes* lanes, size_t i) {
  return cp_moments_from_sums(lanes->count[i], lanes->pivot[i], lanes->sum[i], lanes->squares[i],
                              lanes->min[i], lanes->max[i]);
}

#endif
