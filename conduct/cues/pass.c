#include "conduct/cues/pass.h"

#include <math.h>

// The clock runs past a note that is overdue, or coasts while the player is lost, and then comes
// back. Up to this far, that is the same pass; further back, the player is repeating.
static const double BACK_S = 1.1;
// A clock that has fallen behind stops and rejoins ahead. Up to this far, the player played what
// lies between; further on, they jumped over it.
static const double AHEAD_S = 0.8;
// Half a tick, so that rounding never puts a cue before the place that it belongs to.
static const double SLACK_QUARTERS = 0.5 / CP_TICKS_PER_QUARTER;

void cp_pass_locate(CpPass* pass, double quarter) {
  for (size_t i = 0; i < pass->count; ++i) {
    pass->prompts[i].has_fired = false;
  }
  pass->first = 0;
  pass->is_behind = true;
  pass->reached_quarter = quarter;
  pass->from_quarter = quarter - SLACK_QUARTERS;
}

/// Where a player who is found at `quarter` came in: on the last note up to there, or with the
/// rests before it if it is the first of its bar.
static double entry_quarter(const CpScore* score, double quarter) {
  const size_t after = cp_score_find_note(score, quarter + SLACK_QUARTERS);
  const double onset = after > 0 ? score->notes[after - 1].quarter : quarter;
  const double bar = cp_score_bar_at(score, onset)->quarter;
  const size_t opening = cp_score_find_note(score, bar);
  return opening < score->n_notes && score->notes[opening].quarter >= onset ? bar : onset;
}

/// How long the music between two places lasts at the tempo of `tick`.
static double seconds_between(const CpPass* pass, double from, double to,
                              const CpClockEvent* tick) {
  const CpScore* const score = pass->score;
  const double stretch =
      (tick->next_frame - tick->exact_frame) / pass->sample_rate /
      (cp_score_seconds(score, tick->next_quarter) - cp_score_seconds(score, tick->quarter));
  return (cp_score_seconds(score, to) - cp_score_seconds(score, from)) * stretch;
}

/// The first note that the clock had not reached.
static double next_onset(const CpPass* pass) {
  const CpScore* const score = pass->score;
  const size_t next = cp_score_find_note(score, pass->reached_quarter);
  return next < score->n_notes ? score->notes[next].quarter : fmax(pass->reached_quarter, 0);
}

/// A cue that fired early for a place that was never reached stays fired, unless the player goes
/// back to before it fired. Otherwise a page would be turned twice.
static void go_back(CpPass* pass, double quarter) {
  for (size_t i = 0; i < pass->count; ++i) {
    CpPrompt* const prompt = &pass->prompts[i];
    prompt->has_fired &= prompt->cue.quarter > pass->reached_quarter &&
                         prompt->fired_quarter < quarter - SLACK_QUARTERS;
  }
  pass->from_quarter = pass->reached_quarter = -INFINITY;
}

void cp_pass_join(CpPass* pass, double quarter, const CpClockEvent* tick) {
  const double entry = entry_quarter(pass->score, quarter) - SLACK_QUARTERS;
  if (quarter < pass->reached_quarter) {
    if (seconds_between(pass, quarter, pass->reached_quarter, tick) > BACK_S) {
      go_back(pass, quarter);
      pass->is_behind = true;
    }
    pass->from_quarter = fmin(pass->from_quarter, entry);
  }
  if (seconds_between(pass, next_onset(pass), quarter, tick) > AHEAD_S) {
    pass->from_quarter = entry;
    pass->is_behind = true;
  }
  pass->first = 0;
}
