#include "follow/conductor_control.h"

#include <math.h>

/// A setting's values at smoothness 0 and 1. Between them it moves geometrically.
typedef struct {
  double tight, calm;
} Range;

// The time in which an error is made up. Shorter is tighter, and passes on more jitter.
static const Range HORIZON_S = {0.15, 0.6};
// The largest relative change from one tick to the next.
static const Range MAX_STEP = {0.14, 0.035};
// How much of a change in the player's tempo is taken up at each tick.
static const Range TEMPO_UPTAKE = {0.4, 0.05};
// Errors below this are mostly the follower's jitter, and are corrected only gently.
static const Range JITTER_S = {0.015, 0.06};
static const double JITTER_GAIN = 0.15;

// How long a note takes to be heard. Until then the player is taken to have played it on time.
static const double HEARING_S = 0.05;
// How far the tempo may bend from the player's, as a factor either way.
static const double MAX_BEND = 2.0;
// Some receivers take 250 ms without a tick, which is 10 a minute, for a stop.
static const double MIN_BPM = 12;
static const double MAX_BPM = 1000;

static double clamp(double value, double low, double high) {
  return fmin(fmax(value, low), high);
}

static double playable(double quarters_per_s) {
  return clamp(quarters_per_s, MIN_BPM / 60, MAX_BPM / 60);
}

static double setting(const CpControl* control, Range range) {
  return range.tight * pow(range.calm / range.tight, control->smoothness);
}

CpAim cp_control_aim(const CpEstimate* estimate, double ahead_s) {
  const double tempo = playable(estimate->bpm / 60);
  const double predicted = estimate->onset_quarter + estimate->onset_age_s * tempo;
  const double limit = estimate->next_quarter + HEARING_S * tempo;
  return (CpAim){.quarter = fmin(predicted, limit) + ahead_s * tempo,
                 .quarters_per_s = tempo,
                 .overdue = predicted > limit};
}

/// The player's tempo, bent so as to close the gap.
static double wanted_tempo(const CpControl* control, CpAim aim, double quarter) {
  const double tempo = control->player_quarters_per_s;
  const double behind_s = (aim.quarter - quarter) / tempo;
  const double size = pow(behind_s / setting(control, JITTER_S), 2);
  const double gain = (JITTER_GAIN + size) / (1 + size);
  const double bend = 1 + gain * behind_s / setting(control, HORIZON_S);
  return playable(tempo * clamp(bend, 1 / MAX_BEND, MAX_BEND));
}

void cp_control_start(CpControl* control, CpAim aim, double quarter) {
  control->player_quarters_per_s = aim.quarters_per_s;
  control->quarters_per_s = wanted_tempo(control, aim, quarter);
}

void cp_control_steer(CpControl* control, CpAim aim, double quarter) {
  control->player_quarters_per_s +=
      setting(control, TEMPO_UPTAKE) * (aim.quarters_per_s - control->player_quarters_per_s);
  const double step = 1 + setting(control, MAX_STEP);
  control->quarters_per_s = clamp(wanted_tempo(control, aim, quarter),
                                  control->quarters_per_s / step, control->quarters_per_s * step);
}
