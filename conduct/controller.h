// The conductor's controller: how long to make each tick, so as to meet the player.
// All of it is real-time safe.
#ifndef COLLAPARTE_CONDUCT_CONTROLLER_H
#define COLLAPARTE_CONDUCT_CONTROLLER_H

#include "conduct/soloist.h"

typedef struct {
  double calm;    ///< The smoothness as a factor, which is 1 by default
  double stretch; ///< Of the last tick, in real seconds a written second; 0 before the first
  bool locked;    ///< On a steady player's pulse
} CpControl;

CpControl cp_control(double smoothness);

/// Lets the next tick have any length, for a clock that sets off afresh.
void cp_control_start(CpControl* control);

/// The seconds from `tick` to the next one, which is written `written_tick_s` later.
double cp_control_steer(CpControl* control, const CpForecast* aim, CpMoment tick,
                        double written_tick_s);

#endif
