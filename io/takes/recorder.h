// The files of a take: the input as the follower heard it, the positions, the journal, and the
// settings that replay them. All are whole after each flush, so a kill leaves them readable.
#ifndef COLLAPARTE_IO_TAKES_RECORDER_H
#define COLLAPARTE_IO_TAKES_RECORDER_H

#include "collaparte/engine.h"
#include "io/scores/repertoire.h"

typedef struct {
  const char* folder;             ///< Made if it is missing
  const CpRepertoire* repertoire; ///< Must outlive the recorder
  int sample_rate;
  const char* settings; ///< Lines for a settings file; it adds those that name the take's files
  bool has_duet;        ///< Whether there is a fifth file, of the input with the engine's sound
} CpRecorderOptions;

typedef struct CpRecorder CpRecorder;

/// Names the take after the time of day. It never opens a file that exists.
CpStatus cp_recorder_new(const CpRecorderOptions* options, CpRecorder** recorder, CpError* error);

/// Closes the files. Without `keep` it removes them, as when the run never began.
void cp_recorder_free(CpRecorder* recorder, bool keep);

/// The files' path, less the extension.
const char* cp_recorder_stem(const CpRecorder* recorder);

/// Call it before the first block. It does nothing without a duet.
CpStatus cp_recorder_subscribe_to_sound(CpRecorder* recorder, CpEngine* engine, int backlog_s,
                                        CpError* error);

/// Adds the samples since the last hop or loss, and the row of their estimate.
void cp_recorder_add_hop(CpRecorder* recorder, const float* samples, size_t n_frames,
                         const CpEstimate* estimate, const CpPhase* phase);

/// Lost audio is recorded as silence, so that the rest keeps its time.
void cp_recorder_add_command(CpRecorder* recorder, const CpCommand* command);

/// Call it about ten times a second. After a failure the files keep what was flushed before it, and
/// nothing more is written.
CpStatus cp_recorder_flush(CpRecorder* recorder, CpError* error);

#endif
