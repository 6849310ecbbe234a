#include "conduct/doubt.h"

#include "base/midi_keys.h"
#include "base/quarters.h"

#include <math.h>

// A move of this much music is a leap.
static const double LEAP_S = 2;
// A repeated note is too soon within this share of its wait.
static const double TOO_SOON_SHARE = 0.55;
static const double CHORD_QUARTERS = 0.05;

static bool is_near(const CpScore* score, double quarter, double other_quarter) {
  return fabs(cp_score_seconds(score, quarter) - cp_score_seconds(score, other_quarter)) <= LEAP_S;
}

bool cp_is_leap(const CpScore* score, const CpEstimate* estimate, double onset_quarter,
                double next_quarter) {
  const double to = estimate->onset_quarter;
  for (size_t i = 0; i < score->n_shortcuts; ++i) {
    const CpShortcut* const shortcut = &score->shortcuts[i];
    if (is_near(score, to, shortcut->to_quarter) &&
        is_near(score, next_quarter, shortcut->from_quarter)) {
      return false;
    }
  }
  return !is_near(score, to, onset_quarter) && !is_near(score, to, next_quarter);
}

static CpKeys chord_at(const CpScore* score, double quarter) {
  CpKeys keys = 0;
  const size_t end = cp_score_find_note(score, quarter + CHORD_QUARTERS);
  for (size_t i = cp_score_find_note(score, quarter - CP_SAME_QUARTER); i < end; ++i) {
    keys |= cp_key(score->notes[i].pitch);
  }
  return keys;
}

static CpRepeat coming_repeat(const CpSoloist* player) {
  const CpEstimate* const last = &player->estimate;
  const CpKeys keys = chord_at(player->score, last->next_quarter);
  if (!keys || keys & ~chord_at(player->score, last->onset_quarter)) {
    return (CpRepeat){0};
  }
  const double wait_s = (player->next_written_s - player->note.written_s) * player->stretch;
  return (CpRepeat){last->next_quarter, player->note.real_s + TOO_SOON_SHARE * wait_s,
                    player->note.real_s + wait_s};
}

CpEstimate cp_doubt_repeat(CpRepeat* repeat, const CpSoloist* player, const CpEstimate* estimate,
                           double seconds) {
  if (estimate->onset_quarter == player->estimate.next_quarter) {
    *repeat = coming_repeat(player);
  }
  if (repeat->due_s == 0 || estimate->onset_quarter != repeat->quarter ||
      seconds - estimate->onset_age_s >= repeat->soonest_s) {
    return *estimate;
  }
  const bool is_due = seconds >= repeat->due_s;
  CpEstimate believed = is_due ? *estimate : player->estimate;
  believed.onset_age_s = seconds - (is_due ? repeat->due_s : player->note.real_s);
  believed.bpm = player->estimate.bpm;
  return believed;
}
