// Moments and sigma clipping, for both back ends.
//
// Clipping reads a large array once. The array is cut into parts, and a sample of each suggests a
// core: a range that every round is likely to keep. The pass sums the core and sets the other
// values, the tails, aside. A round then needs only the tails. A part whose core turns out to
// reach past a round's limits is read again, so a bad guess costs time and never accuracy.
#ifndef COLLAPARTE_GPU_ARRAYS_STATS_FORMULAS_H
#define COLLAPARTE_GPU_ARRAYS_STATS_FORMULAS_H

#include "collaparte/stats.h"
#include "gpu/formula.h"

#include <float.h>

enum {
  CP_TAIL_SHARE = 8,       ///< A part sets aside at most one value in so many
  CP_TAIL_BYTES = 1 << 30, ///< And all parts together at most so much
  CP_SAMPLE_ROUNDS = 3,    ///< Further rounds would move a sample's limits less than its noise does
};

/// The core's share of a sample's limits. More leaves fewer tails, but more parts to read again.
#define CP_CORE_SHARE 0.87

/// Both ends are included. No limits include a NaN or an infinity.
typedef struct {
  double low, high;
} CpLimits;

typedef struct {
  double count; ///< Exact up to 2^53
  double mean;
  double scatter; ///< The sum of squared distances from the mean
  double min, max;
} CpMoments;

typedef struct {
  double sigma;
  int rounds; ///< 0 does not clip
} CpClipRule;

/// How far the clipping of one batch has come.
typedef struct {
  CpLimits limits; ///< For the next round
  CpMoments kept;  ///< By the last
  int rounds_left; ///< After the next; negative once it is over
} CpClip;

typedef enum {
  CP_PART_UNREAD,
  CP_PART_SPLIT,   ///< Into core and tails
  CP_PART_CROWDED, ///< Its tails did not fit, so each round reads it all
} CpPartState;

CP_FORMULA CpLimits cp_limits_finite(void) {
  const CpLimits limits = {-DBL_MAX, DBL_MAX};
  return limits;
}

/// Narrows `limits` to so many deviations about the mean. With no values, they stay as they are.
CP_FORMULA CpLimits cp_limits_narrow(CpLimits limits, CpMoments moments, double sigma) {
  const double reach = sigma * sqrt(moments.scatter / moments.count);
  const double low = moments.mean - reach, high = moments.mean + reach;
  const CpLimits narrow = {low > limits.low ? low : limits.low,
                           high < limits.high ? high : limits.high};
  return narrow;
}

CP_FORMULA CpMoments cp_moments_none(void) {
  const CpMoments none = {0, 0, 0, INFINITY, -INFINITY};
  return none;
}

/// From the sums of x - pivot and of its square. With one of the values as the pivot, nothing is
/// lost to a large mean, and constant data has no scatter at all.
CP_FORMULA CpMoments cp_moments_from_sums(double count, double pivot, double sum, double squares,
                                          double min, double max) {
  if (count == 0) {
    return cp_moments_none();
  }
  const double excess = sum / count;
  const double scatter = squares - sum * excess;
  const CpMoments moments = {count, pivot + excess, scatter < 0 ? 0 : scatter, min, max};
  return moments;
}

/// Moves such sums to a pivot that is lower by `shift`. About one pivot, they simply add up.
CP_FORMULA void cp_sums_shift(double count, double shift, double* sum, double* squares) {
  const double shifted = *sum + count * shift;
  *squares += (*sum + shifted) * shift;
  *sum = shifted;
}

/// The update of Chan, Golub and LeVeque.
CP_FORMULA CpMoments cp_moments_merge(CpMoments a, CpMoments b) {
  if (a.count == 0 || b.count == 0) {
    return a.count == 0 ? b : a;
  }
  const double count = a.count + b.count;
  const double gap = b.mean - a.mean;
  const double step = gap * (b.count / count);
  const CpMoments both = {count, a.mean + step, a.scatter + b.scatter + gap * step * a.count,
                          a.min < b.min ? a.min : b.min, a.max > b.max ? a.max : b.max};
  return both;
}

CP_FORMULA bool cp_moments_within(CpMoments moments, CpLimits limits) {
  return moments.min >= limits.low && moments.max <= limits.high;
}

CP_FORMULA CpStats cp_moments_to_stats(CpMoments moments) {
  const CpStats none = {NAN, NAN, 0, NAN, NAN};
  const CpStats some = {moments.mean, sqrt(moments.scatter / moments.count), (size_t)moments.count,
                        moments.min, moments.max};
  return moments.count == 0 ? none : some;
}

CP_FORMULA CpMoments cp_moments_from_stats(CpStats stats) {
  const double count = (double)stats.count;
  const CpMoments some = {count, stats.mean, stats.sd * stats.sd * count, stats.min, stats.max};
  return stats.count == 0 ? cp_moments_none() : some;
}

CP_FORMULA CpClip cp_clip_start(CpLimits limits, int rounds) {
  const CpClip clip = {limits, cp_moments_none(), rounds};
  return clip;
}

CP_FORMULA bool cp_clip_is_over(CpClip clip) {
  return clip.rounds_left < 0;
}

/// Ends a round that found `kept` within the limits. It is the last if the next would keep the
/// same. Limits only narrow: as in astropy, a value that was clipped does not come back.
CP_FORMULA CpClip cp_clip_advance(CpClip clip, CpMoments kept, double sigma) {
  const CpLimits limits =
      clip.rounds_left > 0 ? cp_limits_narrow(clip.limits, kept, sigma) : clip.limits;
  const CpClip next = {limits, kept, cp_moments_within(kept, limits) ? -1 : clip.rounds_left - 1};
  return next;
}

/// Starts to clip a part's sample as its batch is about to be clipped.
CP_FORMULA CpClip cp_clip_start_sample(CpClip batch) {
  return cp_clip_start(batch.limits, batch.rounds_left <= CP_SAMPLE_ROUNDS ? batch.rounds_left - 1
                                                                           : CP_SAMPLE_ROUNDS);
}

/// The core for a part whose clipped sample is `sample`. It lies within the batch's `limits`.
CP_FORMULA CpLimits cp_guess_core(CpMoments sample, double sigma, CpLimits limits) {
  return cp_limits_narrow(limits, sample, CP_CORE_SHARE * sigma);
}

#endif
