#include "io/audio/plain_file.h"

#include "base/error.h"

#include <ctype.h>
#include <endian.h>
#include <fcntl.h>
#include <pthread.h>
#include <sndfile.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
  BLOCK_FRAMES = 4096,     // Large enough that the cost of a call to libsndfile vanishes
  MAX_TRAILER_BYTES = 512, // Padding, or an ID3v1 tag
  MP3_ENCODING = 0x82,     // Which libsndfile names from version 1.1
};

typedef struct {
  SNDFILE* sound;
  bool has_failed;
  float block[];
} State;

/// The first bytes of a file or a chunk.
typedef union {
  char text[32];
  uint32_t words[8];
} Head;

static Head head_at(const CpDecoder* decoder, off_t offset) {
  Head head = {{0}};
  return pread(decoder->descriptor, &head, sizeof head, offset) < 0 ? (Head){{0}} : head;
}

static bool starts_with(Head head, const char* magic) {
  return memcmp(head.text, magic, strlen(magic)) == 0;
}

/// The size of the whole file by its header, or 0 if that states none.
static uint64_t stated_bytes(Head head) {
  const uint32_t* const words = head.words;
  uint64_t size = 0;
  if (starts_with(head, "RIFF")) {
    size = le32toh(words[1]) + 8ULL;
  } else if (starts_with(head, "RIFX") || starts_with(head, "FORM")) {
    size = be32toh(words[1]) + 8ULL;
  } else if (starts_with(head, ".snd")) {
    size = (uint64_t)be32toh(words[1]) + be32toh(words[2]);
  } else if (starts_with(head, "RF64")) {
    size = ((uint64_t)le32toh(words[6]) << 32U) + le32toh(words[5]) + 8;
  } else if (starts_with(head, "riff")) { // Wave64
    size = ((uint64_t)le32toh(words[5]) << 32U) + le32toh(words[4]);
  }
  // Until they know better, SoX, arecord and FFmpeg state about the most that the field can hold.
  const uint64_t near = (size + (1U << 24U)) >> 25U;
  return near == 1U << 6U || near == 1U << 7U || size >= INT64_MAX ? 0 : size;
}

static SNDFILE* open_sound(const CpDecoder* decoder, SF_INFO* info) {
  static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER; // Its last error is a global
  lseek(decoder->descriptor, 0, SEEK_SET);
  pthread_mutex_lock(&opening);
  // It gets a copy, since on failure it closes the descriptor whatever it is told.
  SNDFILE* const sound =
      sf_open_fd(fcntl(decoder->descriptor, F_DUPFD_CLOEXEC, 0), SFM_READ, info, true);
  pthread_mutex_unlock(&opening);
  return sound;
}

/// 0 for an encoding that packs its samples.
static int frame_bytes(const SF_INFO* info) {
  static const int sizes[] = {
      [SF_FORMAT_PCM_S8] = 1, [SF_FORMAT_PCM_U8] = 1, [SF_FORMAT_ULAW] = 1,
      [SF_FORMAT_ALAW] = 1,   [SF_FORMAT_PCM_16] = 2, [SF_FORMAT_PCM_24] = 3,
      [SF_FORMAT_PCM_32] = 4, [SF_FORMAT_FLOAT] = 4,  [SF_FORMAT_DOUBLE] = 8};
  const int encoding = info->format & SF_FORMAT_SUBMASK;
  const int type = info->format & SF_FORMAT_TYPEMASK;
  const bool is_packed = encoding > SF_FORMAT_ALAW || type == SF_FORMAT_FLAC ||
                         type == SF_FORMAT_SDS || type == SF_FORMAT_PAF;
  return is_packed ? 0 : sizes[encoding] * info->channels;
}

static bool is_chunk_or_tag(const CpDecoder* decoder, off_t offset) {
  const Head head = head_at(decoder, offset);
  bool has_name = true;
  for (int i = 0; i < 4; ++i) {
    has_name &= isascii(head.text[i]) && isprint(head.text[i]);
  }
  const off_t size = MIN(le32toh(head.words[1]), be32toh(head.words[1]));
  return (has_name && offset + size <= decoder->n_bytes) || starts_with(head, "ID3") ||
         starts_with(head, "APETAGEX");
}

/// Whether more samples follow those that the header counts, as when the recorder died.
static bool goes_on(const CpDecoder* decoder, off_t end) {
  return decoder->n_bytes - end > MAX_TRAILER_BYTES && !is_chunk_or_tag(decoder, end) &&
         !is_chunk_or_tag(decoder, end + end % 2);
}

/// Opens the samples from `start` to the end of the file, whatever its header says.
static SNDFILE* reopen_bare(const CpDecoder* decoder, SNDFILE* sound, SF_INFO* info,
                            sf_count_t start) {
  const bool is_swapped = sf_command(sound, SFC_RAW_DATA_NEEDS_ENDSWAP, NULL, 0);
  const bool is_big = is_swapped == (BYTE_ORDER == LITTLE_ENDIAN);
  sf_close(sound);
  info->format = SF_FORMAT_RAW | (info->format & SF_FORMAT_SUBMASK) |
                 (is_big ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE);
  sound = open_sound(decoder, info);
  if (sound) {
    sf_command(sound, SFC_SET_RAW_START_OFFSET, &start, sizeof start);
    sf_seek(sound, 0, SEEK_SET);
  }
  return sound;
}

