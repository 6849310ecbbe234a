// The cues of a performance: the scores' marks, and the lines of a cue file.
#ifndef COLLAPARTE_IO_CUE_SHEET_H
#define COLLAPARTE_IO_CUE_SHEET_H

#include "collaparte/cues.h"
#include "io/repertoire.h"

/// Each cue is either MIDI, or has OSC for cp_osc_send_cue() as its `data`.
typedef struct {
  CpCue* cues;
  size_t count, capacity;
  size_t n_midi; ///< How many of them are MIDI
} CpCueSheet;

/// With a `path` of NULL there are only the marks. Clear the sheet even after a failure.
CpStatus cp_cue_sheet_load(const char* path, const CpRepertoire* repertoire, CpCueSheet* sheet,
                           CpError* error);

/// It accepts a sheet that is all zero.
void cp_cue_sheet_clear(CpCueSheet* sheet);

#endif
