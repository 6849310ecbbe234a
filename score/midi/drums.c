#include "score/midi/drums.h"

#include <string.h>

enum {
  BANK_SELECT = 0,
  GM2_DRUM_BANK = 120,
  GM2_MELODY_BANK = 121,
  XG_FIRST_KIT_BANK = 126, // Outside XG, banks 126 and 127 hold pitched sounds
  ROLAND = 0x41,
  YAMAHA = 0x43,
};

CpDrums cp_drums_default(void) {
  return (CpDrums){.on_channel[CP_MIDI_DRUMS] = true};
}

/// Matches a maker's message by the bytes that follow its device number.
static bool is_message(const CpSmfEvent* event, uint8_t maker, const char* body, size_t n_body) {
  return event->size >= 2 + n_body && event->data[0] == maker &&
         memcmp(event->data + 2, body, n_body) == 0;
}

static void read_sysex(CpDrums* drums, const CpSmfEvent* event) {
  const uint8_t* data = event->data;
  if (is_message(event, YAMAHA, "\x4C\x00\x00\x7E", 4)) { // XG System On
    drums->xg = true;
  } else if (is_message(event, ROLAND, "\x42\x12\x40", 3) && event->size >= 8 &&
             data[5] >> 4 == 1 && data[6] == 0x15) { // GS Use For Rhythm Part
    // GS numbers its blocks from the drum channel: 10, 1 to 9, 11 to 16.
    const int block = data[5] & 0x0F;
    const int channel = block == 0 ? CP_MIDI_DRUMS : block - (block <= CP_MIDI_DRUMS);
    drums->on_channel[channel] = data[7] != 0;
  }
}

static void change_program(CpDrums* drums, int channel) {
  const int bank = drums->bank[channel];
  if (bank == GM2_DRUM_BANK || (drums->xg && bank >= XG_FIRST_KIT_BANK)) {
    drums->on_channel[channel] = true;
  } else if (bank == GM2_MELODY_BANK || (drums->xg && channel != CP_MIDI_DRUMS)) {
    drums->on_channel[channel] = false;
  }
}

void cp_drums_update(CpDrums* drums, const CpSmfEvent* event) {
  if (event->kind == CP_SMF_SYSEX) {
    read_sysex(drums, event);
  } else if (event->kind == CP_MESSAGE_CONTROLLER && event->data[0] == BANK_SELECT) {
    drums->bank[event->channel] = event->data[1];
  } else if (event->kind == CP_MESSAGE_PROGRAM) {
    change_program(drums, event->channel);
  }
}
