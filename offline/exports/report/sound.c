#include "offline/exports/report/sound.h"

#include "base/grow.h"

#include <math.h>
#include <resolv.h>
#include <sndfile.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
  CHUNK = 3072, // A multiple of 3, so that Base64 pads only the last
  // libsndfile's headers name these only from 1.1.
  FORMAT_MP3 = 0x230082,
  SET_BITRATE_MODE = 0x1305,
};

static const double COMPRESSION = 0.7; // 56 kbit/s
static const float LOUDEST = 0.9F;

CpStatus cp_take_sound_init(CpTakeSound* sound, int input_rate, CpError* error) {
  *sound = (CpTakeSound){speex_resampler_init(1, (uint32_t)input_rate, CP_TAKE_SOUND_RATE,
                                              SPEEX_RESAMPLER_QUALITY_DEFAULT, NULL),
                         .input_rate = input_rate};
  return sound->resampler ? CP_OK : CP_OUT_OF_MEMORY(error);
}

void cp_take_sound_clear(CpTakeSound* sound) {
  if (sound->resampler) {
    speex_resampler_destroy(sound->resampler);
  }
  free(sound->samples);
}

CpStatus cp_take_sound_add(CpTakeSound* sound, const float* samples, size_t n_frames,
                           CpError* error) {
  uint32_t n_in = (uint32_t)n_frames;
  uint32_t n_out = (uint32_t)(n_frames * CP_TAKE_SOUND_RATE / (size_t)sound->input_rate) + 2;
  if (!CP_GROW(sound->samples, sound->room, sound->count + n_out)) {
    return CP_OUT_OF_MEMORY(error);
  }
  float* const added = sound->samples + sound->count;
  speex_resampler_process_float(sound->resampler, 0, samples, &n_in, added, &n_out);
  for (uint32_t i = 0; i < n_out; ++i) {
    added[i] = isfinite(added[i]) ? added[i] : 0;
    sound->peak = MAX(sound->peak, fabsf(added[i]));
  }
  sound->count += n_out;
  return CP_OK;
}

static CpStatus encode(const CpTakeSound* sound, int descriptor, CpError* error) {
  SF_INFO info = {.samplerate = CP_TAKE_SOUND_RATE, .channels = 1, .format = FORMAT_MP3};
  SNDFILE* const file = sf_open_fd(descriptor, SFM_WRITE, &info, SF_FALSE);
  if (!file) {
    return CP_FAIL(error, CP_ERR_IO, "a report's sound needs libsndfile 1.1, with MP3: %s",
                   sf_strerror(NULL));
  }
  // Browsers seek exactly only at a constant rate.
  sf_command(file, SET_BITRATE_MODE, &(int){0}, sizeof(int));
  sf_command(file, SFC_SET_COMPRESSION_LEVEL, &(double){COMPRESSION}, sizeof(double));
  bool is_whole = true;
  for (size_t first = 0; first < sound->count; first += CHUNK) {
    float chunk[CHUNK];
    const size_t count = MIN(CHUNK, sound->count - first);
    for (size_t i = 0; i < count; ++i) {
      chunk[i] = sound->samples[first + i] / sound->peak * LOUDEST;
    }
    is_whole &= sf_writef_float(file, chunk, (sf_count_t)count) == (sf_count_t)count;
  }
  return sf_close(file) == 0 && is_whole ? CP_OK : CP_OUT_OF_MEMORY(error);
}

CpStatus cp_take_sound_write(const CpTakeSound* sound, FILE* stream, CpError* error) {
  const int mp3 = memfd_create("report.mp3", MFD_CLOEXEC);
  if (mp3 < 0) {
    return CP_FAIL(error, CP_ERR_IO, "cannot keep the report's sound: %m");
  }
  const CpStatus status = encode(sound, mp3, error);
  unsigned char bytes[CHUNK];
  char text[2 * CHUNK];
  for (ssize_t at = 0, count = 0; (count = pread(mp3, bytes, CHUNK, at)) > 0; at += count) {
    b64_ntop(bytes, (size_t)count, text, sizeof text);
    fputs(text, stream);
  }
  close(mp3);
  return status;
}
