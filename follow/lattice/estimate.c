#include "follow/lattice/estimate.h"

#include "follow/method.h"

#include <math.h>

static const double HOLD_QUARTERS = 0.012; // How far short of an unheard onset the position waits
static const double PAUSE_S = 0.5;         // An onset this overdue, in silence, is a pause
static const double PAUSE_SHARE = 0.5;     // Plus this share of the wait that was due
static const double OWN_ATTACK_S = 0.2;    // For which a note's own attack is still heard

static CpState read_state(const CpBelief* belief, bool is_last, CpState before, double due_s,
                          double age_s) {
  const bool was_found = before != CP_SEARCHING;
  const bool is_found = cp_is_found(before, belief->confidence);
  const bool is_quiet = belief->quiet_hops >= fmin(age_s - OWN_ATTACK_S, PAUSE_S) * CP_HOPS_PER_S;
  if (!belief->started) {
    return CP_WAITING;
  }
  if (is_last && age_s >= due_s) {
    return CP_FINISHED;
  }
  if (is_quiet && age_s > due_s * (1 + PAUSE_SHARE) + PAUSE_S) {
    return CP_PAUSED;
  }
  // Confidence also sinks in a silence, and takes some hops to return after it.
  const bool is_resting = was_found && is_quiet && belief->doubt < 0;
  return is_found || is_resting ? CP_FOLLOWING : CP_SEARCHING;
}

void cp_estimate_from_belief(const CpEvents* events, const CpBelief* belief, CpState before,
                             double delay_s, CpEstimate* estimate) {
  const CpPieceEvents* const piece = cp_events_piece(events, belief->place);
  const CpScore* const score = piece->score;
  const bool is_last = belief->place == piece->last;
  const double onset = events->quarters[belief->place];
  const double next = is_last ? score->end_quarter : events->quarters[belief->place + 1];
  const double onset_s = cp_score_seconds(score, onset);
  const double speed = exp(-(double)belief->stretch);
  const double age_s = belief->started ? (belief->age_hops + 0.5) / CP_HOPS_PER_S + delay_s : 0;
  const double due_s = (cp_score_seconds(score, next) - onset_s) / speed;
  const double limit = is_last ? next : next - HOLD_QUARTERS;

  estimate->piece = (size_t)(piece - events->pieces);
  estimate->state = read_state(belief, is_last, before, due_s, age_s);
  estimate->quarter = fmax(onset, fmin(cp_score_quarter(score, onset_s + age_s * speed), limit));
  estimate->bpm = cp_score_bpm(score, estimate->quarter) * speed;
  estimate->confidence = fmin(belief->confidence, 1);
  estimate->onset_quarter = onset;
  estimate->onset_age_s = age_s;
  estimate->next_quarter = next;
}
