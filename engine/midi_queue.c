#include "engine/midi_queue.h"

#include "base/midi.h"

#include <string.h>
#include <sys/param.h>

// Sustain and sostenuto, which would hold notes through the last: All Notes Off.
static const uint8_t SILENCING_CONTROLLERS[] = {64, 66, 123};

static bool starts_clock(const uint8_t* midi) {
  return *midi == CP_MIDI_START || *midi == CP_MIDI_CONTINUE;
}

void cp_midi_queue_add(CpMidiQueue* queue, uint64_t frame, const uint8_t* midi, size_t n_midi) {
  CpMidiMessage message = {.frame = frame, .n_midi = n_midi};
  memcpy(message.midi, midi, n_midi);
  cp_ring_write(&queue->messages, &message, 1);
  queue->channels |= (unsigned)cp_midi_starts_note(message.midi) << cp_midi_channel(midi);
  queue->has_started |= starts_clock(midi);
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
  uint64_t earliest = start; // What is overdue goes late, since receivers count ticks
  for (const CpMidiMessage* next = NULL; (next = cp_ring_peek(&queue->messages, 0));) {
    // Ardour forgets a Start or Continue unless the first tick is in the same block.
    const size_t n_along = starts_clock(next->midi);
    const CpMidiMessage* const last = cp_ring_peek(&queue->messages, n_along);
    // What a full buffer refuses waits for the next, since it may end a note.
    if (!last || last->frame + delay_frames >= end ||
        (buffer && buffer->count + n_along >= buffer->capacity)) {
      return false;
    }
    const uint64_t due = MAX(next->frame + delay_frames, earliest);
    earliest = due + MIN(last->frame - next->frame, due < end ? end - 1 - due : 0);
    CpMidiMessage message;
    cp_ring_read(&queue->messages, &message, 1);
    if (buffer) {
      message.frame = due - start;
      buffer->messages[buffer->count++] = message;
    }
  }
  return true;
}
