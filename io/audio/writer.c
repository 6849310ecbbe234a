#include "io/audio/writer.h"

#include "base/error.h"

#include <fnmatch.h>
#include <sndfile.h>

enum {
  FLAC_MAX_RATE = 655350,
};

static bool is_flac(const CpAudioWriter* self) {
  return fnmatch("*.flac", self->path, FNM_CASEFOLD) == 0;
}

static SF_INFO info_of(const CpAudioWriter* self) {
  return (SF_INFO){.samplerate = self->rate,
                   .channels = self->n_channels,
                   .format = (is_flac(self) ? SF_FORMAT_FLAC : SF_FORMAT_RF64) |
                             (self->is_16_bit ? SF_FORMAT_PCM_16 : SF_FORMAT_PCM_24)};
}

CpStatus cp_audio_writer_check(const CpAudioWriter* writer, CpError* error) {
  const SF_INFO info = info_of(writer);
  if (!sf_format_check(&info) || (is_flac(writer) && writer->rate > FLAC_MAX_RATE)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s: FLAC cannot hold %d channels at %d Hz; use .wav",
                   writer->path, writer->n_channels, writer->rate);
  }
  return CP_OK;
}

CpStatus cp_audio_writer_open(CpAudioWriter* writer, int descriptor, CpError* error) {
  const CpStatus status = cp_audio_writer_check(writer, error);
  if (status != CP_OK) {
    return status;
  }
  SF_INFO info = info_of(writer);
  writer->file = sf_open_fd(descriptor, SFM_WRITE, &info, SF_FALSE);
  if (!writer->file) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %s", writer->path, sf_strerror(NULL));
  }
  sf_command(writer->file, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
  sf_command(writer->file, SFC_SET_CLIPPING, NULL, SF_TRUE);
  return CP_OK;
}

CpStatus cp_audio_writer_add(const CpAudioWriter* writer, const float* samples, size_t n_frames,
                             CpError* error) {
  return sf_writef_float(writer->file, samples, (sf_count_t)n_frames) == (sf_count_t)n_frames
             ? CP_OK
             : CP_FAIL(error, CP_ERR_IO, "%s: %s", writer->path, sf_strerror(writer->file));
}

void cp_audio_writer_flush(const CpAudioWriter* writer) {
  sf_command(writer->file, SFC_UPDATE_HEADER_NOW, NULL, 0);
}

CpStatus cp_audio_writer_close(CpAudioWriter* writer, CpStatus status, CpError* error) {
  const int closing = writer->file ? sf_close(writer->file) : 0;
  writer->file = NULL;
  return closing && status == CP_OK
             ? CP_FAIL(error, (CpStatus)CP_ERR_IO, "%s: %s", writer->path, sf_error_number(closing))
             : status;
}