/// An MP3's is an estimate, and a FLAC file that was trimmed by copying keeps that of its source.
static bool has_false_length(SNDFILE* sound, const SF_INFO* info) {
  if ((info->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC && info->frames != SF_COUNT_MAX) {
    return sf_seek(sound, info->frames - 1, SEEK_SET) < 0 || sf_seek(sound, 0, SEEK_SET) < 0;
  }
  return (info->format & SF_FORMAT_SUBMASK) == MP3_ENCODING;
}

/// Holds the header to the file's size. Leaves no sound if only FFmpeg can read all of it.
static CpStatus settle_length(const CpDecoder* decoder, off_t stated, SNDFILE** sound,
                              SF_INFO* info, CpError* error) {
  const off_t start = lseek(decoder->descriptor, 0, SEEK_CUR); // Where libsndfile found samples
  const off_t step = frame_bytes(info);
  const off_t end = step ? start + info->frames * step : decoder->n_bytes;
  // Some writers count their header twice, and a cut in the closing chunks loses no sound.
  if (stated - decoder->n_bytes > start && end + step >= decoder->n_bytes) {
    return CP_FAIL(error, CP_ERR_FORMAT,
                   "%s: the file is cut short after %.2f s; `sox IN OUT` saves what is left",
                   decoder->path, (double)info->frames / info->samplerate);
  }
  if (starts_with(head_at(decoder, end), "caff")) { // It states no size but its samples'
    return CP_DECODER_FAIL_JOINED(decoder, error);
  }
  if (step && goes_on(decoder, end)) {
    *sound = reopen_bare(decoder, *sound, info, start);
    info->frames = (decoder->n_bytes - start) / step;
  } else if (!step && (info->frames == 0 || (stated && goes_on(decoder, stated)) ||
                       has_false_length(*sound, info))) {
    sf_close(*sound);
    *sound = NULL;
  }
  return CP_OK;
}

static CpStatus open_file(CpDecoder* decoder, CpError* error) {
  const Head head = head_at(decoder, 0);
  const off_t stated = (off_t)stated_bytes(head);
  if (stated && head_at(decoder, stated).words[0] == head.words[0]) {
    return CP_DECODER_FAIL_JOINED(decoder, error);
  }
  // libsndfile would take Ogg and MP3 too, but stops where two of them are joined.
  SF_INFO info = {0};
  SNDFILE* sound =
      starts_with(head, "OggS") || starts_with(head, "ID3") || starts_with(head, "\xFF")
          ? NULL
          : open_sound(decoder, &info);
  CpStatus status = sound ? settle_length(decoder, stated, &sound, &info, error) : CP_OK;
  if (!sound) {
    return status;
  }
  State* const state =
      calloc(1, sizeof *state + sizeof(float[BLOCK_FRAMES]) * (size_t)info.channels);
  if (!state) {
    sf_close(sound);
    return CP_OUT_OF_MEMORY(error);
  }
  state->sound = sound;
  decoder->state = state;
  decoder->block = state->block;
  decoder->rate = info.samplerate;
  decoder->n_channels = info.channels;
  decoder->has_exact_length = info.frames != SF_COUNT_MAX;
  decoder->n_frames = decoder->has_exact_length ? (uint64_t)info.frames : 0;
  decoder->is_16_bit = (info.format & SF_FORMAT_SUBMASK) == SF_FORMAT_PCM_16;
  if (status == CP_OK && info.frames == 0) {
    status = CP_FAIL(error, CP_ERR_FORMAT, "%s: the file holds no audio", decoder->path);
  }
  return status;
}

/// A FLAC file states its samples and not its bytes, so what follows shows only at the end.
static bool flac_goes_on(const CpDecoder* decoder) {
  const off_t n_unread = decoder->n_bytes - lseek(decoder->descriptor, 0, SEEK_CUR);
  return starts_with(head_at(decoder, 0), "fLaC") && n_unread > MAX_TRAILER_BYTES;
}

static CpStatus next_block(CpDecoder* decoder, CpError* error) {
  State* const state = decoder->state;
  const uint64_t n_left =
      decoder->has_exact_length ? decoder->n_frames - decoder->n_decoded : BLOCK_FRAMES;
  if (n_left == 0) {
    return flac_goes_on(decoder) ? CP_DECODER_FAIL_JOINED(decoder, error) : CP_OK;
  }
  if (!state->has_failed) {
    decoder->block_frames =
        (size_t)sf_readf_float(state->sound, state->block, (sf_count_t)MIN(n_left, BLOCK_FRAMES));
    state->has_failed = sf_error(state->sound) != SF_ERR_NO_ERROR;
  }
  return decoder->block_frames == 0 && (state->has_failed || decoder->has_exact_length)
             ? CP_DECODER_FAIL_CUT(decoder, error)
             : CP_OK;
}

static void close_file(void* state) {
  sf_close(((State*)state)->sound);
  free(state);
}

const CpDecoding cp_plain_file = {open_file, next_block, close_file};
