// A MIDI output port with a delay of its own. The phase runs ahead by the latency of the slowest
// receiver, and each quicker one is held back, so that all sound together.
#ifndef COLLAPARTE_JACK_CLIENT_OUTLET_H
#define COLLAPARTE_JACK_CLIENT_OUTLET_H

#include "base/ring.h"
#include "collaparte/accompanist.h"
#include "jack_client/timeline.h"

typedef struct {
  jack_port_t* port; ///< NULL if this outlet is not used
  _Atomic uint64_t delay_frames;
  atomic_bool was_cut_off; ///< A receiver has missed messages; the callback clears it

  // The process callback's own.
  CpRing queue;      ///< Of CpMidiMessage
  unsigned channels; ///< A bit for each that has had a note
  bool has_started;  ///< Whether it has had Start or Continue
} CpOutlet;

// All are real-time safe.

/// Queues a message. Frames must not fall.
void cp_outlet_add(CpOutlet* outlet, uint64_t frame, const uint8_t* midi, size_t n_midi);

/// Queues what stops a receiver that may have missed anything so far: Stop, or pedals up and All
/// Notes Off on the channels that were played.
void cp_outlet_hush(CpOutlet* outlet, uint64_t frame);

/// Call once for every cycle: writes what is due in it. Returns whether the queue is empty.
bool cp_outlet_send(CpOutlet* outlet, const CpCycle* cycle);

#endif
