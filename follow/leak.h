// What of our own accompaniment may reach the microphone: its MIDI messages in, and for each hop
// the notes that were struck and those that sound.
#ifndef COLLAPARTE_FOLLOW_LEAK_H
#define COLLAPARTE_FOLLOW_LEAK_H

#include "collaparte/follower.h"
#include "follow/keys.h"
#include "gpu/tracker/sent.h"

enum {
  CP_LEAK_MESSAGES = 4096, ///< With more waiting for their hop, the oldest counts at once
};

/// All zero is one that was told nothing.
typedef struct {
  CpMidiMessage waiting[CP_LEAK_MESSAGES];
  uint64_t n_added, n_taken;
  CpKeyboard channels[CP_MIDI_CHANNELS];
  CpKeys held[CP_MIDI_CHANNELS]; ///< By keys or pedals
  float fading[CP_EAR_PITCHES];
  CpSent sent;
} CpLeak;

void cp_leak_add(CpLeak* leak, const CpMidiMessage* message);

/// Moves on by the hop that ends at `frame`. NULL if no message was ever added.
const CpSent* cp_leak_hop(CpLeak* leak, uint64_t frame);

#endif
