// What one line of a cue file says. docs/reference/cues.md has the format.
#ifndef COLLAPARTE_IO_CUES_LINE_H
#define COLLAPARTE_IO_CUES_LINE_H

#include "collaparte/conductor.h"
#include "io/cues/words.h"

#include <lo/lo.h>

/// At most one of them is not 0.
typedef struct {
  double bars, beats, seconds;
} CpCueTime;

/// Its text points into the words.
typedef struct {
  char place[sizeof "mark:" + CP_MAX_CUE_LINE_BYTES]; ///< As cp_place_index_find() takes it
  int movement, pass;                                 ///< From 1; 0 for every one
  CpCueTime early;
  bool is_state; ///< To be caught up

  const char* address; ///< NULL for MIDI
  uint8_t midi[CP_MAX_MIDI_BYTES];
  size_t n_midi;
  CpCueTime length;
} CpCueLine;

/// Takes all the words. An OSC cue's arguments are added to `arguments`.
CpStatus cp_cue_line_parse(CpWords* words, CpCueLine* line, lo_message arguments, CpError* error);

/// Reads a name such as C4, which is middle C, F#3 or Bb5.
bool cp_parse_pitch_name(const char* name, int* pitch);

#endif
