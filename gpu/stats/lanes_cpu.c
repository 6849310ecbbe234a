#include "gpu/stats/lanes_cpu.h"

#include "base/memory.h"
#include "gpu/stats/source.h"

enum {
  AT_ONCE = 4,         // Values for each lane, between a load of its sums and their store
  STRETCH = 64,        // Lanes between two rounds of fetching ahead
  TALL = 16,           // So many rows take longer to sum than their lanes take to merge
  MAX_FLAT_HEIGHT = 5, // Up to here, merging columns takes longer than gathering their values
  BATCH_LANES = 16,    // All go through as many rounds as the slowest
};

// Each has the sums of x - pivot and of its square, about the first value that it kept.
typedef struct {
  _Alignas(CP_CACHE_LINE) double low[CP_MAX_LANES];
  double high[CP_MAX_LANES], count[CP_MAX_LANES], pivot[CP_MAX_LANES];
  double sum[CP_MAX_LANES], squares[CP_MAX_LANES], min[CP_MAX_LANES], max[CP_MAX_LANES];
} Lanes;

// Lane i takes the values at i * stride + j * pitch, for each j below `length`.
typedef struct {
  const char* values;
  size_t n_lanes, stride;
  size_t length, pitch;
  size_t ahead; // So far on lie the values to fetch meanwhile, or 0
} Walk;

// A core does not foresee by itself so many values that lie apart.
CP_FORMULA void fetch(const char* first, size_t bytes) {
  for (size_t i = 0; i < bytes; i += CP_CACHE_LINE) {
    __builtin_prefetch(first + i, 0, 2);
  }
}

CP_FORMULA void clear(Lanes* lanes, size_t count, CpLimits limits) {
  for (size_t i = 0; i < count; ++i) {
    lanes->low[i] = limits.low, lanes->high[i] = limits.high;
    lanes->count[i] = lanes->pivot[i] = lanes->sum[i] = lanes->squares[i] = 0;
    lanes->min[i] = INFINITY, lanes->max[i] = -INFINITY;
  }
}

