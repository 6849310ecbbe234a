// The pitch of a tone, from the lag at which its sound is most like itself.
#include "offline/exports/report/sound.h"

#include "offline/exports/report/notes.h"

#include <math.h>
#include <sys/param.h>

enum {
  FRAME = 720, // 30 ms, in which a vibrato moves little
  MAX_FRAMES = 24,
  LONG_LAG = 120, // High tones are timed over as many periods as fit in this
};

static const double REACH = 1.19;             // A minor third
static const double LEAST_LIKENESS = 0.7;     // Noise, chords and changes of note have less
static const double LEAST_CLEAR_SHARE = 0.3;  // Singers leave long notes early
static const double LEAST_STEADY_SHARE = 0.6; // Of those; the rest may be a scoop
static const double WIDEST_SEMITONES = 1.6;   // A vibrato stays within it, and two notes do not

static double likeness(const float* samples, int lag) {
  float product = 0;
  float energy = 0;
  for (int i = 0; i < FRAME; ++i) {
    product += samples[i] * samples[i + lag];
    energy += samples[i] * samples[i] + samples[i + lag] * samples[i + lag];
  }
  return energy > 0 ? 2 * product / energy : 0;
}

/// The lag of the highest clear peak between two, or NAN.
static double best_lag(const float* samples, double low, double high) {
  double best = LEAST_LIKENESS;
  double found = NAN;
  double before = likeness(samples, (int)low - 1);
  double here = likeness(samples, (int)low);
  for (int lag = (int)low; lag <= (int)high + 1; ++lag) {
    const double after = likeness(samples, lag + 1);
    if (here > best && here > before && here >= after) {
      best = here;
      found = lag + (after - before) / (2 * (2 * here - before - after));
    }
    before = here;
    here = after;
  }
  return found;
}

static double find_period(const float* samples, double near) {
  const double period = best_lag(samples, near / REACH, near * REACH);
  const double n_periods = floor(LONG_LAG / period);
  return n_periods > 1
             ? best_lag(samples, (n_periods - 0.25) * period, (n_periods + 0.25) * period) /
                   n_periods
             : period;
}

double cp_take_sound_pitch(const CpTakeSound* sound, double near_pitch, double from_s,
                           double to_s) {
  const double near = CP_TAKE_SOUND_RATE / (440 * exp2((near_pitch - 69) / 12));
  const double first = fmax(from_s, 0) * CP_TAKE_SOUND_RATE;
  const double last = fmin(to_s * CP_TAKE_SOUND_RATE, (double)sound->count - 2 * LONG_LAG) - FRAME -
                      near * REACH - 2;
  if (last < first || near < 4) {
    return NAN;
  }
  const int n_frames = MIN(2 + (int)(2 * (last - first) / FRAME), MAX_FRAMES);
  double pitches[MAX_FRAMES];
  size_t n_clear = 0;
  for (int i = 0; i < n_frames; ++i) {
    const size_t at = (size_t)(first + (last - first) * i / (n_frames - 1));
    pitches[n_clear] = near_pitch + 12 * log2(near / find_period(sound->samples + at, near));
    n_clear += isnan(pitches[n_clear]) ? 0 : 1;
  }
  const double median = cp_report_median(pitches, n_clear);
  double n_steady = 0;
  double sum = 0;
  for (size_t i = 0; i < n_clear; ++i) {
    const bool is_steady = fabs(pitches[i] - median) < WIDEST_SEMITONES / 2;
    n_steady += is_steady;
    sum += is_steady ? pitches[i] : 0;
  }
  return n_steady >= fmax(LEAST_STEADY_SHARE * (double)n_clear, LEAST_CLEAR_SHARE * n_frames) &&
                 n_steady > 1
             ? sum / n_steady
             : NAN;
}
