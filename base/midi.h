// MIDI's messages. The kinds that a score keeps are in collaparte/score.h.
#ifndef COLLAPARTE_BASE_MIDI_H
#define COLLAPARTE_BASE_MIDI_H

#include "collaparte/score.h"

enum {
  CP_MIDI_CHANNELS = 16,
  CP_MIDI_KEYS = 128,
  CP_MIDI_DRUMS = 9,       ///< General MIDI's channel, from 0
  CP_MIDI_EXPRESSION = 11, ///< The controller
  CP_MIDI_NOTE_OFF = 0x80,
  CP_MIDI_NOTE_ON = 0x90,
  CP_MIDI_PRESSURE = 0xD0, ///< Of a whole channel
  CP_MIDI_SONG_POSITION = 0xF2,
  CP_MIDI_TICK = 0xF8,
  CP_MIDI_START = 0xFA,
  CP_MIDI_CONTINUE = 0xFB,
  CP_MIDI_STOP = 0xFC,
};

static inline int cp_midi_kind(const uint8_t* midi) {
  return midi[0] & 0xF0;
}

static inline int cp_midi_channel(const uint8_t* midi) {
  return midi[0] & 0x0F;
}

static inline size_t cp_midi_size(const uint8_t* midi) {
  return cp_midi_kind(midi) == CP_MESSAGE_PROGRAM || cp_midi_kind(midi) == CP_MIDI_PRESSURE ? 2 : 3;
}

/// Whether a controller selects or sets a numbered parameter, and so means nothing alone. These are
/// data entry, coarse and fine, and those from data increment to the parameter's number.
static inline bool cp_midi_is_of_parameter(int controller) {
  return controller == 6 || controller == 38 || (controller >= 96 && controller <= 101);
}

/// A note-on of velocity 0 ends a note.
static inline bool cp_midi_starts_note(const uint8_t* midi) {
  return cp_midi_kind(midi) == CP_MIDI_NOTE_ON && midi[2] > 0;
}

#endif
