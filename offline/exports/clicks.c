#include "offline/exports/clicks.h"

#include "base/error.h"

#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
  BLOCK_VALUES = 1 << 17,
  FLAC_MAX_RATE = 655350,
};

static const float CLICK_SHARE = 0.3F; // Of full scale. The recording gets the rest, so none clips
static const double CLICK_S = 0.03;
static const double DECAY_S = 0.005;
static const double DOWNBEAT_HZ = 1760;
static const double BEAT_HZ = 1175;

typedef struct {
  SNDFILE *in, *out;
  SF_INFO info;
  CpOnProgress on_progress;
  float* block;
  sf_count_t first, count; // The frames that are in the block
  sf_count_t click_end;
  float peak; // So far, by which quiet recordings get quiet clicks
  bool has_failed;
} Mixer;

static SF_INFO output_info(const SF_INFO* input, const char* path) {
  const bool is_flac = strcasecmp(strrchr(path, '.'), ".flac") == 0;
  const bool is_short = (input->format & SF_FORMAT_SUBMASK) == SF_FORMAT_PCM_16;
  return (SF_INFO){.samplerate = input->samplerate,
                   .channels = input->channels,
                   .format = (is_flac ? SF_FORMAT_FLAC : SF_FORMAT_RF64) |
                             (is_short ? SF_FORMAT_PCM_16 : SF_FORMAT_PCM_24)};
}

CpStatus cp_export_clicks_check(const char* audio_path, const char* path, CpError* error) {
  struct stat entry;
  SF_INFO input = {0};
  SNDFILE* const in = stat(audio_path, &entry) == 0 && S_ISREG(entry.st_mode)
                          ? sf_open(audio_path, SFM_READ, &input)
                          : NULL;
  if (!in) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "%s: clicks need a recording that can be read twice, not a pipe", audio_path);
  }
  sf_close(in);
  const SF_INFO output = output_info(&input, path);
  const bool is_flac = (output.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC;
  if (!sf_format_check(&output) || (is_flac && output.samplerate > FLAC_MAX_RATE)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s: FLAC cannot hold %d channels at %d Hz; use .wav",
                   path, input.channels, input.samplerate);
  }
  return CP_OK;
}

// Writes the block, and reads the next. It is empty at the end.
static void turn_over(Mixer* mixer) {
  const int channels = mixer->info.channels;
  mixer->has_failed |= sf_writef_float(mixer->out, mixer->block, mixer->count) != mixer->count;
  mixer->first += mixer->count;
  mixer->count =
      mixer->has_failed ? 0 : sf_readf_float(mixer->in, mixer->block, BLOCK_VALUES / channels);
  for (float* value = mixer->block; value < mixer->block + mixer->count * channels; ++value) {
    const float size = fabsf(*value);
    mixer->peak = size > mixer->peak ? size : mixer->peak;
    *value = size < INFINITY ? *value * (1 - CLICK_SHARE) : 0;
  }
  cp_tell_progress(mixer->on_progress, (double)mixer->first / (double)mixer->info.frames);
}

static void add_click(void* context, const CpBeat* beat) {
  Mixer* const mixer = context;
  const double rate = mixer->info.samplerate;
  const double hz = beat->beat == 1 ? DOWNBEAT_HZ : BEAT_HZ;
  const sf_count_t start = llround(beat->seconds * rate);
  const sf_count_t length = (sf_count_t)(CLICK_S * rate);
  if (!beat->is_whole || start < mixer->click_end) { // Clicks on top of each other would clip
    return;
  }
  mixer->click_end = start + length;
  for (sf_count_t i = 0; i < length; ++i) {
    while (mixer->count > 0 && start + i >= mixer->first + mixer->count) {
      turn_over(mixer);
    }
    const sf_count_t frame = start + i - mixer->first;
    const double age_s = (double)i / rate;
    const float level = CLICK_SHARE * fminf(fmaxf(3 * mixer->peak, 0.1F), 1);
    const float value = level * (float)(sin(2 * M_PI * hz * age_s) * exp(-age_s / DECAY_S));
    for (int c = 0; c < mixer->info.channels && frame >= 0 && frame < mixer->count; ++c) {
      mixer->block[frame * mixer->info.channels + c] += value;
    }
  }
}

static CpStatus mix(Mixer* mixer, const CpWholeFile* file, const CpTimeMap* time_map,
                    CpError* error) {
  SF_INFO info = output_info(&mixer->info, file->path);
  mixer->out = sf_open_fd(fileno(file->stream), SFM_WRITE, &info, SF_FALSE);
  if (!mixer->out) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %s", file->path, sf_strerror(NULL));
  }
  sf_command(mixer->out, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
  sf_command(mixer->out, SFC_SET_CLIPPING, NULL, SF_TRUE);
  turn_over(mixer);
  cp_time_map_beats(time_map, add_click, mixer);
  while (mixer->count > 0) {
    turn_over(mixer);
  }
  CpStatus status = CP_OK;
  if (mixer->has_failed) {
    status = CP_FAIL(error, CP_ERR_IO, "%s: %s", file->path, sf_strerror(mixer->out));
  }
  const int closing = sf_close(mixer->out);
  if (closing && status == CP_OK) {
    status = CP_FAIL(error, CP_ERR_IO, "%s: %s", file->path, sf_error_number(closing));
  }
  return status;
}

CpStatus cp_export_clicks(const CpWholeFile* file, const CpTimeMap* time_map,
                          const char* audio_path, CpOnProgress on_progress, CpError* error) {
  Mixer mixer = {.on_progress = on_progress};
  mixer.in = sf_open(audio_path, SFM_READ, &mixer.info);
  if (!mixer.in) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %s", audio_path, sf_strerror(NULL));
  }
  mixer.block = calloc(BLOCK_VALUES, sizeof *mixer.block);
  CpStatus status = CP_ERR_MEMORY;
  if (mixer.block) {
    status = mix(&mixer, file, time_map, error);
  } else {
    cp_explain(error, "%s: out of memory", file->path);
  }
  free(mixer.block);
  sf_close(mixer.in);
  return status;
}
