// Reloads the cue file when it is saved.
#ifndef COLLAPARTE_CLI_LIVE_CUE_WATCH_H
#define COLLAPARTE_CLI_LIVE_CUE_WATCH_H

#include "cli/options/options.h"
#include "collaparte/engine.h"
#include "io/cues/sheet.h"

#include <sys/stat.h>

typedef struct {
  const CpOptions* options;
  const CpRepertoire* repertoire;
  CpCueSheet sheet;
  bool has_port;    ///< Whether MIDI cues have one to go to
  struct stat file; ///< As it was last seen
  bool is_changed;  ///< Since it was last read
} CpCueWatch;

/// Loads the cues. Clear the sheet even after a failure.
CpStatus cp_cue_watch_init(CpCueWatch* watch, const CpOptions* options,
                           const CpRepertoire* repertoire, CpError* error);

/// Call it about ten times a second. It says what it did. A file with a mistake changes nothing.
void cp_cue_watch_poll(CpCueWatch* watch, CpEngine* engine);

#endif
