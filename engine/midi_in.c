#include "engine/midi_in.h"

#include "base/midi.h"

enum {
  PEDAL_DOWN = 64
};

static bool is_trigger(CpTrigger trigger, const uint8_t* midi) {
  const int kind = cp_midi_kind(midi) == CP_MIDI_NOTE_OFF ? CP_MIDI_NOTE_ON : cp_midi_kind(midi);
  return kind == trigger.kind && midi[1] == trigger.number;
}

/// A pedal sends many values on its way down, and only the first of them presses it.
static bool presses(const uint8_t* midi, bool* is_down) {
  const bool was_down = *is_down;
  *is_down = cp_midi_kind(midi) == CP_MESSAGE_CONTROLLER ? midi[2] >= PEDAL_DOWN
                                                         : cp_midi_starts_note(midi);
  return *is_down && !was_down;
}

bool cp_midi_in_take(CpEngine* engine, const CpCommand* played) {
  const CpEngineOptions* const options = &engine->options;
  const uint8_t* const midi = played->midi;
  const int kind = cp_midi_kind(midi);
  if (played->n_midi != 3 ||
      (kind != CP_MIDI_NOTE_ON && kind != CP_MIDI_NOTE_OFF && kind != CP_MESSAGE_CONTROLLER)) {
    return false;
  }
  if (is_trigger(options->start_trigger, midi)) {
    if (presses(midi, &engine->is_start_down)) {
      cp_engine_command(engine,
                        &(CpCommand){CP_COMMAND_START, .count_in_bars = options->count_in_bars});
    }
    return false;
  }
  if (is_trigger(options->hold_trigger, midi)) {
    if (presses(midi, &engine->is_hold_down)) {
      cp_engine_command(
          engine, &(CpCommand){.kind = engine->is_held ? CP_COMMAND_RESUME : CP_COMMAND_HOLD});
    }
    return false;
  }
  return true;
}
