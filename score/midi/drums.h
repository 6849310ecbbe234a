// Which MIDI channels play drums, by the rules of General MIDI 1 and 2, Roland GS and Yamaha XG.
#ifndef COLLAPARTE_SCORE_MIDI_DRUMS_H
#define COLLAPARTE_SCORE_MIDI_DRUMS_H

#include "score/midi/smf.h"

#include <stdbool.h>

typedef struct {
  bool on_channel[CP_MIDI_CHANNELS];
  uint8_t bank[CP_MIDI_CHANNELS]; ///< Selected for the next program change
  bool xg;
} CpDrums;

/// As a synthesiser starts: drums on channel 10 alone.
CpDrums cp_drums_default(void);

/// Call with every event, in order of time.
void cp_drums_update(CpDrums* drums, const CpSmfEvent* event);

#endif
