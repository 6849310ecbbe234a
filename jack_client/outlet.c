#include "jack_client/outlet.h"

#include <jack/jack.h>
#include <jack/midiport.h>
#include <string.h>

void cp_outlet_add(CpOutlet* outlet, uint64_t frame, const uint8_t* midi, size_t n_midi) {
  CpMidiMessage message = {.frame = frame, .n_midi = n_midi};
  memcpy(message.midi, midi, n_midi);
  cp_ring_write(&outlet->queue, &message, 1);
}

bool cp_outlet_send(CpOutlet* outlet, uint64_t start, jack_nframes_t n_frames) {
  if (!outlet->port) {
    return true;
  }
  void* const buffer = jack_port_get_buffer(outlet->port, n_frames);
  jack_midi_clear_buffer(buffer);
  const uint64_t delay_frames = outlet->delay_frames;
  for (const CpMidiMessage* next = NULL; (next = cp_ring_peek(&outlet->queue));) {
    // What fell in missed cycles goes late, since receivers keep their place by counting ticks. So
    // does what a full buffer refuses, since it may end a note.
    const uint64_t due = next->frame + delay_frames;
    const uint64_t offset = due > start ? due - start : 0;
    if (offset >= n_frames ||
        jack_midi_event_write(buffer, (jack_nframes_t)offset, next->midi, next->n_midi) != 0) {
      return false;
    }
    cp_ring_read(&outlet->queue, &(CpMidiMessage){0}, 1);
  }
  return true;
}
