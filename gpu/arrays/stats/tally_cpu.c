#include "gpu/arrays/stats/tally_cpu.h"

#include "base/memory.h"
#include "gpu/arrays/stats/source.h"

#include <endian.h>
#include <limits.h>

enum {
  BLOCK = 2048, // Values that are widened at a time, within the first cache
  MIN_ROW = 16, // Narrower rows are too short for vectors, and are copied by columns
  SAMPLE_RUNS = 8,
  GROUP = 8, // Values that are searched for tails at once. Most groups have none
};

/// Copies `count` values that lie `stride` apart.
CP_FORMULA void widen_run(const CpValueRange* span, size_t first, size_t stride, size_t count,
                          double* restrict wide) {
  for (size_t i = 0; i < count; ++i) {
    wide[i] = cp_read_value(span->values, first + i * stride, span->job->type);
  }
}

/// Copies up to `room` of the values that count, from `*next` on, and moves that past them.
CP_VECTORISED static size_t widen(const CpValueRange* span, size_t* next, size_t room,
                                  double* wide) {
  const CpStatsJob* const job = span->job;
  const size_t gap = job->pitch - span->width;
  size_t first = *next;
  size_t column = gap ? (span->first_column + first) % job->pitch : 0;
  if (column >= span->width) {
    first += job->pitch - column;
    column = 0;
  }
  size_t count = 0;
  for (; first < span->length && count < room; column = 0) {
    if (gap && column == 0 && span->width < MIN_ROW) { // All whole rows, before a part of one
      // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a span has at least one column
      const size_t most_rows = (room - count) / span->width;
      const size_t n_rows = MIN((span->length - first + gap) / job->pitch, most_rows);
      for (size_t i = 0; i < span->width; ++i, count += n_rows) {
        widen_run(span, first + i, job->pitch, n_rows, wide + count);
      }
      first += n_rows * job->pitch;
      if (first >= span->length) {
        break;
      }
    }
    const size_t rest = gap ? span->width - column : SIZE_MAX; // Of the row
    const size_t run = MIN(rest, MIN(room - count, span->length - first));
    widen_run(span, first, 1, run, wide + count);
    count += run;
    first += run == rest ? run + gap : run;
  }
  *next = first;
  return count;
}

CP_VECTORISED static CpMoments tally_all(const double* values, size_t count, CpLimits limits) {
  size_t first = 0;
  while (first < count && !(values[first] >= limits.low && values[first] <= limits.high)) {
    ++first;
  }
  const double pivot = first < count ? values[first] : 0;
  double n_kept = 0;
  double sum = 0;
  double squares = 0;
  double min = pivot;
  double max = pivot;
#pragma omp simd simdlen(16) reduction(+ : n_kept, sum, squares) reduction(min : min) reduction(max : max)
  for (size_t i = 0; i < count; ++i) {
    const bool is_kept = (values[i] >= limits.low) & (values[i] <= limits.high);
    const double x = is_kept ? values[i] : pivot;
    n_kept += is_kept ? 1 : 0;
    sum += x - pivot;
    squares += (x - pivot) * (x - pivot);
    min = x < min ? x : min;
    max = x > max ? x : max;
  }
  return cp_moments_from_sums(n_kept, pivot, sum, squares, min, max);
}

CpMoments cp_tally(const double* values, size_t count, CpLimits limits) {
  return tally_all(values, count, limits);
}

/// Moves the values that lie beyond the core to the front. Returns their number.
CP_VECTORISED static size_t gather_tails(double* values, size_t count, CpLimits core) {
  uint8_t is_tail[BLOCK + GROUP];
  for (size_t i = 0; i < count; ++i) {
    is_tail[i] = (values[i] < core.low) | (values[i] > core.high);
  }
  memset(is_tail + count, 0, GROUP);
  size_t n_tails = 0;
  for (size_t first = 0; first < count; first += GROUP) {
    uint64_t marks = 0;
    memcpy(&marks, is_tail + first, GROUP);
    for (marks = le64toh(marks); marks; marks &= marks - 1) {
      values[n_tails++] = values[first + (size_t)__builtin_ctzll(marks) / CHAR_BIT];
    }
  }
  return n_tails;
}

CpMoments cp_span_measure(CpValueRange span, CpLimits limits) {
  _Alignas(CP_CACHE_LINE) double wide[BLOCK];
  CpMoments moments = cp_moments_none();
  for (size_t next = 0; next < span.length;) {
    moments = cp_moments_merge(moments, cp_tally(wide, widen(&span, &next, BLOCK, wide), limits));
  }
  return moments;
}

CpLimits cp_span_guess_core(CpValueRange span, CpClip batch) {
  double sample[BLOCK];
  size_t count = 0;
  for (size_t run = 0; run < SAMPLE_RUNS; ++run) {
    size_t first = span.length / SAMPLE_RUNS * run;
    count += widen(&span, &first, BLOCK / SAMPLE_RUNS, sample + count);
  }
  const double sigma = span.job->rule.sigma;
  CpClip clip = cp_clip_start_sample(batch);
  while (!cp_clip_is_over(clip)) {
    clip = cp_clip_advance(clip, cp_tally(sample, count, clip.limits), sigma);
  }
  return cp_guess_core(clip.kept, sigma, batch.limits);
}

size_t cp_span_split(CpValueRange span, CpLimits core, CpMoments* moments, double* tails,
                     size_t room) {
  _Alignas(CP_CACHE_LINE) double wide[BLOCK];
  size_t n_tails = 0;
  *moments = cp_moments_none();
  for (size_t next = 0; next < span.length && n_tails <= room;) {
    const size_t count = widen(&span, &next, BLOCK, wide);
    *moments = cp_moments_merge(*moments, cp_tally(wide, count, core));
    const size_t n_found = gather_tails(wide, count, core);
    memcpy(tails + n_tails, wide, MIN(n_found, room - n_tails) * sizeof *tails);
    n_tails += n_found;
  }
  return n_tails;
}
