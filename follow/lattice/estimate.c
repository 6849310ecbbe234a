#include "follow/lattice/estimate.h"

#include "follow/chords.h"

#include <math.h>

static const double HOLD_QUARTERS = 0.012; // How far short of an unheard onset the position waits
static const double PAUSE_S = 0.5;         // An onset this overdue, in silence, is a pause
static const double PAUSE_SHARE = 0.5;     // Plus this share of the wait that was due
static const double OWN_ATTACK_S = 0.2;    // For which a note's own attack is still heard
static const double KEY_REACH =
    0.7; // Semitones, so that a player halfway does not waver between keys

static CpState read_state(const CpBelief* belief, bool is_last, double due_s, double age_s) {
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
  return belief->is_sure ? CP_FOLLOWING : CP_SEARCHING;
}

void cp_estimate_from_belief(const CpEvents* events, const CpBelief* belief, double delay_s,
                             CpEstimate* estimate) {
  const CpChain* const chain = cp_events_chain(events, belief->place);
  const CpScore* const score = chain->score;
  const bool is_last = belief->place == chain->last;
  const double onset = events->quarters[belief->place];
  const double next = is_last ? score->end_quarter : events->quarters[belief->place + 1];
  const double onset_s = cp_score_seconds(score, onset);
  const double speed = exp(-(double)belief->stretch);
  const double age_s = belief->started ? (belief->age_hops + 0.5) / CP_HOPS_PER_S + delay_s : 0;
  const double due_s = (cp_score_seconds(score, next) - onset_s) / speed;
  const double limit = is_last ? next : next - HOLD_QUARTERS;

  estimate->piece = chain->piece;
  estimate->state = read_state(belief, is_last, due_s, age_s);
  estimate->quarter = fmax(onset, fmin(cp_score_quarter(score, onset_s + age_s * speed), limit));
  estimate->bpm = cp_score_bpm(score, estimate->quarter) * speed;
  estimate->confidence = fmin(belief->confidence, 1) / fmax(-belief->credit, 1);
  estimate->onset_quarter = onset;
  estimate->onset_age_s = age_s;
  estimate->next_quarter = next;
}

void cp_findings_set_part(CpFindings* findings, int code) {
  findings->part = code == CP_ALL_PARTS ? code : code / CP_PART_STAVES;
  findings->staff = code == CP_ALL_PARTS ? 0 : code % CP_PART_STAVES;
}

CpFindings cp_findings_from_belief(const CpBelief* belief, double hinted_semitones, int before) {
  // Until the player's model takes them over, the key and the part are those of the place.
  const bool is_tentative = belief->is_sure && belief->player.trust == 0;
  const double offset = hinted_semitones + (is_tentative ? belief->offset : belief->player.offset);
  const int semitones = fabs(offset - before) < KEY_REACH ? before : (int)round(offset);
  CpFindings findings = {.size = sizeof findings,
                         .semitones = semitones,
                         .cents = 100 * (offset - semitones),
                         .is_provisional = belief->started && belief->unproven_notes > 0,
                         .sounding = fmin(belief->sounding, 1)};
  cp_findings_set_part(&findings, is_tentative ? belief->part : belief->player.part);
  return findings;
}
