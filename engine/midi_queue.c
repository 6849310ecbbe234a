#include "engine/midi_queue.h"

#include "base/midi.h"

#include <string.h>

// Sustain and sostenuto, which would hold notes through the last: All Notes Off.
static const uint8_t SILENCING_CONTROLLERS[] = {64, 66, 123};

void cp_midi_queue_add(CpMidiQueue* queue, uint64_t frame, const uint8_t* midi, size_t n_midi) {
  CpMidiMessage message = {.frame = frame, .n_midi = n_midi};
  memcpy(message.midi, midi, n_midi);
  cp_ring_write(&queue->messages, &message, 1);
  queue->channels |= (unsigned)cp_midi_starts_note(message.midi) << cp_midi_channel(midi);
  queue->has_started |= *midi == CP_MIDI_START || *midi == CP_MIDI_CONTINUE;
}

void cp_midi_queue_silence(CpMidiQueue* queue, uint64_t frame) {
  if (queue->has_started) {
    cp_midi_queue_add(queue, frame, (uint8_t[]){CP_MIDI_STOP}, 1);
  }
  for (unsigned channel = 0; channel < CP_MIDI_CHANNELS; ++channel) {
    for (size_t i = 0; (queue->channels >> channel & 1U) && i < sizeof SILENCING_CONTROLLERS; ++i) {
      const uint8_t midi[] = {(uint8_t)(CP_MESSAGE_CONTROLLER + channel), SILENCING_CONTROLLERS[i],
                              0};
      cp_midi_queue_add(queue, frame, midi, sizeof midi);
    }
  }
}

bool cp_midi_queue_send(CpMidiQueue* queue, uint64_t start, uint64_t end, CpMidiBuffer* buffer) {
  const uint64_t delay_frames = queue->delay_frames;
  if (buffer) {
    buffer->count = 0;
  }
  for (const CpMidiMessage* next = NULL; (next = cp_ring_peek(&queue->messages));) {
    const uint64_t due = next->frame + delay_frames;
    // What a full buffer refuses waits for the next, since it may end a note.
    if (due >= end || (buffer && buffer->count == buffer->capacity)) {
      return false;
    }
    CpMidiMessage message;
    cp_ring_read(&queue->messages, &message, 1);
    if (buffer) {
      // What fell in missed frames goes late, since receivers keep their place by counting ticks.
      message.frame = due > start ? due - start : 0;
      buffer->messages[buffer->count++] = message;
    }
  }
  return true;
}
