// A performance's notes and pedals, as the messages that its instrument sent.
#ifndef COLLAPARTE_IO_TAKES_PLAYED_NOTES_H
#define COLLAPARTE_IO_TAKES_PLAYED_NOTES_H

#include "collaparte/follower.h"

enum {
  CP_PLAYED_NOTES_RATE = 48000
};

typedef struct {
  CpMidiMessage* messages; ///< In order
  size_t count;
  uint64_t n_frames; ///< Up to when the follower has heard that the last note is over
} CpPlayedNotes;

/// By its extension.
bool cp_is_midi_take(const char* path);

/// Plays `take` at its written tempo.
CpStatus cp_played_notes_init(CpPlayedNotes* played, const CpScore* take, CpError* error);
/// It accepts notes that are all zero, as they are after a failure.
void cp_played_notes_clear(CpPlayedNotes* played);

#endif
