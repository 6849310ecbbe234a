#include "io/audio/audio_file.h"

#include "base/error.h"
#include "io/audio/decoder.h"
#include "io/audio/mixdown.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
  SILENCE_FRAMES = 4096,
};

struct CpAudioFile {
  CpDecoder decoder; ///< Its block is mixed to mono in place
  size_t next;       ///< The block's first unread sample
  int channel;
  bool keeps_polarity;
  CpPolarity* polarities;
};

static CpStatus prepare(CpAudioFile* file, const char* path, CpError* error) {
  const CpStatus status = cp_decoder_open(path, &file->decoder, error);
  if (status != CP_OK) {
    return status;
  }
  if (file->channel < 0 || file->channel > file->decoder.n_channels) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s: there is no channel %d; the file has %d", path,
                   file->channel, file->decoder.n_channels);
  }
  file->polarities = calloc((size_t)file->decoder.n_channels, sizeof *file->polarities);
  return file->polarities ? CP_OK : CP_OUT_OF_MEMORY(error);
}

CpStatus cp_audio_file_open(const char* path, int channel, CpAudioFile** file, CpError* error) {
  *file = calloc(1, sizeof **file);
  if (!*file) {
    return CP_OUT_OF_MEMORY(error);
  }
  (*file)->channel = channel;
  const CpStatus status = prepare(*file, path, error);
  if (status != CP_OK) {
    cp_audio_file_free(*file);
    *file = NULL;
  }
  return status;
}

static CpStatus next_silence(CpDecoder* decoder, CpError* error) {
  (void)error;
  decoder->block_frames = MIN(decoder->n_frames - decoder->n_decoded, SILENCE_FRAMES);
  return CP_OK;
}

CpStatus cp_audio_file_new_silence(int rate, uint64_t n_frames, CpAudioFile** file,
                                   CpError* error) {
  static const CpDecoding silence = {.next = next_silence, .close = free};
  *file = calloc(1, sizeof **file);
  float* const zeros = calloc(SILENCE_FRAMES, sizeof *zeros);
  if (!*file || !zeros) {
    free(zeros);
    free(*file);
    *file = NULL;
    return CP_OUT_OF_MEMORY(error);
  }
  (*file)->decoder = (CpDecoder){rate,
                                 1,
                                 n_frames,
                                 .has_exact_length = true,
                                 .block = zeros,
                                 .descriptor = -1,
                                 .decoding = &silence,
                                 .state = zeros};
  return CP_OK;
}

void cp_audio_file_free(CpAudioFile* file) {
  if (file) {
    cp_decoder_close(&file->decoder);
    free(file->polarities);
    free(file);
  }
}

void cp_audio_file_keep_polarity(CpAudioFile* file) {
  file->keeps_polarity = true;
}

int cp_audio_file_rate(const CpAudioFile* file) {
  return file->decoder.rate;
}

uint64_t cp_audio_file_frames(const CpAudioFile* file) {
  return file->decoder.n_frames;
}

double cp_audio_file_seconds(const CpAudioFile* file) {
  return (double)file->decoder.n_frames / file->decoder.rate;
}

bool cp_audio_file_has_exact_length(const CpAudioFile* file) {
  return file->decoder.has_exact_length;
}

static void mix_to_mono(CpAudioFile* file) {
  const CpDecoder* const decoder = &file->decoder;
  const size_t stride = (size_t)decoder->n_channels;
  const CpMixdown mixdown = {file->channel ? 1 : stride, stride, file->keeps_polarity,
                             file->polarities};
  cp_mix_down(&mixdown, decoder->block + MAX(file->channel - 1, 0), decoder->block_frames,
              decoder->block);
}

CpStatus cp_audio_file_read(CpAudioFile* file, float* samples, size_t n_frames, size_t* n_read,
                            CpError* error) {
  CpDecoder* const decoder = &file->decoder;
  for (*n_read = 0; *n_read < n_frames;) {
    if (file->next == decoder->block_frames) {
      file->next = 0;
      const CpStatus status = cp_decoder_next(decoder, error);
      if (decoder->block_frames == 0) {
        return status;
      }
      if (decoder->n_channels > 1) {
        mix_to_mono(file);
      }
    }
    const size_t n_taken = MIN(decoder->block_frames - file->next, n_frames - *n_read);
    memcpy(samples + *n_read, decoder->block + file->next, n_taken * sizeof *samples);
    file->next += n_taken;
    *n_read += n_taken;
  }
  return CP_OK;
}
