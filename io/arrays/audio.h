// A recording as an array of known length.
#ifndef COLLAPARTE_IO_ARRAYS_AUDIO_H
#define COLLAPARTE_IO_ARRAYS_AUDIO_H

#include "collaparte/array.h"
#include "io/audio/audio_file.h"

typedef struct {
  const char* path;
  int channel;
  CpAudioFile* file; ///< For cp_audio_file_free(), even after a failure
  size_t position;
} CpArrayAudio;

/// Opens `path`, and finds its length: for an MP3, by decoding it all.
CpStatus cp_array_audio_open(CpArrayAudio* audio, size_t* count, CpError* error);

/// Going back starts the decoding again, since seeking in a compressed file is not exact.
CpStatus cp_array_audio_read(CpArrayAudio* audio, size_t first, size_t count, CpElementType type,
                             void* values, CpError* error);

#endif
