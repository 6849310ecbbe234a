// Narrow tiles, with a lane for each column or, if they are flat, for each tile.
#include "gpu/arrays/stats/lane_sums.h"

enum {
  TALL = 16,           // So many rows take longer to sum than their lanes take to merge
  MAX_FLAT_HEIGHT = 5, // Up to here, merging columns takes longer than gathering their values
};

// The compiler makes a loop of its own for a stride of 1.
CP_VECTORISED static void add(CpLanes* lanes, const CpWalk* walk, CpElementType type) {
  if (type == CP_FLOAT64) {
    cp_lanes_add(lanes, *walk, CP_FLOAT64);
  } else {
    cp_lanes_add(lanes, *walk, CP_FLOAT32);
  }
}

CP_FORMULA CpMoments merge(const CpLanes* lanes, size_t first, size_t end) {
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
  const size_t ahead = height < TALL ? width : CP_AT_ONCE * pitch; // To the right, or below
  const CpWalk walk = {values, n_lanes, 1, height / joined, pitch, ahead};
  CpLanes lanes;
  cp_lanes_empty(&lanes, n_lanes, limits);
  add(&lanes, &walk, job->type);
  if (height % joined) {
    const CpWalk rest = {cp_value_at(job, values, walk.length * pitch),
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

// Gives each lane a tile of its own: `height` rows like the first.
CP_FORMULA void add_blocks(CpLanes* lanes, const CpStatsJob* job, CpWalk row, size_t height) {
  const size_t bytes = row.n_lanes * row.stride * cp_element_bytes(job->type);
  for (size_t i = 0; i < height; ++i, row.values = cp_value_at(job, row.values, job->pitch)) {
    cp_fetch_ahead(row.values + 2 * bytes, bytes); // For the call after next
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
  CpLanes lanes;
  cp_lanes_empty(&lanes, count, limits);
  add_blocks(&lanes, job, (CpWalk){values, count, step, step, 1, 0}, count ? height : 0);
  for (size_t i = 0; i < count; ++i) {
    tiles[i] = cp_lane_moments(&lanes, i);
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
