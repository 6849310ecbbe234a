// The duration model: how long events last, and what their lengths teach about the tempo.
#ifndef COLLAPARTE_GPU_LATTICE_TIMING_H
#define COLLAPARTE_GPU_LATTICE_TIMING_H

#include "gpu/formula.h"
#include "gpu/lattice/constants.h"
#include "gpu/lattice/layout.h"

static const float CP_NEGLIGIBLE = 1e-20F; // A mass that is dropped before it turns subnormal

CP_FORMULA CpFlow cp_flow(float mass, CpStretch stretch) {
  const CpFlow flow = {mass, mass * stretch.mean,
                       mass * (stretch.variance + stretch.mean * stretch.mean)};
  return flow;
}

CP_FORMULA CpFlow cp_flow_add(CpFlow to, CpFlow flow, float share) {
  const CpFlow sum = {to.mass + share * flow.mass, to.first + share * flow.first,
                      to.second + share * flow.second};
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
  const float per_hop = 1 / (due_hops + CP_TIMING_SLACK_HOPS);
  const float late = cp_log((age_hops + CP_TIMING_SLACK_HOPS) * per_hop);
  const float slope = due_hops * per_hop; // Of `late`, against the stretch
  const float variance = slope * slope * stretch.variance + CP_TIMING_SPREAD * CP_TIMING_SPREAD;
  const float steepness = 1.8138F / sqrtf(variance); // pi / sqrt(3) gives a logistic that variance

  const float in_time = cp_sigmoid(-late * steepness);
  const float in_rubato = cp_sigmoid((CP_RUBATO_DELAY - late) * steepness / CP_RUBATO_WIDTH);
  const float in_pause = CP_PAUSE_HOPS / (CP_PAUSE_HOPS + age_hops);

  // A Kalman update, with the gain of a Student's t, so that a fermata is not taken for a tempo.
  const float gain = slope * stretch.variance / (variance + late * late / CP_OUTLIER_VARIANCES);
  const float mean = stretch.mean + gain * late;
  const float drift_hops = cp_min(age_hops, CP_DRIFT_MAX_HOPS);
  const CpEnding ending = {
      (1 - CP_RUBATO_SHARE - CP_PAUSE_SHARE) * in_time + CP_RUBATO_SHARE * in_rubato +
          CP_PAUSE_SHARE * in_pause,
      {mean + (usual - mean) * CP_PULL_PER_HOP * drift_hops,
       stretch.variance * (1 - gain * slope) + CP_DRIFT_PER_EVENT + CP_DRIFT_PER_HOP * drift_hops}};
  return ending;
}

CP_FORMULA float cp_skip_chance(const CpLatticeEvent* event) {
  const float length = event->written_hops / CP_SKIP_GRACE_HOPS;
  return CP_SKIP_CHANCE + CP_SKIP_GRACE_CHANCE / (1 + length * length * length);
}

#endif
