#include "offline/exports/clicks.h"

#include "base/error.h"
#include "io/audio/decoder.h"

#include <math.h>
#include <sndfile.h>
#include <string.h>
#include <sys/stat.h>

enum {
  FLAC_MAX_RATE = 655350,
};

static const float CLICK_SHARE = 0.3F; // Of full scale. The recording gets the rest, so none clips
static const double CLICK_S = 0.03;
static const double DECAY_S = 0.005;
static const double DOWNBEAT_HZ = 1760;
static const double BEAT_HZ = 1175;

typedef struct {
  CpDecoder in;
  SNDFILE* out;
  const char* path;
  CpOnProgress on_progress;
  sf_count_t first, count; // The frames that are in the block
  sf_count_t click_end;
  float peak; // So far, by which quiet recordings get quiet clicks
  CpStatus status;
  CpError* error;
} Mixer;

static SF_INFO output_info(const CpDecoder* in, const char* path) {
  const bool is_flac = strcasecmp(strrchr(path, '.'), ".flac") == 0;
  return (SF_INFO){.samplerate = in->rate,
                   .channels = in->n_channels,
                   .format = (is_flac ? SF_FORMAT_FLAC : SF_FORMAT_RF64) |
                             (in->is_16_bit ? SF_FORMAT_PCM_16 : SF_FORMAT_PCM_24)};
}

CpStatus cp_export_clicks_check(const char* audio_path, const char* path, CpError* error) {
  struct stat entry;
  if (stat(audio_path, &entry) != 0 || !S_ISREG(entry.st_mode)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "%s: clicks need a recording that can be read twice, not a pipe", audio_path);
  }
  CpDecoder in;
  const CpStatus status = cp_decoder_open(audio_path, &in, error);
  const SF_INFO output = output_info(&in, path);
  cp_decoder_close(&in);
  const bool is_flac = (output.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC;
  if (status == CP_OK &&
      (!sf_format_check(&output) || (is_flac && output.samplerate > FLAC_MAX_RATE))) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s: FLAC cannot hold %d channels at %d Hz; use .wav",
                   path, output.channels, output.samplerate);
  }
  return status;
}

// Writes the block, and reads the next. It is empty at the end.
static void turn_over(Mixer* mixer) {
  CpDecoder* const in = &mixer->in;
  if (mixer->count > 0 && sf_writef_float(mixer->out, in->block, mixer->count) != mixer->count) {
    mixer->status =
        CP_FAIL(mixer->error, CP_ERR_IO, "%s: %s", mixer->path, sf_strerror(mixer->out));
  } else {
    mixer->status = cp_decoder_next(in, mixer->error);
  }
  mixer->first += mixer->count;
  mixer->count = mixer->status == CP_OK ? (sf_count_t)in->block_frames : 0;
  for (sf_count_t i = 0; i < mixer->count * in->n_channels; ++i) {
    const float size = fabsf(in->block[i]);
    mixer->peak = size > mixer->peak ? size : mixer->peak;
    in->block[i] = size < INFINITY ? in->block[i] * (1 - CLICK_SHARE) : 0;
  }
  cp_tell_progress(mixer->on_progress, fmin((double)mixer->first / (double)in->n_frames, 1));
}

static void add_click(void* context, const CpBeat* beat) {
  Mixer* const mixer = context;
  const double rate = mixer->in.rate;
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
    for (int c = 0; c < mixer->in.n_channels && frame >= 0 && frame < mixer->count; ++c) {
      mixer->in.block[frame * mixer->in.n_channels + c] += value;
    }
  }
}

static CpStatus mix(Mixer* mixer, int descriptor, const CpTimeMap* time_map) {
  SF_INFO info = output_info(&mixer->in, mixer->path);
  mixer->out = sf_open_fd(descriptor, SFM_WRITE, &info, SF_FALSE);
  if (!mixer->out) {
    return CP_FAIL(mixer->error, CP_ERR_IO, "%s: %s", mixer->path, sf_strerror(NULL));
  }
  sf_command(mixer->out, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
  sf_command(mixer->out, SFC_SET_CLIPPING, NULL, SF_TRUE);
  turn_over(mixer);
  cp_time_map_beats(time_map, add_click, mixer);
  while (mixer->count > 0) {
    turn_over(mixer);
  }
  const int closing = sf_close(mixer->out);
  if (closing && mixer->status == CP_OK) {
    return CP_FAIL(mixer->error, CP_ERR_IO, "%s: %s", mixer->path, sf_error_number(closing));
  }
  return mixer->status;
}

CpStatus cp_export_clicks(const CpWholeFile* file, const CpTimeMap* time_map,
                          const char* audio_path, CpOnProgress on_progress, CpError* error) {
  Mixer mixer = {.path = file->path, .on_progress = on_progress, .error = error};
  CpStatus status = cp_decoder_open(audio_path, &mixer.in, error);
  if (status == CP_OK) {
    status = mix(&mixer, fileno(file->stream), time_map);
  }
  cp_decoder_close(&mixer.in);
  return status;
}
