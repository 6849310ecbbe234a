// Measures the way from the speakers to the microphone, with a short sweep.
#ifndef COLLAPARTE_JACK_CLIENT_ROUND_TRIP_H
#define COLLAPARTE_JACK_CLIENT_ROUND_TRIP_H

#include "collaparte/status.h"

#include <stddef.h>

typedef struct {
  double measured_s; ///< NAN if the sweep was not heard, as with headphones
  double reported_s; ///< What the server says of the two ports
} CpRoundTrip;

/// Takes about two seconds, as a client of this name. The speakers play together.
CpStatus cp_round_trip_measure(const char* name, const char* const* speakers, size_t n_speakers,
                               const char* microphone, CpRoundTrip* trip, CpError* error);

#endif
