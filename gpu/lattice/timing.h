// The duration model: how long events last, and what their lengths teach about the tempo.
#ifndef COLLAPARTE_GPU_LATTICE_TIMING_H
#define COLLAPARTE_GPU_LATTICE_TIMING_H

#include "gpu/formula.h"
#include "gpu/lattice/constants.h"
#include "gpu/lattice/layout.h"

static const float CP_NEGLIGIBLE = 1e-20F; // A mass that is dropped before it turns subnormal

CP_FORMULA CpFlow cp_flow(float mass, CpStretch stretch, float offset) {
  const CpFlow flow = {mass, mass * stretch.mean,
                       mass * (stretch.variance + stretch.mean * stretch.mean), mass * offset};
  return flow;
}

CP_FORMULA CpFlow cp_flow_add(CpFlow to, CpFlow flow, float share) {
  const CpFlow sum = {to.mass + share * flow.mass, to.first + share * flow.first,
                      to.second + share * flow.second, to.offset + share * flow.offset};
  return sum;
}

CP_FORMULA CpStretch cp_flow_stretch(CpFlow flow) {
  const float mean = flow.first / flow.mass;
  const CpStretch stretch = {mean, cp_max(flow.second / flow.mass - mean * mean, 0)};
  return stretch;
}

/// What it means for an event to end at a given age.
typedef struct {
  float survival;    ///< The chance that it lasts longer
  CpStretch stretch; ///< For the next event, if it does not
} CpEnding;

CP_FORMULA CpEnding cp_ending(float written_hops, float age_hops, CpStretch stretch, float usual) {
  const float due_hops = written_hops * cp_exp(stretch.mean);
  const float per_hop = 1 / (due_hops + cp_fitted.timing_slack_hops);
  const float late = cp_log((age_hops + cp_fitted.timing_slack_hops) * per_hop);
  const float slope = due_hops * per_hop; // Of `late`, against the stretch
  const float variance =
      slope * slope * stretch.variance + cp_fitted.timing_spread * cp_fitted.timing_spread;
  const float steepness = 1.8138F / sqrtf(variance); // pi / sqrt(3) gives a logistic that variance

  const float in_time = cp_sigmoid(-late * steepness);
  const float in_rubato = cp_sigmoid(-late * steepness / cp_fitted.rubato_width);
  const float in_pause = cp_fitted.pause_hops / (cp_fitted.pause_hops + age_hops);

  // A Kalman update, with the gain of a Student's t, so that a fermata is not taken for a tempo.
  const float gain =
      slope * stretch.variance / (variance + late * late / cp_fitted.outlier_variances);
  const float mean = stretch.mean + gain * late;
  const float drift_hops = cp_min(age_hops, cp_fitted.pause_hops);
  const CpEnding ending = {(1 - cp_fitted.rubato_share - cp_fitted.pause_share) * in_time +
                               cp_fitted.rubato_share * in_rubato +
                               cp_fitted.pause_share * in_pause,
                           {mean + (usual - mean) * cp_fitted.pull_per_hop * drift_hops,
                            stretch.variance * (1 - gain * slope) + cp_fitted.drift_per_event +
                                cp_fitted.drift_per_hop * drift_hops}};
  return ending;
}

CP_FORMULA float cp_skip_chance(const CpLatticeEvent* event) {
  const float length = event->written_hops / cp_fitted.grace_hops;
  return cp_min(cp_fitted.skip_chance + 1 / (1 + length * length * length), 1);
}

#endif
