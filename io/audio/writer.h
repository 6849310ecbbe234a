// Writes sound as FLAC if the path ends so, and otherwise as WAV, which past 4 GiB becomes RF64.
#ifndef COLLAPARTE_IO_AUDIO_WRITER_H
#define COLLAPARTE_IO_AUDIO_WRITER_H

#include "collaparte/status.h"

#include <stdbool.h>
#include <stddef.h>

/// Set the first four fields.
typedef struct {
  const char* path;
  int rate, n_channels;
  bool is_16_bit; ///< Or else 24
  void* file;     ///< libsndfile's
} CpAudioWriter;

/// Fails if the format cannot hold such sound.
CpStatus cp_audio_writer_check(const CpAudioWriter* writer, CpError* error);

/// The descriptor stays the caller's.
CpStatus cp_audio_writer_open(CpAudioWriter* writer, int descriptor, CpError* error);

/// Adds interleaved frames, clipped to full scale.
CpStatus cp_audio_writer_add(const CpAudioWriter* writer, const float* samples, size_t n_frames,
                             CpError* error);

/// Makes a WAV file whole as it stands.
void cp_audio_writer_flush(const CpAudioWriter* writer);

/// Closes it if it is open, given the `status` of writing it. Returns the first failure.
CpStatus cp_audio_writer_close(CpAudioWriter* writer, CpStatus status, CpError* error);

#endif
