// It steers the stretch and not the tempo, so that a written change of tempo is made at once.
// Steps and bends are logarithms of ratios: 0.05 is about 5%.
#include "conduct/controller.h"

#include "conduct/clock.h"

#include <math.h>

// From smoothness 0 to 1, steps shrink and horizons grow by this factor.
static const double CALM_RANGE = 4;

// The shortest time in which an error is made up. Shorter is tighter, and passes on more jitter.
static const double HORIZON_S = 0.2;
// An error matters only at the next note, so it is spread over this share of the time until then.
static const double SPREAD = 0.45;
static const double MAX_SPREAD_S = 0.43;
// How hard an overdue note brakes: each second of it counts as this many of error.
static const double OVERDUE_GAIN = 5;
static const double EASING_GAIN = 1.2; // The same for a note that is near
// How far the tempo may bend from the player's.
static const double MAX_BEND = 1.15;
// Below the square root of 2, a bend can be undone in steps before the error is gone.
static const double BRAKING = 1.19;

// The share of a wanted change that is made at each tick, and the usual limit on it.
static const double UPTAKE = 0.58;
static const double MAX_STEP = 0.06;
// A clock that is far too slow, as when a late note has come, picks up in a few larger steps.
static const double HURRY_FROM = 0.5;
static const double MAX_HURRY_STEP = 0.22;

// The clock closes in fast on a steady player's pulse. Once locked, it lets errors fade slowly, so
// that the follower's jitter is not heard, and it lets go only at a larger error.
static const double LOCKING_HORIZON_S = 0.1;
static const double LOCK_S = 0.012;
static const double UNLOCK_S = 0.03;
static const double MAX_LOCKING_BEND = 0.2;
static const double LOCKED_HORIZON_S = 30;
// The first notes give a poor pulse, so the clock keeps close to it while it improves.
static const double OPENING_TICKS = 3 * CP_TICKS_PER_QUARTER;
static const double OPENING_LOCK_S = 0.005;

static const double TICK_S_AT_1_BPM = 60.0 / CP_TICKS_PER_QUARTER;

CpControl cp_control(double smoothness) {
  return (CpControl){.calm = pow(CALM_RANGE, smoothness - CP_DEFAULT_SMOOTHNESS)};
}

void cp_control_start(CpControl* control) {
  *control = (CpControl){.calm = control->calm};
}

/// `pulse_ticks` is how long the player's pulse has lasted.
static bool is_locked(const CpControl* control, const CpForecast* aim, double early_s,
                      double pulse_ticks) {
  // A clock that passes the pulse at speed would come to rest far from it.
  if (!aim->steady || fabs(control->stretch / aim->stretch - 1) > MAX_LOCKING_BEND) {
    return false;
  }
  if (pulse_ticks < OPENING_TICKS) {
    return fabs(early_s) < OPENING_LOCK_S;
  }
  return fabs(early_s) < (control->locked ? UNLOCK_S : LOCK_S);
}

static double horizon_s(const CpControl* control, const CpForecast* aim, double now_s) {
  if (aim->steady) {
    return control->locked ? LOCKED_HORIZON_S : LOCKING_HORIZON_S;
  }
  return fmax(HORIZON_S * control->calm, fmin(SPREAD * (aim->next.real_s - now_s), MAX_SPREAD_S));
}

/// The part of a wanted change in stretch that one tick may make.
static double step_toward(double change, double calm) {
  const double hurry = change < -HURRY_FROM ? MAX_HURRY_STEP : MAX_STEP;
  return cp_clock_clamp(UPTAKE * change, -hurry / calm, MAX_STEP / calm);
}

double cp_control_steer(CpControl* control, const CpForecast* aim, CpMoment tick,
                        double written_tick_s) {
  const double tick_s = written_tick_s * aim->stretch;
  const double early_s = cp_forecast_seconds(aim, tick.written_s) - tick.real_s +
                         OVERDUE_GAIN * aim->overdue_s + EASING_GAIN * aim->easing_s;
  control->locked =
      is_locked(control, aim, early_s, (tick.written_s - aim->since_written_s) / written_tick_s);

  // With a steady player, the way to be calm is to lock on soon.
  const double calm = aim->even ? fmin(control->calm, 1) : control->calm;

  // Undoing a bend b in steps of s moves the clock by b^2 / 2s ticks, and by a factor 1 + b/3 more
  // if its ticks are the longer ones.
  const double undoable = BRAKING * sqrt(MAX_STEP / calm * fabs(early_s) / tick_s);
  const double limit = fmin(undoable, MAX_BEND);
  const double bend = cp_clock_clamp(early_s / horizon_s(control, aim, tick.real_s), -limit,
                                     limit / (1 + limit / 6));

  double stretch = aim->stretch * exp(bend);
  if (control->stretch > 0) {
    stretch = control->stretch * exp(step_toward(log(stretch / control->stretch), calm));
  }
  const double chosen_s =
      TICK_S_AT_1_BPM / cp_clock_playable(TICK_S_AT_1_BPM / (stretch * written_tick_s));
  control->stretch = chosen_s / written_tick_s;
  return chosen_s;
}
