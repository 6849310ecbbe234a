// OSC output over UDP. Sending allocates and calls the system, so keep it off the audio thread.
#ifndef COLLAPARTE_IO_OSC_H
#define COLLAPARTE_IO_OSC_H

#include "collaparte/conductor.h"

typedef struct CpOsc CpOsc;

/// Resolves each "HOST:PORT" now, so that sending never waits for a name. A malformed one is
/// CP_ERR_ARGUMENT. With no destinations, sending does nothing.
CpStatus cp_osc_new(const char* const* destinations, size_t n_destinations, CpOsc** osc,
                    CpError* error);
void cp_osc_free(CpOsc* osc);

/// Call for every hop. Sends the position each time; the tempo and state go ten times a second,
/// and at once when the state changes.
void cp_osc_send_estimate(CpOsc* osc, const CpScore* score, const CpEstimate* estimate);

/// Sends a CP_CLOCK_BEAT, and ignores any other event.
void cp_osc_send_event(CpOsc* osc, const CpClockEvent* event);

#endif
