// The meaning of a Standard MIDI File: its events as notes, parts, tempos, meters and markers.
#ifndef COLLAPARTE_SCORE_MIDI_MIDI_H
#define COLLAPARTE_SCORE_MIDI_MIDI_H

#include "score/builder.h"

#include <stdint.h>

/// Adds a file's music to a new builder. Messages do not name the file.
CpStatus cp_midi_read(const uint8_t* bytes, size_t size, CpScoreBuilder* builder, CpError* error);

#endif
