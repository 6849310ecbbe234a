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

/// What the CPU says of the compared hops, to be freed; NULL if the trial is itself on the CPU.
CpEstimate* cp_trial_expect(const CpTrial* trial);

/// Whether the estimates keep with the player, and with any that are expected. If not, it says so.
bool cp_trial_check(const CpTrial* trial, const CpEstimate* estimates, const CpEstimate* expected);

/// Hears a hop every `period_s`, or back to back for 0, and checks the result. The first
/// `warm_up_hops` are left out of the times.
bool cp_trial_time(const CpTrial* trial, size_t warm_up_hops, double period_s, CpHopTimes* times);

/// Times hops back to back. If the result is right, prints the median as NAME_hop_UNIT and then the
/// other figures. `unit` is "us" or "ms".
bool cp_trial_report(const CpTrial* trial, size_t warm_up_hops, const char* unit);

#endif
