// A follower on a recording: timing it hop by hop, and checking what it said.
#ifndef COLLAPARTE_BENCH_SPEED_TRIAL_H
#define COLLAPARTE_BENCH_SPEED_TRIAL_H

#include "bench/speed/music.h"
#include "collaparte/follower.h"

typedef struct {
  const char* name; ///< What its rows start with
  const CpScore* const* scores;
  size_t n_scores;
  CpFollowerOptions options; ///< The sample rate is the recording's, whatever this says
  CpRecording recording;
  size_t compared_hops; ///< How much of the opening the CPU hears too; 0 for all
} CpTrial;

typedef struct {
  double setup_s;
  double median_s, mean_s, p99_s, worst_s;
} CpHopTimes;

CpFollower* cp_trial_follower(const CpTrial* trial);

/// Hears the first `n_hops` in one call.
void cp_trial_hear(const CpTrial* trial, CpFollower* follower, size_t n_hops,
                   CpEstimate* estimates);

/// Ends the program unless the estimates keep with the player and, if from a GPU, with the CPU's.
void cp_trial_check(const CpTrial* trial, const CpEstimate* estimates);

/// Hears a hop every `period_s`, or back to back for 0, and checks the result. The first
/// `warm_up_hops` are left out of the times.
CpHopTimes cp_trial_time(const CpTrial* trial, size_t warm_up_hops, double period_s);

/// Prints NAME_hop_UNIT, the median, and then the other figures. `unit` is "us" or "ms".
void cp_trial_print(const CpTrial* trial, CpHopTimes times, const char* unit);

#endif
