// Which of the follower's moves the conductor does not believe yet. All of it is real-time safe.
#ifndef COLLAPARTE_CONDUCT_DOUBT_H
#define COLLAPARTE_CONDUCT_DOUBT_H

#include "conduct/soloist.h"

/// Whether an estimate lies far from both the note at `onset_quarter` and that at `next_quarter`,
/// and not where leaving a repeat out would lead from there.
bool cp_is_leap(const CpScore* score, const CpEstimate* estimate, double onset_quarter,
                double next_quarter);

/// A note that repeats the one before it, and when it may be believed. All zero is none.
typedef struct {
  double quarter;
  double soonest_s; ///< If it is dated sooner, it is more likely one attack that was heard twice
  double due_s;
} CpRepeat;

/// Corrects an estimate made at `seconds` that has the player repeat their note far too soon, as
/// with a tone that speaks late. Until it is dated anew, that note is taken to come when it is due.
CpEstimate cp_doubt_repeat(CpRepeat* repeat, const CpSoloist* player, const CpEstimate* estimate,
                           double seconds);

#endif
