#include "score/midi/port.h"

#include <string.h>

enum {
  BANK_SELECT = 0,
  DATA_ENTRY = 6,
  OTHER_PARAMETER = 98, // This pair and the next have the fine number first
  REGISTERED_PARAMETER = 100,
  RESET_CONTROLLERS = 121,
  COARSE_TUNING = 2,
  NO_PARAMETER = 127,
  CENTRE = 64,
  GM2_DRUM_BANK = 120,
  GM2_MELODY_BANK = 121,
  XG_FIRST_KIT_BANK = 126, // Outside XG, banks 126 and 127 hold pitched sounds
  ROLAND = 0x41,
  YAMAHA = 0x43,
  NON_REAL_TIME = 0x7E,
  UNIVERSAL = 0x7F,
};

CpMidiPort cp_midi_port_default(void) {
  return (CpMidiPort){.channels[CP_MIDI_DRUMS].is_drums = true};
}

/// Matches a maker's message by the bytes that follow its device number.
static bool is_message(const CpSmfEvent* event, uint8_t maker, const char* body, size_t n_body) {
  return event->size >= 2 + n_body && event->data[0] == maker &&
         memcmp(event->data + 2, body, n_body) == 0;
}

/// `address` is a parameter's low two bytes.
static void set_gs(CpMidiPort* port, int address, int value) {
  // GS numbers its blocks from the drum channel: 10, 1 to 9, 11 to 16.
  const int block = address >> 8 & 0x0F;
  CpMidiChannel* const channel =
      &port->channels[block == 0 ? CP_MIDI_DRUMS : block - (block <= CP_MIDI_DRUMS)];
  if (address == 0x0005) { // Master Key Shift
    port->shift_semitones = value - CENTRE;
  } else if ((address & 0xF0FF) == 0x1015) { // Use For Rhythm Part
    channel->is_drums = value != 0;
  } else if ((address & 0xF0FF) == 0x1016) { // Pitch Key Shift
    channel->shift_semitones = value - CENTRE;
  }
}

static void set_xg(CpMidiChannel* channel, int address, uint8_t value) {
  if (address == 0x07) { // Part Mode, which the next program change is to keep
    channel->is_drums = value != 0;
    channel->bank = value ? XG_FIRST_KIT_BANK : 0;
  } else if (address == 0x08) { // Note Shift
    channel->shift_semitones = value - CENTRE;
  }
}

/// General MIDI System On, of level 1 or 2, GS Reset, or GS System Mode Set.
static bool is_reset(const CpSmfEvent* event) {
  return is_message(event, NON_REAL_TIME, "\x09\x01", 2) ||
         is_message(event, NON_REAL_TIME, "\x09\x03", 2) ||
         is_message(event, ROLAND, "\x42\x12\x40\x00\x7F", 5) ||
         is_message(event, ROLAND, "\x42\x12\x00\x00\x7F", 5);
}

static void read_sysex(CpMidiPort* port, const CpSmfEvent* event) {
  const uint8_t* data = event->data;
  const bool is_xg_on = is_message(event, YAMAHA, "\x4C\x00\x00\x7E", 4);
  // A reset at the very start is meant to come first, whichever track has it.
  if (event->tick && (is_xg_on || is_reset(event))) {
    *port = cp_midi_port_default();
  }
  if (is_xg_on) {
    port->xg = true;
  } else if (is_message(event, YAMAHA, "\x4C\x00\x00\x06", 4) && event->size >= 7) { // Transpose
    port->shift_semitones = data[6] - CENTRE;
  } else if (is_message(event, YAMAHA, "\x4C\x08", 2) && event->size >= 7 &&
             data[4] < CP_MIDI_CHANNELS) {
    set_xg(&port->channels[data[4]], data[5], data[6]);
  } else if (is_message(event, UNIVERSAL, "\x04\x04", 2) && event->size >= 6) { // Coarse Tuning
    port->tuning_semitones = data[5] - CENTRE;
  } else if (is_message(event, ROLAND, "\x42\x12\x40", 3) && event->size >= 8) {
    set_gs(port, data[5] << 8 | data[6], data[7]);
  }
}

static void change_program(CpMidiPort* port, const CpSmfEvent* event) {
  CpMidiChannel* const channel = &port->channels[event->channel];
  channel->program = event->data[0];
  if (channel->bank == GM2_DRUM_BANK || (port->xg && channel->bank >= XG_FIRST_KIT_BANK)) {
    channel->is_drums = true;
  } else if (channel->bank == GM2_MELODY_BANK || (port->xg && event->channel != CP_MIDI_DRUMS)) {
    channel->is_drums = false;
  }
}

static bool control(CpMidiChannel* channel, int controller, uint8_t value) {
  if (controller == BANK_SELECT) {
    channel->bank = value;
  } else if ((controller & ~1) == REGISTERED_PARAMETER) {
    channel->parameter[controller & 1] = value;
  } else if ((controller & ~1) == OTHER_PARAMETER || controller == RESET_CONTROLLERS) {
    channel->parameter[0] = NO_PARAMETER;
  } else if (controller == DATA_ENTRY && channel->parameter[0] == COARSE_TUNING &&
             !channel->parameter[1]) {
    channel->tuning_semitones = value - CENTRE;
    return true;
  }
  return false;
}

bool cp_midi_port_update(CpMidiPort* port, const CpSmfEvent* event) {
  if (event->kind == CP_SMF_SYSEX) {
    read_sysex(port, event);
  } else if (event->kind == CP_MESSAGE_PROGRAM) {
    change_program(port, event);
  }
  return event->kind == CP_MESSAGE_CONTROLLER &&
         control(&port->channels[event->channel], event->data[0], event->data[1]);
}

int cp_midi_port_pitch(const CpMidiPort* port, int channel, int key) {
  const CpMidiChannel* const own = &port->channels[channel];
  const int pitch = key + port->tuning_semitones + port->shift_semitones + own->tuning_semitones +
                    own->shift_semitones;
  return own->is_drums || pitch < 0 || pitch >= CP_MIDI_KEYS ? key : pitch;
}
