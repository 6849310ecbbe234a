// Runs an engine between a follower, ideal or real, and a strict receiver.
#ifndef COLLAPARTE_TESTS_CONDUCT_REHEARSAL_H
#define COLLAPARTE_TESTS_CONDUCT_REHEARSAL_H

#include "collaparte/conductor.h"
#include "tests/conduct/transcript.h"
#include "tests/support/sound.h"

enum {
  CP_REHEARSAL_RATE = 48000,
  CP_REHEARSAL_MAX_TICKS = 4096,
};

/// Zero is the default for all but the smoothness.
typedef struct {
  double smoothness;
  double lead_s;
  double jitter_s;          ///< Of the onsets as the follower hears them
  uint64_t step_frames;     ///< How finely time is sliced; a divisor of the hop
  double deaf_s, hearing_s; ///< No estimate arrives between these times
  double finish_s;          ///< When the engine is told to finish
  const CpSound* sound;     ///< For the real follower to hear, in place of the ideal one
  void (*mishear)(CpEstimate* estimate); ///< Alters each ideal estimate, if it is set
  void (*on_event)(void* context, const CpClockEvent* event);
  void* context;
} CpRehearsal;

typedef struct {
  double seconds, quarter;
} CpTick;

/// What the receiver got.
typedef struct {
  CpTranscript transport;
  CpTick ticks[CP_REHEARSAL_MAX_TICKS];
  size_t n_ticks;
  double stop_s; ///< Of the last Stop
} CpReception;

/// What a follower that makes no mistake knows at a frame.
CpEstimate cp_ideal_estimate(const CpPerformance* performance, uint64_t frame, double jitter_s);

/// The test fails if an event is out of order, or the receiver's count leaves the phase.
/// The result lasts until the next call.
const CpReception* cp_rehearse(const CpPerformance* performance, CpRehearsal rehearsal);

/// The tempo over the interval that ends with tick `i`.
static inline double cp_reception_bpm(const CpReception* got, size_t i) {
  return 60.0 / CP_TICKS_PER_QUARTER / (got->ticks[i].seconds - got->ticks[i - 1].seconds);
}

/// Checks that after four beats every tick is within 0.5% of a tempo.
void cp_check_metronome(const CpReception* got, double bpm);

/// Checks that the last ticks are those from `from_quarter` to the score's end, and how late they
/// are on the last passage.
void cp_check_lateness(const CpPerformance* performance, const CpReception* got,
                       double from_quarter, double expected_s, double tolerance_s);

#endif
