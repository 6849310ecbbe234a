// MIDI's notes and pedals, and which of them are down on a synth.
#ifndef COLLAPARTE_BASE_MIDI_KEYS_H
#define COLLAPARTE_BASE_MIDI_KEYS_H

#include "base/midi.h"

/// A bit for each key or controller.
typedef unsigned __int128 CpKeys;

static inline CpKeys cp_key(int key) {
  return (CpKeys)1 << (key % CP_MIDI_KEYS);
}

/// The set must not be empty.
static inline int cp_lowest_key(CpKeys keys) {
  return (uint64_t)keys ? __builtin_ctzll((uint64_t)keys)
                        : 64 + __builtin_ctzll((uint64_t)(keys >> 64));
}

/// One channel of a synth. All zero is silent.
typedef struct {
  CpKeys notes;
  CpKeys pedals; ///< Of sustain, portamento, sostenuto, soft, legato and hold, those not quite up
} CpKeyboard;

static inline void cp_keyboard_take(CpKeyboard* keyboard, const uint8_t* midi) {
  const int last_pedal = 69;
  const int kind = cp_midi_kind(midi);
  const bool is_pedal =
      kind == CP_MESSAGE_CONTROLLER && midi[1] >= CP_SUSTAIN_PEDAL && midi[1] <= last_pedal;
  if (is_pedal || kind == CP_MIDI_NOTE_ON || kind == CP_MIDI_NOTE_OFF) {
    CpKeys* const keys = is_pedal ? &keyboard->pedals : &keyboard->notes;
    const bool is_down = kind != CP_MIDI_NOTE_OFF && midi[2] > 0;
    *keys = is_down ? *keys | cp_key(midi[1]) : *keys & ~cp_key(midi[1]);
  }
}

#endif
