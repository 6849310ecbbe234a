// The state of the synthesiser on a MIDI port: which channels play drums, with which programs, and
// how they are transposed, by the rules of General MIDI 1 and 2, Roland GS and Yamaha XG.
#ifndef COLLAPARTE_SCORE_MIDI_PORT_H
#define COLLAPARTE_SCORE_MIDI_PORT_H

#include "score/midi/smf.h"

#include <stdbool.h>

enum {
  CP_MIDI_PORTS = 128
};

typedef struct {
  bool is_drums;
  uint8_t bank; ///< Selected for the next program change
  uint8_t program;
  uint8_t parameter[2]; ///< The registered one that is selected
  int tuning_semitones, shift_semitones;
} CpMidiChannel;

typedef struct {
  CpMidiChannel channels[CP_MIDI_CHANNELS];
  int tuning_semitones, shift_semitones;
  bool xg;
} CpMidiPort;

/// As a synthesiser starts: drums on channel 10 alone.
CpMidiPort cp_midi_port_default(void);

/// Call with every event, in order of time. Tells whether it was a channel's coarse tuning.
bool cp_midi_port_update(CpMidiPort* port, const CpSmfEvent* event);

/// The pitch that a key sounds.
int cp_midi_port_pitch(const CpMidiPort* port, int channel, int key);

#endif
