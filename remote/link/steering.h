// Keeps a Link session with the clock. It is placed once, at each start, and from then on only its
// tempo is bent, so that no peer jumps.
#ifndef COLLAPARTE_REMOTE_LINK_STEERING_H
#define COLLAPARTE_REMOTE_LINK_STEERING_H

#include "collaparte/engine.h"
#include "remote/link/session.h"

/// Set the first four fields.
typedef struct {
  const CpLinkPlugin* link;
  void* peer;
  const CpRepertoire* repertoire;
  double sample_rate;

  bool is_playing;
  double quantum;     ///< The length of the bar in which it started
  double bar_quarter; ///< That bar's downbeat, which is Link's beat 0
  int n_strayed;      ///< Ticks in a row at which the session was too far off to bend back
} CpLinkSteering;

/// Takes each CP_EVENT_CLOCK.
void cp_link_steer(CpLinkSteering* steering, const CpEvent* event);

#endif
