#include "score/midi/note_ends.h"

#include <stdlib.h>

/// A note may start a little before the last on its key ends. But where whole notes come and go
/// this often while an earlier one seems to sound, that has lost its note-off, and the last is
/// stray.
enum {
  MIN_ENCLOSED = 2
};
static const double MAX_OVERLAP_QUARTERS = 0.125;

/// What lies later on a key.
typedef struct {
  uint32_t n_offs;     ///< That no note-on has taken
  uint32_t unended;    ///< The next event, from 1, if it is a note-on that found none
  uint32_t off;        ///< The next event, from 1, if it is a note-off
  uint32_t n_enclosed; ///< Whole notes before an off that none has taken
} Later;

/// Gives a note-on one of the later offs. `ticks` are up to the next event if that is one, or else
/// 0.
static CpNotePairing take_off(const CpSmf* smf, Later* later, uint64_t ticks) {
  const double quarter = smf->ticks_per_quarter > 0 ? smf->ticks_per_quarter : smf->ticks_per_s / 2;
  if (--later->n_offs) {
    later->n_enclosed += (double)ticks > MAX_OVERLAP_QUARTERS * quarter;
    return CP_NOTE_PAIRED;
  }
  const bool is_lost = !ticks && later->n_enclosed >= MIN_ENCLOSED;
  later->n_enclosed = 0;
  return is_lost ? CP_NOTE_UNENDED : CP_NOTE_PAIRED;
}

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
    const uint32_t off = later->off;
    later->unended = later->off = 0;
    if (event->kind == CP_MIDI_NOTE_OFF || !event->data[1]) {
      if (unended && smf->events[unended - 1].tick == event->tick) {
        pairings[unended - 1] = CP_NOTE_REVERSED;
      } else {
        ++later->n_offs;
        later->off = (uint32_t)i + 1;
      }
    } else if (later->n_offs) {
      pairings[i] =
          (uint8_t)take_off(smf, later, off ? smf->events[off - 1].tick - event->tick : 0);
    } else {
      pairings[i] = CP_NOTE_UNENDED;
      later->unended = (uint32_t)i + 1;
    }
  }
  free(keys);
  return pairings;
}
