// What the accompanist sent, as a MIDI file in the recording's time.
#ifndef COLLAPARTE_OFFLINE_EXPORTS_ACCOMPANIMENT_H
#define COLLAPARTE_OFFLINE_EXPORTS_ACCOMPANIMENT_H

#include "collaparte/engine.h"
#include "io/midi_file.h"

/// Adds the messages of a block that began at `frame`.
void cp_accompaniment_add(CpMidiFile* file, const CpMidiBuffer* block, uint64_t frame,
                          double sample_rate);

/// As cp_midi_file_write().
bool cp_accompaniment_write(CpMidiFile* file, FILE* stream);

#endif
