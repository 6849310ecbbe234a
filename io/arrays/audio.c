#include "io/arrays/audio.h"

#include "base/error.h"

#include <sys/param.h>

enum {
  BLOCK_FRAMES = 4096
};

static CpStatus restart(CpArrayAudio* audio, CpError* error) {
  cp_audio_file_free(audio->file);
  audio->position = 0;
  const CpStatus status = cp_audio_file_open(audio->path, audio->channel, &audio->file, error);
  if (status == CP_OK) {
    cp_audio_file_keep_polarity(audio->file);
  }
  return status;
}

/// Decodes up to `end`, or to the end of the file, into `values` if there are any.
static CpStatus advance(CpArrayAudio* audio, size_t end, CpElementType type, void* values,
                        CpError* error) {
  CpStatus status = CP_OK;
  for (size_t done = 0, n_read = 1; status == CP_OK && n_read && audio->position < end;
       done += n_read) {
    float block[BLOCK_FRAMES];
    float* const samples = values && type == CP_FLOAT32 ? (float*)values + done : block;
    const size_t count = MIN((size_t)BLOCK_FRAMES, end - audio->position);
    status = cp_audio_file_read(audio->file, samples, count, &n_read, error);
    audio->position += n_read;
    for (size_t i = 0; values && type == CP_FLOAT64 && i < n_read; ++i) {
      ((double*)values)[done + i] = samples[i];
    }
  }
  return status;
}

CpStatus cp_array_audio_open(CpArrayAudio* audio, size_t* count, CpError* error) {
  CpStatus status = restart(audio, error);
  if (status == CP_OK && cp_audio_file_has_exact_length(audio->file)) {
    *count = cp_audio_file_frames(audio->file);
  } else if (status == CP_OK) {
    status = advance(audio, SIZE_MAX, CP_FLOAT32, NULL, error);
    *count = audio->position;
  }
  return status;
}

CpStatus cp_array_audio_read(CpArrayAudio* audio, size_t first, size_t count, CpElementType type,
                             void* values, CpError* error) {
  CpStatus status = first < audio->position || !audio->file ? restart(audio, error) : CP_OK;
  if (status == CP_OK) {
    status = advance(audio, first, type, NULL, error);
  }
  if (status == CP_OK) {
    status = advance(audio, first + count, type, values, error);
  }
  if (status == CP_OK && audio->position < first + count) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s: the file is cut short", audio->path);
  }
  if (status == CP_OK && cp_audio_file_has_exact_length(audio->file) &&
      audio->position ==
          cp_audio_file_frames(audio->file)) { // A second file shows only past the end
    return advance(audio, SIZE_MAX, type, NULL, error);
  }
  return status;
}
