// A recording in any common format, streamed as mono.
#ifndef COLLAPARTE_IO_AUDIO_AUDIO_FILE_H
#define COLLAPARTE_IO_AUDIO_AUDIO_FILE_H

#include "collaparte/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct CpAudioFile CpAudioFile;

/// Opens a recording. `channel` counts from 1, and 0 takes the mean of all channels, after
/// turning over any that would cancel the others, as a miswired cable makes them do.
/// A file that is missing, empty, of another kind or visibly cut is refused.
CpStatus cp_audio_file_open(const char* path, int channel, CpAudioFile** file, CpError* error);
/// Stands for the sound of a performance that has none.
CpStatus cp_audio_file_new_silence(int rate, uint64_t n_frames, CpAudioFile** file, CpError* error);
void cp_audio_file_free(CpAudioFile* file);

/// For measurements: makes the mean a plain one. Call it before the first read.
void cp_audio_file_keep_polarity(CpAudioFile* file);

int cp_audio_file_rate(const CpAudioFile* file);

/// The length that the header states, or 0 if it states none. Only for planning and progress.
uint64_t cp_audio_file_frames(const CpAudioFile* file);
double cp_audio_file_seconds(const CpAudioFile* file);

/// Whether a sound file holds just the length that its header states. Lossy files need not.
bool cp_audio_file_has_exact_length(const CpAudioFile* file);

/// Reads up to `n_frames` samples, of any count, and sets `n_read`, which is less only at the end
/// or on failure. A compressed file may turn out to be cut only here. Not real-time safe.
CpStatus cp_audio_file_read(CpAudioFile* file, float* samples, size_t n_frames, size_t* n_read,
                            CpError* error);

#endif
