// Short batches, each in a lane of its own for all its rounds.
#include "gpu/arrays/stats/lane_sums.h"

enum {
  BATCH_LANES = 16, // All go through as many rounds as the slowest
};

// Sets batches side by side, so that no round has to gather them. The last fills any spare lanes.
CP_FORMULA CpWalk turn(const CpStatsJob* job, const void* values, size_t count, CpElementType type,
                       double* restrict turned) {
  size_t length = 0;
  for (size_t row = 0; row < job->length; row += job->pitch) {
    for (size_t j = row; j < row + job->width; ++j, ++length) {
      CP_UNROLLED
      for (size_t i = 0; i < BATCH_LANES; ++i) {
        turned[length * BATCH_LANES + i] =
            cp_read_value(values, MIN(i, count - 1) * job->length + j, type);
      }
    }
  }
  return (CpWalk){(const char*)turned, BATCH_LANES, 1, length, BATCH_LANES, 0};
}

// Divisions and roots go in vectors. Results lie too far apart for that.
CP_FORMULA void finish(const CpLanes* lanes, size_t count, CpStats* results) {
  double mean[BATCH_LANES], sd[BATCH_LANES], min[BATCH_LANES], max[BATCH_LANES];
  for (size_t i = 0; i < BATCH_LANES; ++i) {
    const CpStats stats = cp_moments_to_stats(cp_lane_moments(lanes, i));
    mean[i] = stats.mean, sd[i] = stats.sd, min[i] = stats.min, max[i] = stats.max;
  }
  for (size_t i = 0; i < count; ++i) {
    results[i] = (CpStats){mean[i], sd[i], (size_t)lanes->count[i], min[i], max[i]};
  }
}

// Empties the lanes for another round, unless all are over. One that is over keeps the same again.
CP_FORMULA bool start_round(CpLanes* lanes, int rounds_left, double sigma) {
  double low[BATCH_LANES], high[BATCH_LANES];
  size_t n_left = 0;
  for (size_t i = 0; i < BATCH_LANES; ++i) {
    const CpLimits limits = {lanes->low[i], lanes->high[i]};
    const CpClip clip =
        cp_clip_advance(cp_clip_start(limits, rounds_left), cp_lane_moments(lanes, i), sigma);
    low[i] = clip.limits.low, high[i] = clip.limits.high;
    n_left += !cp_clip_is_over(clip);
  }
  for (size_t i = 0; n_left && i < BATCH_LANES; ++i) {
    cp_lane_empty(lanes, i, (CpLimits){low[i], high[i]});
  }
  return n_left;
}

CP_VECTORISED static void clip_batches(const CpStatsJob* job, const void* values, size_t count,
                                       CpStats* results) {
  const size_t bytes = BATCH_LANES * job->length * cp_element_bytes(job->type);
  _Alignas(CP_CACHE_LINE) double turned[CP_MAX_LANE_LENGTH * BATCH_LANES];
  CpLanes lanes;
  for (size_t first = 0; first < count; first += BATCH_LANES) {
    const char* const own = cp_value_at(job, values, first * job->length);
    const size_t n_lanes = MIN(BATCH_LANES, count - first);
    cp_fetch_ahead(own + 2 * bytes, bytes); // For the group after next
    const CpWalk walk = job->type == CP_FLOAT64 ? turn(job, own, n_lanes, CP_FLOAT64, turned)
                                                : turn(job, own, n_lanes, CP_FLOAT32, turned);
    cp_lanes_empty(&lanes, BATCH_LANES, job->limits);
    int rounds_left = job->rule.rounds;
    do {
      cp_lanes_add(&lanes, walk, CP_FLOAT64);
    } while (rounds_left && start_round(&lanes, rounds_left--, job->rule.sigma));
    finish(&lanes, n_lanes, results + first);
  }
}

void cp_lanes_clip_batches(const CpStatsJob* job, const void* values, size_t count,
                           CpStats* results) {
  clip_batches(job, values, count, results);
}
