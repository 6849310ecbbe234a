// What is said over OSC. Sending allocates and calls the system, so keep it off the audio thread.
#ifndef COLLAPARTE_REMOTE_OSC_OSC_H
#define COLLAPARTE_REMOTE_OSC_OSC_H

#include "collaparte/cues.h"
#include "io/scores/repertoire.h"

typedef enum {
  CP_OSC_COLLAPARTE, ///< Position, tempo, state, beats and piece
  CP_OSC_MUSESCORE,  ///< Play and tempo, for a receiver that has the first score open
} CpOscStyle;

typedef struct {
  const char* const* destinations; ///< As for cp_osc_sockets_new()
  size_t n_destinations;
  CpOnProblem* on_late; ///< The same
  CpOscStyle style;
  const CpRepertoire* repertoire; ///< Must outlive the sender
  double from_quarter;            ///< Where MuseScore's cursor is
} CpOscOptions;

typedef struct CpOsc CpOsc;

CpStatus cp_osc_new(const CpOscOptions* options, CpOsc** osc, CpError* error);

/// Leaves MuseScore stopped, and at its written tempo.
void cp_osc_free(CpOsc* osc);

/// Call for every hop, with the time of its end. Sends the position each time; the piece, tempo and
/// state go ten times a second, and at once when the piece or state changes.
void cp_osc_send_estimate(CpOsc* osc, const CpEstimate* estimate, const CpFindings* findings,
                          double seconds);

/// Sends a CP_CLOCK_BEAT, and ignores any other event.
void cp_osc_send_event(CpOsc* osc, const CpClockEvent* event);

/// Sends a cue of a CpCueSheet that has fired, in either style. It ignores a MIDI cue.
void cp_osc_send_cue(CpOsc* osc, const CpCueEvent* cue);

/// Whether it has any use for phases.
bool cp_osc_steers(const CpOsc* osc);

/// Call about once a hop, with the conductor's phase at a time. It steers MuseScore.
void cp_osc_send_phase(CpOsc* osc, const CpPhase* phase, double seconds);

/// Says that no hop will come for a while: a player who was followed has paused, and MuseScore
/// stops.
void cp_osc_send_interruption(CpOsc* osc);

#endif
