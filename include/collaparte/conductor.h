// The conductor: estimates in, one smooth beat phase out, with the MIDI clock that it implies.
//
// It reads no clock of its own. Time is the follower's count of input frames, so the same
// estimates at the same frames always give the same events. All but _new and _free are real-time
// safe. A driver repeats:
//
//     while (cp_conductor_advance(conductor, now, &event)) { send(&event); }
//     cp_conductor_hear(conductor, &estimate);
#ifndef COLLAPARTE_CONDUCTOR_H
#define COLLAPARTE_CONDUCTOR_H

#include "collaparte/follower.h"

CP_BEGIN_DECLS

enum {
  CP_TICKS_PER_QUARTER = 24,
  CP_MAX_MIDI_BYTES = 3,
};

#define CP_DEFAULT_SMOOTHNESS 0.5

typedef struct {
  int sample_rate;
  double smoothness; ///< From 0, tight on the player, to 1, calm; see CP_DEFAULT_SMOOTHNESS
} CpConductorOptions;

typedef enum {
  CP_CLOCK_TICK,
  CP_CLOCK_START,    ///< The next tick is the first bar's downbeat
  CP_CLOCK_POSITION, ///< Song Position; sent only while stopped
  CP_CLOCK_CONTINUE, ///< The next tick is at the Song Position
  CP_CLOCK_STOP,
  CP_CLOCK_BEAT, ///< A beat of the meter. It has no MIDI form
} CpClockEventKind;

typedef struct {
  CpClockEventKind kind;
  uint64_t frame;
  double quarter;                  ///< The place in the score that it stands for
  int bar, beat;                   ///< For CP_CLOCK_BEAT, as in CpPlace
  uint8_t midi[CP_MAX_MIDI_BYTES]; ///< The event as a MIDI message
  size_t n_midi;                   ///< 0 for CP_CLOCK_BEAT
} CpClockEvent;

/// Where the conductor is now.
typedef struct {
  bool started;   ///< False until it joins this piece; `quarter` and `bpm` mean nothing before
  bool rolling;   ///< Whether the receivers are playing
  double quarter; ///< Never falls while rolling
  double bpm;     ///< Quarters a minute
} CpPhase;

typedef struct CpConductor CpConductor;

/// The score must outlive the conductor.
CP_API CpStatus cp_conductor_new(const CpScore* score, const CpConductorOptions* options,
                                 CpConductor** conductor, CpError* error);
/// Conducts whichever score the estimates name. When that changes, the clock stops, and joins the
/// new piece as it would at the start. The array must outlive the conductor too.
CP_API CpStatus cp_conductor_new_repertoire(const CpScore* const* scores, size_t n_scores,
                                            const CpConductorOptions* options,
                                            CpConductor** conductor, CpError* error);
CP_API void cp_conductor_free(CpConductor* conductor);

/// Sets how far ahead of its input the phase runs, to cancel latency. It is 0 at first.
CP_API void cp_conductor_set_lead(CpConductor* conductor, double lead_s);

/// Takes the next estimate, which may be of a frame that has passed.
CP_API void cp_conductor_hear(CpConductor* conductor, const CpEstimate* estimate);

/// Moves on to the next event before `frame` and returns true, or to `frame` and returns false.
/// Events come in order of time.
CP_API bool cp_conductor_advance(CpConductor* conductor, uint64_t frame, CpClockEvent* event);

/// Ends the performance: the next event is Stop, if the receivers are playing, and none follows.
CP_API void cp_conductor_finish(CpConductor* conductor);

CP_API CpPhase cp_conductor_phase(const CpConductor* conductor);

CP_END_DECLS

#endif
