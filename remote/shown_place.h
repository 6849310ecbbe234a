// Which place to show a player, on the status line and on the stand.
#ifndef COLLAPARTE_REMOTE_SHOWN_PLACE_H
#define COLLAPARTE_REMOTE_SHOWN_PLACE_H

#include "collaparte/engine.h"

#include <math.h>

/// Whether the clock is playing an introduction, interlude or ending without the player.
static inline bool cp_is_leading(const CpRepertoire* repertoire, const CpEstimate* estimate,
                                 const CpPhase* phase) {
  const bool is_resting = estimate->state == CP_PAUSED || estimate->state == CP_FINISHED;
  return phase->rolling && (estimate->state == CP_WAITING || (is_resting && repertoire->followed));
}

/// The score's very end would read as the start of a bar that it does not have.
static inline CpPlace cp_shown_place(const CpScore* score, double quarter) {
  return cp_score_place(score, fmin(quarter, score->end_quarter - 1e-3));
}

#endif
