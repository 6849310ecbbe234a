// The meaning of a Standard MIDI File: its events as notes, parts, tempos, meters and markers.
#ifndef COLLAPARTE_SCORE_MIDI_H
#define COLLAPARTE_SCORE_MIDI_H

#include "score/draft.h"

#include <stdint.h>

/// Adds a file's music to a new draft. Messages do not name the file.
CpStatus cp_midi_read(const uint8_t* bytes, size_t size, CpDraft* draft, CpError* error);

#endif
