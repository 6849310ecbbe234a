// The notes of a MIDI file that lack their note-off, and so must not take that of a later note.
#ifndef COLLAPARTE_SCORE_MIDI_NOTE_ENDS_H
#define COLLAPARTE_SCORE_MIDI_NOTE_ENDS_H

#include "score/midi/smf.h"

typedef enum {
  CP_NOTE_PAIRED,
  CP_NOTE_UNENDED,  ///< A note-on for which no note-off is left
  CP_NOTE_REVERSED, ///< The same, but one came just before it on its tick: a note of no length
} CpNotePairing;

/// Returns a CpNotePairing for each event, to be freed, or NULL if memory ran out.
uint8_t* cp_note_pairings_new(const CpSmf* smf);

#endif
