// A MIDI output port with a delay of its own. The phase runs ahead by the latency of the slowest
// receiver, and each quicker one is held back, so that all sound together.
#ifndef COLLAPARTE_JACK_CLIENT_OUTLET_H
#define COLLAPARTE_JACK_CLIENT_OUTLET_H

#include "collaparte/accompanist.h"
#include "jack_client/ring.h"

#include <jack/types.h>

typedef struct {
  jack_port_t* port; ///< NULL if this outlet is not used
  _Atomic jack_nframes_t delay_frames;

  // The process callback's own.
  CpRing queue; ///< Of CpMidiMessage
} CpOutlet;

// Both are real-time safe.

/// Queues a message. Frames must not fall.
void cp_outlet_add(CpOutlet* outlet, uint64_t frame, const uint8_t* midi, size_t n_midi);

/// Call once for every cycle: writes what is due in it. Returns whether the queue is empty.
bool cp_outlet_send(CpOutlet* outlet, uint64_t start, jack_nframes_t n_frames);

#endif