CP_FORMULA void add_stretch(Lanes* restrict lanes, Walk walk, size_t first, size_t at_once,
                            CpElementType type) {
  const size_t end = MIN(first + STRETCH, walk.n_lanes);
#pragma omp simd
  for (size_t i = first; i < end; ++i) {
    double count = lanes->count[i], pivot = lanes->pivot[i];
    double sum = lanes->sum[i], squares = lanes->squares[i];
    double min = lanes->min[i], max = lanes->max[i];
    CP_UNROLLED
    for (size_t j = 0; j < at_once; ++j) {
      const size_t at = i * walk.stride + j * walk.pitch;
      const double x =
          type == CP_FLOAT64 ? ((const double*)walk.values)[at] : ((const float*)walk.values)[at];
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

CP_FORMULA void add_some(Lanes* lanes, Walk walk, size_t at_once, CpElementType type) {
  const size_t size = cp_element_bytes(type);
  for (size_t first = 0; first < walk.n_lanes; first += STRETCH) {
    for (size_t j = 0; walk.ahead && j < at_once; ++j) {
      fetch(walk.values + (walk.ahead + first + j * walk.pitch) * size, STRETCH * size);
    }
    add_stretch(lanes, walk, first, at_once, type);
  }
}

CP_FORMULA void add_typed(Lanes* lanes, Walk walk, CpElementType type) {
  const size_t pitch_bytes = walk.pitch * cp_element_bytes(type);
  for (size_t j = 0; j < walk.length / AT_ONCE; ++j, walk.values += AT_ONCE * pitch_bytes) {
    add_some(lanes, walk, AT_ONCE, type);
  }
  for (size_t j = 0; j < walk.length % AT_ONCE; ++j, walk.values += pitch_bytes) {
    add_some(lanes, walk, 1, type);
  }
}

// The compiler makes a loop of its own for a stride of 1.
CP_VECTORISED static void add(Lanes* lanes, const Walk* walk, CpElementType type) {
  if (type == CP_FLOAT64) {
    add_typed(lanes, *walk, CP_FLOAT64);
  } else {
    add_typed(lanes, *walk, CP_FLOAT32);
  }
}

CP_FORMULA CpMoments moments_of(const Lanes* lanes, size_t i) {
  return cp_moments_from_sums(lanes->count[i], lanes->pivot[i], lanes->sum[i], lanes->squares[i],
                              lanes->min[i], lanes->max[i]);
}

CP_FORMULA CpMoments merge(const Lanes* lanes, size_t first, size_t end) {
  double count = 0, pivot = 0, sum = 0, squares = 0, min = INFINITY, max = -INFINITY;
  for (size_t i = first; i < end; ++i) {
    if (lanes->count[i] > 0) {
      pivot = count == 0 ? lanes->pivot[i] : pivot;
      double own_sum = lanes->sum[i], own_squares = lanes->squares[i];
      cp_sums_shift(lanes->count[i], lanes->pivot[i] - pivot, &own_sum, &own_squares);
      count += lanes->count[i], sum += own_sum, squares += own_squares;
      min = MIN(lanes->min[i], min), max = MAX(lanes->max[i], max);
    }
  }
  return cp_moments_from_sums(count, pivot, sum, squares, min, max);
}

// A lane for each column. Short rows are joined, so many at a time, to fill the lanes.
CP_VECTORISED static void measure_columns(const CpStatsJob* job, const void* values, CpBox box,
                                          CpLimits limits, CpMoments* tiles) {
  const size_t width = box.right - box.left;
  const size_t height = box.bottom - box.top;
  const size_t joined = MAX(MIN(CP_MAX_LANES / job->pitch, height / TALL), 1);
  const size_t pitch = joined * job->pitch;
  const size_t n_lanes = pitch - job->pitch + width;
  const size_t ahead = height < TALL ? width : AT_ONCE * pitch; // To the right, or below
  const Walk walk = {values, n_lanes, 1, height / joined, pitch, ahead};
  Lanes lanes;
  clear(&lanes, n_lanes, limits);
  add(&lanes, &walk, job->type);
  if (height % joined) {
    const Walk rest = {cp_value_at(job, values, walk.length * pitch),
                       (height % joined - 1) * job->pitch + width, 1, .length = 1};
    add(&lanes, &rest, job->type);
  }
  const size_t step = job->tiling.width;
  for (size_t first = 0, end = step - box.left % step; first < width; first = end, end += step) {
    CpMoments tile = cp_moments_none();
    for (size_t row = 0; row < n_lanes; row += job->pitch) {
      tile = cp_moments_merge(tile, merge(&lanes, row + first, row + MIN(end, width)));
    }
    *tiles++ = tile;
  }
}

// Gives each lane a tile or a batch of its own: `height` rows like the first.
CP_FORMULA void add_blocks(Lanes* lanes, const CpStatsJob* job, Walk row, size_t height) {
  const size_t bytes = row.n_lanes * row.stride * cp_element_bytes(job->type);
  for (size_t i = 0; i < height; ++i, row.values = cp_value_at(job, row.values, job->pitch)) {
    fetch(row.values + 2 * bytes, bytes); // For the call after next
    add(lanes, &row, job->type);
  }
}

CP_VECTORISED static void measure_tiles(const CpStatsJob* job, const void* values, CpBox box,
                                        CpLimits limits, CpMoments* tiles) {
  const size_t step = job->tiling.width;
  const size_t height = box.bottom - box.top;
  // Flat tiles get a lane each, as far as they are whole.
  const bool is_flat = height <= MAX_FLAT_HEIGHT && step <= CP_MAX_FLAT_WIDTH;
  const size_t count = is_flat && box.left % step == 0 ? (box.right - box.left) / step : 0;
  Lanes lanes;
  clear(&lanes, count, limits);
  add_blocks(&lanes, job, (Walk){values, count, step, step, 1, 0}, count ? height : 0);
  for (size_t i = 0; i < count; ++i) {
    tiles[i] = moments_of(&lanes, i);
  }
  box.left += count * step;
  if (box.left < box.right) {
    measure_columns(job, cp_value_at(job, values, count * step), box, limits, tiles + count);
  }
}

void cp_lanes_measure_tiles(const CpStatsJob* job, const void* values, CpBox box, CpLimits limits,
                            CpMoments* tiles) {
  measure_tiles(job, values, box, limits, tiles);
}

CP_VECTORISED static void clip_batches(const CpStatsJob* job, const void* values, size_t count,
                                       CpStats* results) {
  const bool is_dense = job->width == job->pitch;
  Lanes lanes;
  for (size_t first = 0; first < count; first += BATCH_LANES) {
    const Walk row = {.values = cp_value_at(job, values, first * job->length),
                      .n_lanes = MIN(BATCH_LANES, count - first),
                      .stride = job->length,
                      .length = is_dense ? job->length : job->width,
                      .pitch = 1};
    CpClip clips[BATCH_LANES];
    for (size_t i = 0; i < row.n_lanes; ++i) {
      clips[i] = cp_clip_start(job->limits, job->rule.rounds);
    }
    for (size_t n_left = row.n_lanes; n_left > 0;) {
      clear(&lanes, BATCH_LANES, job->limits);
      for (size_t i = 0; i < row.n_lanes; ++i) {
        lanes.low[i] = clips[i].limits.low, lanes.high[i] = clips[i].limits.high;
      }
      add_blocks(&lanes, job, row, is_dense ? 1 : job->length / job->pitch);
      for (size_t i = 0; i < row.n_lanes; ++i) {
        if (!cp_clip_is_over(clips[i])) {
          const CpClip clip = cp_clip_advance(clips[i], moments_of(&lanes, i), job->rule.sigma);
          clips[i].limits = clip.limits, clips[i].rounds_left = clip.rounds_left;
          results[first + i] = cp_moments_to_stats(clip.kept);
          n_left -= cp_clip_is_over(clip);
        }
      }
    }
  }
}

void cp_lanes_clip_batches(const CpStatsJob* job, const void* values, size_t count,
                           CpStats* results) {
  clip_batches(job, values, count, results);
}
