#include "jack_client/outlet.h"

#include "base/midi.h"

#include <jack/jack.h>
#include <jack/midiport.h>
#include <string.h>

// Sustain and sostenuto, which would hold notes through the last: All Notes Off.
static const uint8_t HUSHING_CONTROLLERS[] = {64, 66, 123};

void cp_outlet_add(CpOutlet* outlet, uint64_t frame, const uint8_t* midi, size_t n_midi) {
  CpMidiMessage message = {.frame = frame, .n_midi = n_midi};
  memcpy(message.midi, midi, n_midi);
  cp_ring_write(&outlet->queue, &message, 1);
  outlet->channels |= (unsigned)cp_midi_starts_note(message.midi) << cp_midi_channel(midi);
  outlet->has_started |= *midi == CP_MIDI_START || *midi == CP_MIDI_CONTINUE;
}

void cp_outlet_hush(CpOutlet* outlet, uint64_t frame) {
  if (outlet->has_started) {
    cp_outlet_add(outlet, frame, (uint8_t[]){CP_MIDI_STOP}, 1);
  }
  for (unsigned channel = 0; channel < CP_MIDI_CHANNELS; ++channel) {
    for (size_t i = 0; (outlet->channels >> channel & 1U) && i < sizeof HUSHING_CONTROLLERS; ++i) {
      cp_outlet_add(
          outlet, frame,
          (uint8_t[]){(uint8_t)(CP_MESSAGE_CONTROLLER + channel), HUSHING_CONTROLLERS[i], 0}, 3);
    }
  }
}

/// What fell in missed cycles goes late, since receivers keep their place by counting ticks.
static jack_nframes_t offset_in(const CpCycle* cycle, uint64_t frame) {
  if (frame <= cycle->start) {
    return 0;
  }
  return (jack_nframes_t)((frame - cycle->start) * cycle->n_frames / (cycle->end - cycle->start));
}

bool cp_outlet_send(CpOutlet* outlet, const CpCycle* cycle) {
  if (!outlet->port) {
    return true;
  }
  void* const buffer = jack_port_get_buffer(outlet->port, cycle->n_frames);
  jack_midi_clear_buffer(buffer);
  const uint64_t delay_frames = outlet->delay_frames;
  for (const CpMidiMessage* next = NULL; (next = cp_ring_peek(&outlet->queue));) {
    const uint64_t due = next->frame + delay_frames;
    // What a full buffer refuses waits for the next, since it may end a note.
    if (due >= cycle->end ||
        jack_midi_event_write(buffer, offset_in(cycle, due), next->midi, next->n_midi) != 0) {
      return false;
    }
    cp_ring_read(&outlet->queue, &(CpMidiMessage){0}, 1);
  }
  return true;
}
