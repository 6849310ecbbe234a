// What the accompanist sent, in the recording's time: as a MIDI file, as sound, or mixed with the
// recording.
#ifndef COLLAPARTE_OFFLINE_EXPORTS_ACCOMPANIMENT_H
#define COLLAPARTE_OFFLINE_EXPORTS_ACCOMPANIMENT_H

#include "collaparte/engine.h"
#include "io/whole_file.h"

typedef struct CpAccompanimentFiles CpAccompanimentFiles;

/// Whether an accompaniment at this path, which may be NULL, is sound and not notes.
bool cp_accompaniment_is_sound(const char* path);

/// Either file may be unopened, and both must outlive this. Free it even after a failure.
CpStatus cp_accompaniment_open(const CpWholeFile* alone, const CpWholeFile* mix, int sample_rate,
                               CpAccompanimentFiles** files, CpError* error);
void cp_accompaniment_free(CpAccompanimentFiles* files);

/// Runs a block of the engine, and keeps what it sends. A fault shows at the end.
void cp_accompaniment_process(CpAccompanimentFiles* files, CpEngine* engine, CpBlock* block);

/// Completes the files.
CpStatus cp_accompaniment_finish(CpAccompanimentFiles* files, CpError* error);

#endif
