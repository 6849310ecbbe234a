// The MIDI clock's grid over a score, and its messages. All of it is real-time safe.
//
// Tick 0 is the first bar's downbeat. After a pickup that lies before the score's start, so that
// a receiver's bar lines match the score's.
#ifndef COLLAPARTE_CONDUCT_CLOCK_H
#define COLLAPARTE_CONDUCT_CLOCK_H

#include "collaparte/conductor.h"

#include <math.h>

enum {
  CP_TICKS_PER_SIXTEENTH = CP_TICKS_PER_QUARTER / 4, ///< The unit of Song Position
};

static inline double cp_clock_clamp(double value, double low, double high) {
  return fmin(fmax(value, low), high);
}

/// The nearest tempo that the clock may have, in quarters a minute.
double cp_clock_playable(double bpm);

/// A place in the score in ticks, and back.
double cp_clock_ticks(const CpScore* score, double quarter);
double cp_clock_quarter(const CpScore* score, int64_t tick);

/// The last tick that is not after a place.
static inline int64_t cp_clock_tick_at(const CpScore* score, double quarter) {
  return (int64_t)floor(cp_clock_ticks(score, quarter) + 1e-4);
}

/// The last tick that Song Position can name, up to `tick`.
static inline int64_t cp_clock_sixteenth(int64_t tick) {
  return tick - tick % CP_TICKS_PER_SIXTEENTH;
}

/// The first tick that lies past the music.
int64_t cp_clock_end_tick(const CpScore* score);

/// Whether `tick` is the nearest one to a beat of the meter.
bool cp_clock_is_beat(const CpScore* score, int64_t tick);

/// Describes an event at `tick`, which for Song Position must be on a sixteenth.
CpClockEvent cp_clock_event(const CpScore* score, CpClockEventKind kind, int64_t tick,
                            uint64_t frame);

#endif
