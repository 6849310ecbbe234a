#include "score/midi/note_ends.h"

#include <stdlib.h>

/// What lies later on a key.
typedef struct {
  uint32_t n_offs;  ///< That no note-on has taken
  uint32_t unended; ///< The next event, from 1, if it is a note-on that found none
} Later;

uint8_t* cp_note_pairings_new(const CpSmf* smf) {
  Later(*const keys)[CP_MIDI_CHANNELS][CP_MIDI_KEYS] = calloc(smf->n_tracks + 1, sizeof *keys);
  uint8_t* const pairings = keys ? calloc(smf->n_events + 1, 1) : NULL;
  for (size_t i = smf->n_events; pairings && i-- > 0;) {
    const CpSmfEvent* const event = &smf->events[i];
    if (event->kind != CP_MIDI_NOTE_ON && event->kind != CP_MIDI_NOTE_OFF) {
      continue;
    }
    Later* const later = &keys[event->track][event->channel][event->data[0]];
    const uint32_t unended = later->unended;
    later->unended = 0;
    if (event->kind == CP_MIDI_NOTE_OFF || !event->data[1]) {
      if (unended && smf->events[unended - 1].tick == event->tick) {
        pairings[unended - 1] = CP_NOTE_REVERSED;
      } else {
        ++later->n_offs;
      }
    } else if (later->n_offs) {
      --later->n_offs;
    } else {
      pairings[i] = CP_NOTE_UNENDED;
      later->unended = (uint32_t)i + 1;
    }
  }
  free(keys);
  return pairings;
}
