#include "conduct/pulse.h"

#include <math.h>

// A note this far off starts a new line. Smaller follows a drifting tempo sooner, with less proof.
static const double STRAY_S = 0.025;
// Beyond this many of the notes' own spreads, a line is only a guess, and misses count for less.
static const double REACH = 2;
// A note that is still being heard may be far off at first. Past this, the line is set aside.
static const double UNSETTLED_S = 0.25;
// Playing is steady below this unevenness. Larger is calm for more players, and tight for fewer.
static const double STEADY_S = 0.008;
// The most that one note counts toward the unevenness, and the share that it takes.
static const double MAX_MISS_S = 0.52;
static const double MISS_UPTAKE = 0.3;
// What is left of a note's weight after each later one. More is more exact, and slower to adapt.
static const double MEMORY = 0.95;
// A note out of silence is dated more exactly than one that follows another, but a little later.
static const double OPENING_WEIGHT = 7;
static const double OPENING_LATE_S = 0.0023;
// A line with this much weight behind it outvotes one note that strays no further than this, and
// was probably misheard.
static const double PROVEN_WEIGHT = 8;
static const double FORGIVEN_S = 0.08;

static const double LEAST_VARIANCE = 1e-9; // What rounding leaves after a single note

double cp_pulse_stretch(const CpPulse* pulse) {
  return pulse->covariance / pulse->variance;
}

double cp_pulse_seconds(const CpPulse* pulse, double written_s) {
  return pulse->mean.real_s + (written_s - pulse->mean.written_s) * cp_pulse_stretch(pulse);
}

static bool has_line(const CpPulse* pulse) {
  return pulse->variance > LEAST_VARIANCE && pulse->covariance > 0;
}

/// How far a note is off the line, discounted where the line itself is uncertain.
static double miss_s(const CpPulse* pulse, CpMoment note) {
  const double offset_s = note.written_s - pulse->mean.written_s;
  return fabs(note.real_s - cp_pulse_seconds(pulse, note.written_s)) /
         fmax(sqrt(offset_s * offset_s / pulse->variance) / REACH, 1);
}

/// Welford's update. The first note of a line only sets its mean.
static void fit(CpPulse* pulse, CpMoment note, double weight) {
  const double offset_s = weight * (note.written_s - pulse->mean.written_s);
  pulse->first_written_s = pulse->weight == 0 ? note.written_s : pulse->first_written_s;
  pulse->weight = MEMORY * pulse->weight + weight;
  pulse->mean.written_s += offset_s / pulse->weight;
  pulse->mean.real_s += weight * (note.real_s - pulse->mean.real_s) / pulse->weight;
  pulse->variance = MEMORY * pulse->variance + offset_s * (note.written_s - pulse->mean.written_s);
  pulse->covariance = MEMORY * pulse->covariance + offset_s * (note.real_s - pulse->mean.real_s);
  pulse->latest = note;
}

static void forget(CpPulse* pulse) {
  *pulse = (CpPulse){.latest = pulse->latest, .unevenness_s = pulse->unevenness_s};
}

void cp_pulse_drop_line(CpPulse* pulse) {
  if (has_line(pulse)) { // A lone note stays: the clock may only have outrun a slow opening
    forget(pulse);
  }
}

void cp_pulse_drop_lone_note(CpPulse* pulse) {
  if (!has_line(pulse)) {
    forget(pulse);
  }
}

static bool forgives(const CpPulse* pulse, double missed_s) {
  const bool is_proven = pulse->weight > PROVEN_WEIGHT && cp_pulse_is_even(pulse);
  return is_proven && !pulse->forgave && missed_s > STRAY_S && missed_s < FORGIVEN_S;
}

void cp_pulse_add(CpPulse* pulse, CpMoment note) {
  if (pulse->weight > 0 && note.written_s == pulse->latest.written_s &&
      fabs(note.real_s - pulse->latest.real_s) < STRAY_S) {
    return; // The follower has come back to it
  }
  if (note.written_s <= pulse->latest.written_s) {
    forget(pulse);
  }
  if (pulse->weight == 0) {
    fit(pulse, (CpMoment){note.written_s, note.real_s - OPENING_LATE_S}, OPENING_WEIGHT);
    return;
  }
  if (has_line(pulse)) {
    const double missed_s = fmin(miss_s(pulse, note), MAX_MISS_S);
    pulse->forgave = forgives(pulse, missed_s);
    if (pulse->forgave) {
      pulse->latest = note;
      return;
    }
    pulse->unevenness_s += MISS_UPTAKE * (missed_s - pulse->unevenness_s);
    if (missed_s > STRAY_S) {
      forget(pulse);
      fit(pulse, pulse->latest, 1);
    }
  }
  fit(pulse, note, 1);
}

bool cp_pulse_is_even(const CpPulse* pulse) {
  return pulse->unevenness_s < STEADY_S;
}

bool cp_pulse_holds(const CpPulse* pulse, CpMoment note) {
  return has_line(pulse) && cp_pulse_is_even(pulse) && miss_s(pulse, note) < UNSETTLED_S;
}
