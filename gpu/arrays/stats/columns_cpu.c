#include "gpu/arrays/stats/columns_cpu.h"

#include "base/memory.h"
#include "gpu/arrays/stats/source.h"

/// Each column has the sums of x - pivot and of its square, about the first value that it kept.
typedef struct {
  _Alignas(CP_CACHE_LINE) double count[CP_MAX_COLUMNS];
  double pivot[CP_MAX_COLUMNS], sum[CP_MAX_COLUMNS], squares[CP_MAX_COLUMNS];
  double min[CP_MAX_COLUMNS], max[CP_MAX_COLUMNS];
} Columns;

CP_FORMULA void add_row(Columns* restrict columns, const void* row, size_t width,
                        CpElementType type, CpLimits limits) {
#pragma omp simd
  for (size_t i = 0; i < width; ++i) {
    const double x = cp_read_value(row, i, type);
    const bool is_kept = (x >= limits.low) & (x <= limits.high);
    const double pivot = columns->count[i] == 0 ? x : columns->pivot[i];
    const double distance = is_kept ? x - pivot : 0;
    columns->pivot[i] = pivot;
    columns->count[i] += is_kept ? 1 : 0;
    columns->sum[i] += distance;
    columns->squares[i] += distance * distance;
    columns->min[i] = (is_kept & (x < columns->min[i])) ? x : columns->min[i];
    columns->max[i] = (is_kept & (x > columns->max[i])) ? x : columns->max[i];
  }
}

CP_VECTORISED static void sum_columns(const CpStatsJob* job, const void* values, CpBox box,
                                      CpLimits limits, Columns* columns) {
  const size_t width = box.right - box.left;
  for (size_t i = 0; i < width; ++i) {
    columns->count[i] = columns->pivot[i] = columns->sum[i] = columns->squares[i] = 0;
    columns->min[i] = INFINITY, columns->max[i] = -INFINITY;
  }
  for (size_t y = 0; y < box.bottom - box.top; ++y) {
    const void* const row = cp_value_at(job, values, y * job->pitch);
    if (job->type == CP_FLOAT64) { // A loop for each type
      add_row(columns, row, width, CP_FLOAT64, limits);
    } else {
      add_row(columns, row, width, CP_FLOAT32, limits);
    }
  }
}

static CpMoments merge(const Columns* columns, size_t first, size_t end) {
  double count = 0, pivot = 0, sum = 0, squares = 0, min = INFINITY, max = -INFINITY;
  for (size_t i = first; i < end; ++i) {
    if (columns->count[i] > 0) {
      pivot = count == 0 ? columns->pivot[i] : pivot;
      double own_sum = columns->sum[i], own_squares = columns->squares[i];
      cp_sums_shift(columns->count[i], columns->pivot[i] - pivot, &own_sum, &own_squares);
      count += columns->count[i], sum += own_sum, squares += own_squares;
      min = MIN(columns->min[i], min), max = MAX(columns->max[i], max);
    }
  }
  return cp_moments_from_sums(count, pivot, sum, squares, min, max);
}

void cp_columns_measure(const CpStatsJob* job, const void* values, CpBox box, CpLimits limits,
                        CpMoments* tiles) {
  Columns columns;
  sum_columns(job, values, box, limits, &columns);
  const size_t width = box.right - box.left;
  const size_t step = job->tiling.width;
  for (size_t first = 0, end = step - box.left % step; first < width; first = end, end += step) {
    *tiles++ = merge(&columns, first, MIN(end, width));
  }
}
