// Turns the end of ReMAS's path into an estimate: onsets, tempo, confidence and state.
#ifndef COLLAPARTE_FOLLOW_REMAS_ESTIMATE_H
#define COLLAPARTE_FOLLOW_REMAS_ESTIMATE_H

#include "collaparte/follower.h"
#include "follow/remas/tempo.h"
#include "gpu/remas/warper.h"

/// A state in which a note starts.
typedef struct {
  const CpRemasState* state;
  double quarter;
} CpRemasOnset;

typedef struct {
  const CpScore* score;
  const CpRemasModel* model;
  double delay_s;     ///< From a note's start to the path's entering its state
  double half_misfit; ///< The misfit at which confidence is a half
  CpRemasOnset* onsets;
  int n_onsets;

  CpState state;
  CpRemasTempo tempo;
  int64_t hop;
  int onset;         ///< The latest
  int64_t onset_hop; ///< When the path reached it
  double misfit;     ///< What the best path has cost of late, over what a usual frame costs
  double loud_db;    ///< The level of the recent playing
  int quiet_hops;
} CpRemasEstimator;

/// Returns false if memory ran out. The score and its model must outlive the estimator.
bool cp_remas_estimator_init(CpRemasEstimator* estimator, const CpScore* score,
                             const CpRemasModel* model, float beta, double resampler_delay_s);
void cp_remas_estimator_clear(CpRemasEstimator* estimator);

/// Waits for the first onset at or after `quarter`, or else the last. A `bpm` of 0 keeps the tempo.
void cp_remas_estimator_locate(CpRemasEstimator* estimator, double quarter, double bpm);

/// Completes the estimate of a hop, which has its frame and level. `end` is NULL while waiting.
void cp_remas_read(CpRemasEstimator* estimator, const CpPathEnd* end, CpEstimate* estimate);

#endif
