#include "io/audio/audio_file.h"

#include "base/error.h"
#include "io/audio/decoder.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
  SILENCE_FRAMES = 4096,
  STEP_FRAMES = 256, // How often a channel's polarity is decided
};

// Correlations with the channels before it. Below the first, a channel takes 10 dB from their mean.
static const double INVERTED_BELOW = -0.8;
static const double UPRIGHT_ABOVE = -0.5;

/// Sums of products, over all that has been read, of a channel and the sum of those before it.
typedef struct {
  double own, others, cross;
  bool is_inverted;
} Polarity;

struct CpAudioFile {
  CpDecoder decoder; ///< Its block is mixed to mono in place
  size_t next;       ///< The block's first unread sample
  int channel;
  bool keeps_polarity;
  Polarity* polarities;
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

/// Adds a channel with the polarity that its past has shown.
static void add_channel(float* sum, const float* samples, size_t stride, size_t n_frames,
                        Polarity* polarity) {
  const float sign = polarity->is_inverted ? -1 : 1;
  float own = 0;
  float others = 0;
  float cross = 0;
#pragma omp simd reduction(+ : own, others, cross)
  for (size_t i = 0; i < n_frames; ++i) {
    const float sample = samples[i * stride];
    own += sample * sample;
    others += sum[i] * sum[i];
    cross += sample * sum[i];
    sum[i] += sign * sample;
  }
  if (isfinite(own + others)) {
    polarity->own += own;
    polarity->others += others;
    polarity->cross += cross;
  }
  const double limit = polarity->is_inverted ? UPRIGHT_ABOVE : INVERTED_BELOW;
  polarity->is_inverted = polarity->cross < limit * sqrt(polarity->own * polarity->others);
}

static void mix_to_mono(CpAudioFile* file) {
  float* const block = file->decoder.block;
  const size_t stride = (size_t)file->decoder.n_channels;
  const size_t n_mixed = file->channel ? 1 : stride;
  const float gain = 1.0F / (float)n_mixed;
  for (size_t first = 0; first < file->decoder.block_frames; first += STEP_FRAMES) {
    const size_t n_frames = MIN(file->decoder.block_frames - first, STEP_FRAMES);
    const float* const samples = block + first * stride + MAX(file->channel - 1, 0);
    float sum[STEP_FRAMES];
    for (size_t i = 0; i < n_frames; ++i) {
      sum[i] = samples[i * stride];
    }
    for (size_t c = 1; c < n_mixed; ++c) {
      add_channel(sum, samples + c, stride, n_frames, &file->polarities[c]);
      file->polarities[c].is_inverted &= !file->keeps_polarity;
    }
    for (size_t i = 0; i < n_frames; ++i) {
      block[first + i] = sum[i] * gain;
    }
  }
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
