// The cues of a performance: the scores' marks, and the lines of a cue file.
#ifndef COLLAPARTE_IO_CUES_SHEET_H
#define COLLAPARTE_IO_CUES_SHEET_H

#include "collaparte/cues.h"
#include "io/scores/repertoire.h"

enum {
  CP_MAX_CUE_FILE_BYTES = 4 << 20,
  CP_MAX_CUE_LINES = 10000,                        ///< Not counting blank lines and comments
  CP_MAX_FILE_CUES = CP_MAX_CUES - CP_MAX_MARKERS, ///< Since the marks are cues too
};

/// An OSC message, ready to be sent.
typedef struct CpOscPacket {
  struct CpOscPacket* next;
  size_t size;
  uint8_t bytes[];
} CpOscPacket;

/// Each cue is either MIDI, or has a CpOscPacket as its `data`.
typedef struct {
  CpCue* cues;
  uint16_t* states; ///< One for each cue, as cp_prompter_set_states() takes them
  size_t count;
  size_t n_midi, n_osc; ///< How many lines of the file are of each kind
  CpOscPacket* packets;
} CpCueSheet;

/// With a `path` of NULL there are only the marks. Clear the sheet even after a failure.
CpStatus cp_cue_sheet_load(const char* path, const CpRepertoire* repertoire, CpCueSheet* sheet,
                           CpError* error);

/// Takes over a newer sheet. The old packets are kept, since one may be on its way out.
void cp_cue_sheet_replace(CpCueSheet* sheet, CpCueSheet newer);

/// It accepts a sheet that is all zero.
void cp_cue_sheet_clear(CpCueSheet* sheet);

#endif
