#include "follow/align/estimate.h"

#include "follow/lattice/estimate.h"
#include "follow/method.h"
#include "gpu/lattice/passage.h"

#include <sys/param.h>

static const double PAUSE_RATIO = 2; // Of an event's length to what was due, plus these hops:
static const double PAUSE_HOPS = 100;

// The position runs evenly from one onset to the next, unless the player stopped between them.
static float stretch_to_next(const CpPath* path, int index) {
  const CpPathStep* const step = &path->steps[index];
  if (cp_path_ends_passage(path, index)) {
    return step->stretch;
  }
  const double written_hops = path->events[step->event].written_hops;
  const double played_hops = step[1].hop - step->hop;
  const bool is_pause =
      played_hops > PAUSE_RATIO * written_hops * exp((double)step->stretch) + PAUSE_HOPS;
  return is_pause ? step->stretch : (float)log(fmax(played_hops, 0.01) / written_hops);
}

// That the step has begun by a little later, and the next has not by a little earlier.
static float close_chance(const CpPath* path, int index, int hop) {
  const CpPathStep* const step = &path->steps[index];
  const float begun = cp_path_begun(path, index, hop + CP_CLOSE_HOPS);
  if (!cp_path_ends_passage(path, index)) {
    return step->confidence *
           cp_max(begun - cp_path_begun(path, index + 1, hop - CP_CLOSE_HOPS), 0);
  }
  // After a passage there may be anything, and only the end of a piece is a place to stay.
  const float written_hops = path->events[step->event].written_hops;
  const bool is_over = hop > step->hop + written_hops * cp_exp(step->stretch) + CP_CLOSE_HOPS;
  return is_over ? 0 : step->confidence * begun;
}

void cp_estimate_from_path(const CpEvents* events, const CpPath* path, int hop, double delay_s,
                           CpState before, CpEstimate* estimate) {
  // An onset shows in the row that is nearest to it, which may end just before it.
  const double now = hop + 1 + delay_s * CP_HOPS_PER_S;
  const int index = cp_path_step_at(path, now + 0.5);
  const CpPathStep* const step = path->count ? &path->steps[MAX(index, 0)] : &(CpPathStep){0};
  CpBelief belief = {.place = step->event, .quiet_hops = path->stored->hops[hop].quiet_hops};
  if (index >= 0) {
    belief.started = true;
    belief.age_hops = (float)(now - step->hop) - 0.5F;
    belief.stretch = stretch_to_next(path, index);
    belief.confidence = close_chance(path, index, hop);
  }
  belief.is_sure = cp_is_found(before, belief.confidence) ||
                   (before != CP_SEARCHING && belief.quiet_hops > CP_FRESH_HOPS);
  cp_estimate_from_belief(events, &belief, 0, estimate);
  estimate->bpm = cp_score_bpm(events->chains[estimate->piece].score, estimate->quarter) /
                  exp((double)step->stretch);
}

void cp_chances_from_path(const CpPath* path, int hop, float* chances) {
  int index = MAX(cp_path_step_at(path, hop), 0);
  while (index > 0 && cp_path_begun(path, index, hop) < 1) {
    --index;
  }
  for (; index < path->count && path->steps[index].first_hop <= hop; ++index) {
    const CpPathStep* const step = &path->steps[index];
    const float there = cp_path_begun(path, index, hop) - cp_path_begun(path, index + 1, hop);
    const bool is_astray = cp_path_ends_passage(path, index) && close_chance(path, index, hop) == 0;
    chances[step->played.chord] += is_astray ? 0 : step->confidence * cp_max(there, 0);
  }
}
