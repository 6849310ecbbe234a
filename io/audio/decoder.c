#include "io/audio/decoder.h"

#include "base/error.h"
#include "base/plugin.h"
#include "io/audio/plain_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static CpStatus open_descriptor(CpDecoder* decoder, CpError* error) {
  const char* const path = decoder->path;
  struct stat entry;
  decoder->descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (decoder->descriptor < 0 || fstat(decoder->descriptor, &entry) != 0) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %m", path);
  }
  if (S_ISDIR(entry.st_mode)) {
    return CP_FAIL(error, CP_ERR_IO, "%s: a folder, not a recording", path);
  }
  if (S_ISREG(entry.st_mode) && entry.st_size == 0) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s: the file is empty", path);
  }
  decoder->n_bytes = S_ISREG(entry.st_mode) ? entry.st_size : 0;
  return CP_OK;
}

CpStatus cp_decoder_open(const char* path, CpDecoder* decoder, CpError* error) {
  *decoder = (CpDecoder){.path = strdup(path), .descriptor = -1};
  CpStatus status = decoder->path ? open_descriptor(decoder, error) : CP_OUT_OF_MEMORY(error);
  if (status == CP_OK && decoder->n_bytes) { // A pipe can be tried only once
    decoder->decoding = &cp_plain_file;
    status = cp_plain_file.open(decoder, error);
  }
  if (status != CP_OK || decoder->state) {
    return status;
  }
  CpError cause;
  decoder->decoding = cp_plugin_find("ffmpeg", "cp_ffmpeg_plugin", &cause);
  if (!decoder->decoding) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %s", path, cause.message);
  }
  lseek(decoder->descriptor, 0, SEEK_SET);
  return decoder->decoding->open(decoder, error);
}

void cp_decoder_close(CpDecoder* decoder) {
  if (decoder->state) {
    decoder->decoding->close(decoder->state);
  }
  if (decoder->descriptor >= 0) {
    close(decoder->descriptor);
  }
  free(decoder->path);
}

CpStatus cp_decoder_next(CpDecoder* decoder, CpError* error) {
  decoder->block_frames = 0;
  const CpStatus status = decoder->decoding->next(decoder, error);
  decoder->n_decoded += decoder->block_frames;
  return status;
}
