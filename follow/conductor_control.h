// The conductor's controller: where it takes the player to be, and how fast it goes to meet them.
// All of it is real-time safe.
#ifndef COLLAPARTE_FOLLOW_CONDUCTOR_CONTROL_H
#define COLLAPARTE_FOLLOW_CONDUCTOR_CONTROL_H

#include "collaparte/follower.h"

/// The place that the phase should be at.
typedef struct {
  double quarter;
  double quarters_per_s;
  bool overdue; ///< The next note should have been heard by now, so `quarter` waits for it
} CpAim;

typedef struct {
  double smoothness;
  double player_quarters_per_s; ///< The player's tempo, smoothed
  double quarters_per_s;        ///< The phase's own tempo
} CpControl;

/// Predicts the player `ahead_s` after the estimate's frame.
CpAim cp_control_aim(const CpEstimate* estimate, double ahead_s);

/// Sets the tempo afresh, for a phase that sets off from `quarter`.
void cp_control_start(CpControl* control, CpAim aim, double quarter);

/// Chooses the tempo from the tick at `quarter` to the next one.
void cp_control_steer(CpControl* control, CpAim aim, double quarter);

#endif
