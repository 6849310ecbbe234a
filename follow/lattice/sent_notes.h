// The sent notes, which may reach the microphone: our accompaniment's messages in, and for each hop
// the notes that were struck and those that sound.
#ifndef COLLAPARTE_FOLLOW_LATTICE_SENT_NOTES_H
#define COLLAPARTE_FOLLOW_LATTICE_SENT_NOTES_H

#include "base/midi_keys.h"
#include "collaparte/follower.h"
#include "gpu/tracker/sent.h"

enum {
  CP_MAX_SENT_MESSAGES = 4096, ///< With more waiting for their hop, the oldest counts at once
};

/// All zero is one that was told nothing.
typedef struct {
  int semitones; ///< By which the instrument's tuning moves its keys, such as -1 at A = 415 Hz
  CpMidiMessage waiting[CP_MAX_SENT_MESSAGES];
  uint64_t n_added, n_taken;
  CpKeyboard channels[CP_MIDI_CHANNELS];
  CpKeys held[CP_MIDI_CHANNELS]; ///< By keys or pedals
  float fading[CP_NET_PITCHES];
  CpSent sent;
} CpSentNotes;

void cp_sent_notes_add(CpSentNotes* sent_notes, const CpMidiMessage* message);

/// The pitched notes that keys hold, and perhaps those that pedals do.
CpKeys cp_sent_notes_held(const CpSentNotes* sent_notes, bool with_pedals);

/// Moves on by the hop that ends at `frame`. NULL if no message was ever added.
const CpSent* cp_sent_notes_hop(CpSentNotes* sent_notes, uint64_t frame);

#endif
