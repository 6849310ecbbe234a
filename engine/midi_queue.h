// The messages of one MIDI output, on their way to the host's buffer. The phase runs ahead by the
// latency of the slowest receiver, and each quicker one is held back here, so all sound together.
#ifndef COLLAPARTE_ENGINE_MIDI_QUEUE_H
#define COLLAPARTE_ENGINE_MIDI_QUEUE_H

#include "base/ring.h"
#include "collaparte/engine.h"

typedef struct {
  _Atomic uint64_t delay_frames;
  atomic_bool has_new_receiver; ///< The audio thread clears it

  // The audio thread's own.
  CpRing messages;   ///< Of CpMidiMessage
  unsigned channels; ///< A bit for each that has had a note
  bool has_started;  ///< Whether it has had Start or Continue
} CpMidiQueue;

// All are real-time safe.

/// Queues a message. Frames must not fall.
void cp_midi_queue_add(CpMidiQueue* queue, uint64_t frame, const uint8_t* midi, size_t n_midi);

/// Queues what stops a receiver that may have missed anything so far: Stop, or pedals up and All
/// Notes Off on the channels that were played.
void cp_midi_queue_silence(CpMidiQueue* queue, uint64_t frame);

/// Moves what is due before `end` to a buffer, which may be NULL, for a block from `start`. Returns
/// whether the queue is empty.
bool cp_midi_queue_send(CpMidiQueue* queue, uint64_t start, uint64_t end, CpMidiBuffer* buffer);

#endif
