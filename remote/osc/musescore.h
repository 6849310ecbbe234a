// Keeps MuseScore with the clock. It takes only a tempo and a play toggle, and never answers, so
// its position is reckoned from all that it has been told.
#ifndef COLLAPARTE_REMOTE_OSC_MUSESCORE_H
#define COLLAPARTE_REMOTE_OSC_MUSESCORE_H

#include "collaparte/conductor.h"

typedef struct {
  bool playing;
  int percent; ///< Of the written tempo, from 10 to 300; 0 until it first plays
} CpMuseScoreOrders;

typedef struct {
  const CpScore* score;
  CpMuseScoreOrders orders;
  double written_s; ///< Its position, as cp_score_seconds() gives it
  double seconds;   ///< When it was there
} CpMuseScore;

/// A receiver that is stopped at `quarter`.
CpMuseScore cp_musescore_at(const CpScore* score, double quarter);

/// Takes the clock's phase at a time, and returns what the receiver should be doing from then on.
/// Call it about once a hop. The orders change at most ten times a second.
CpMuseScoreOrders cp_musescore_steer(CpMuseScore* receiver, const CpPhase* phase, double seconds);

#endif
