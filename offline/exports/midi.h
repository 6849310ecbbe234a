// The score as it was played: a MIDI file whose tempo map lines it up with the recording.
#ifndef COLLAPARTE_OFFLINE_EXPORTS_MIDI_H
#define COLLAPARTE_OFFLINE_EXPORTS_MIDI_H

#include "offline/exports/time_map.h"

#include <stdio.h>

/// Returns false, with errno set, if the stream or memory failed.
bool cp_export_midi(FILE* stream, const CpTimeMap* time_map);

#endif
