#include "follow/conductor_pulse.h"

#include <math.h>

// A note this far off starts a new line. Smaller follows a drifting tempo sooner, with less proof.
static const double STRAY_S = 0.025;
// A note that is still being heard may be far off at first. Past this, the line is set aside.
static const double UNSETTLED_S = 0.15;
// Playing is steady below this unevenness. Larger is calm for more players, and tight for fewer.
static const double STEADY_S = 0.008;
// The most that one note counts toward the unevenness, and the share that it takes.
static const double MAX_MISS_S = 0.52;
static const double MISS_UPTAKE = 0.3;
// What is left of a note's weight after each later one. More is more exact, and slower to adapt.
static const double MEMORY = 0.95;

double cp_pulse_stretch(const CpPulse* pulse) {
  return pulse->covariance / pulse->variance;
}

double cp_pulse_seconds(const CpPulse* pulse, double written_s) {
  return pulse->mean.real_s + (written_s - pulse->mean.written_s) * cp_pulse_stretch(pulse);
}

static bool has_line(const CpPulse* pulse) {
  return pulse->weight > 1 && pulse->covariance > 0;
}

static double miss_s(const CpPulse* pulse, CpMoment note) {
  return fabs(note.real_s - cp_pulse_seconds(pulse, note.written_s));
}

/// Welford's update. The first note of a line only sets its mean.
static void fit(CpPulse* pulse, CpMoment note) {
  const double offset_s = note.written_s - pulse->mean.written_s;
  pulse->weight = MEMORY * pulse->weight + 1;
  pulse->mean.written_s += offset_s / pulse->weight;
  pulse->mean.real_s += (note.real_s - pulse->mean.real_s) / pulse->weight;
  pulse->variance = MEMORY * pulse->variance + offset_s * (note.written_s - pulse->mean.written_s);
  pulse->covariance = MEMORY * pulse->covariance + offset_s * (note.real_s - pulse->mean.real_s);
  pulse->latest = note;
}

void cp_pulse_drop_line(CpPulse* pulse) {
  *pulse = (CpPulse){.latest = pulse->latest, .unevenness_s = pulse->unevenness_s};
}

void cp_pulse_add(CpPulse* pulse, CpMoment note) {
  if (note.written_s <= pulse->latest.written_s) {
    cp_pulse_drop_line(pulse);
  }
  if (has_line(pulse)) {
    const double missed_s = fmin(miss_s(pulse, note), MAX_MISS_S);
    pulse->unevenness_s += MISS_UPTAKE * (missed_s - pulse->unevenness_s);
    if (missed_s > STRAY_S) {
      cp_pulse_drop_line(pulse);
      fit(pulse, pulse->latest);
    }
  }
  fit(pulse, note);
}

bool cp_pulse_holds(const CpPulse* pulse, CpMoment note) {
  return has_line(pulse) && pulse->unevenness_s < STEADY_S && miss_s(pulse, note) < UNSETTLED_S;
}
