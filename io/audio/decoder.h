// A recording as blocks of interleaved samples. libsndfile decodes plain files and FFmpeg the rest.
#ifndef COLLAPARTE_IO_AUDIO_DECODER_H
#define COLLAPARTE_IO_AUDIO_DECODER_H

#include "collaparte/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct CpDecoder CpDecoder;

/// What a library does for a decoder. The FFmpeg plugin exports one, as `cp_ffmpeg_plugin`.
typedef struct {
  /// Sets the rate, the channels and the length.
  CpStatus (*open)(CpDecoder* decoder, CpError* error);
  /// Sets the block. A fault shows only after all that lies before it has been given.
  CpStatus (*next)(CpDecoder* decoder, CpError* error);
  /// Frees the state, also after a failure to open.
  void (*close)(void* state);
} CpDecoding;

/// Must not move while it is open.
struct CpDecoder {
  int rate, n_channels;
  uint64_t n_frames;     ///< As the file states, or 0
  bool has_exact_length; ///< Whether it holds just those
  bool is_16_bit;

  float* block; ///< The caller may change its samples
  size_t block_frames;
  uint64_t n_decoded; ///< Up to the end of the block

  char* path;
  int descriptor;
  off_t n_bytes; ///< 0 for a pipe
  const CpDecoding* decoding;
  void* state;
};

/// Close it even if this fails.
CpStatus cp_decoder_open(const char* path, CpDecoder* decoder, CpError* error);
void cp_decoder_close(CpDecoder* decoder);

/// Decodes the next block, which is empty at the end and on failure.
CpStatus cp_decoder_next(CpDecoder* decoder, CpError* error);

#define CP_DECODER_FAIL_CUT(decoder, error)                                                        \
  CP_FAIL(error, (CpStatus)CP_ERR_FORMAT,                                                          \
          "%s: the file is cut short or corrupt after %.2f s; `ffmpeg -i IN OUT.flac` saves what " \
          "is left",                                                                               \
          (decoder)->path, (double)(decoder)->n_decoded / (decoder)->rate)

#define CP_DECODER_FAIL_JOINED(decoder, error)                                                     \
  CP_FAIL(error, (CpStatus)CP_ERR_FORMAT,                                                          \
          "%s: a second file is joined to its end; join the two with "                             \
          "`ffmpeg -i A -i B -lavfi concat=v=0:a=1 OUT.flac` instead",                             \
          (decoder)->path)

#endif
