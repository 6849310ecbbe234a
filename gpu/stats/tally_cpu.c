#include "gpu/stats/tally_cpu.h"

#include "gpu/memory.h"
#include "gpu/stats/source.h"

#include <endian.h>
#include <limits.h>

enum {
  BLOCK = 2048, // Values that are widened at a time, within the first cache
  SAMPLE_RUNS = 8,
  GROUP = 8, // Values that are searched for tails at once. Most groups have none
};

/// Copies the values from `first` on that count, out of at most `limit`. Returns their number.
CP_VECTORISED static size_t widen(CpSpan span, size_t first, size_t limit, double* wide) {
  const CpStatsJob* const job = span.job;
  const size_t end = cp_least(first + limit, span.length);
  const bool has_offset = job->width < job->pitch;
  size_t column = has_offset ? (span.first_column + first) % job->pitch : 0;
  size_t count = 0;
  while (first < end) {
    const size_t used = job->width - cp_least(column, job->width);
    const size_t run = has_offset ? cp_least(used, end - first) : end - first;
    if (job->type == CP_FLOAT64) {
      memcpy(wide + count, cp_value_at(job, span.values, first), run * sizeof *wide);
    } else {
      const float* const narrow = cp_value_at(job, span.values, first);
      for (size_t i = 0; i < run; ++i) {
        wide[count + i] = narrow[i];
      }
    }
    count += run;
    first += has_offset ? job->pitch - column : run;
    column = 0;
  }
  return count;
}

CP_VECTORISED static CpMoments tally(const double* values, size_t count, CpLimits limits) {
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

CpMoments cp_doubles_measure(const double* values, size_t count, CpLimits limits) {
  return tally(values, count, limits);
}

CpMoments cp_span_measure(CpSpan span, CpLimits limits) {
  _Alignas(CP_CACHE_LINE) double wide[BLOCK];
  CpMoments moments = cp_moments_none();
  for (size_t first = 0; first < span.length; first += BLOCK) {
    moments = cp_moments_merge(moments, tally(wide, widen(span, first, BLOCK, wide), limits));
  }
  return moments;
}

CpLimits cp_span_guess_core(CpSpan span, CpClip batch) {
  double sample[BLOCK];
  size_t count = 0;
  for (size_t run = 0; run < SAMPLE_RUNS; ++run) {
    count += widen(span, span.length / SAMPLE_RUNS * run, BLOCK / SAMPLE_RUNS, sample + count);
  }
  const double sigma = span.job->rule.sigma;
  CpClip clip = cp_clip_start_sample(batch);
  while (!cp_clip_is_over(clip)) {
    clip = cp_clip_advance(clip, tally(sample, count, clip.limits), sigma);
  }
  return cp_guess_core(clip.kept, sigma, batch.limits);
}

size_t cp_span_split(CpSpan span, CpLimits core, CpMoments* moments, double* tails, size_t room) {
  _Alignas(CP_CACHE_LINE) double wide[BLOCK];
  size_t n_tails = 0;
  *moments = cp_moments_none();
  for (size_t first = 0; first < span.length && n_tails <= room; first += BLOCK) {
    const size_t count = widen(span, first, BLOCK, wide);
    *moments = cp_moments_merge(*moments, tally(wide, count, core));
    const size_t n_found = gather_tails(wide, count, core);
    memcpy(tails + n_tails, wide, cp_least(n_found, room - n_tails) * sizeof *tails);
    n_tails += n_found;
  }
  return n_tails;
}
