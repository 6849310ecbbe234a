// A performance captured as a MIDI file, in the form of a take: silence, and a journal of notes.
#ifndef COLLAPARTE_IO_TAKES_MIDI_TAKE_H
#define COLLAPARTE_IO_TAKES_MIDI_TAKE_H

#include "io/audio/audio_file.h"
#include "io/takes/journal.h"

/// The journal must be empty. Free both even after a failure.
CpStatus cp_midi_take_load(const char* path, CpAudioFile** silence, CpJournal* journal,
                           CpError* error);

#endif
