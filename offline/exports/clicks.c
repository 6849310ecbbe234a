#include "offline/exports/clicks.h"

#include "base/error.h"
#include "io/audio/decoder.h"
#include "io/audio/writer.h"

#include <math.h>
#include <sys/stat.h>

static const float CLICK_SHARE = 0.3F; // Of full scale. The recording gets the rest, so none clips
static const double CLICK_S = 0.03;
static const double DECAY_S = 0.005;
static const double DOWNBEAT_HZ = 1760;
static const double BEAT_HZ = 1175;

typedef struct {
  CpDecoder in;
  CpAudioWriter out;
  CpOnProgress on_progress;
  int64_t first, count; // The frames that are in the block
  int64_t click_end;
  float peak; // So far, by which quiet recordings get quiet clicks
  CpStatus status;
  CpError* error;
} Mixer;

static CpAudioWriter writer_for(const CpDecoder* in, const char* path) {
  return (CpAudioWriter){path, in->rate, in->n_channels, in->is_16_bit, NULL};
}

CpStatus cp_export_clicks_check(const char* audio_path, const char* path, CpError* error) {
  struct stat entry;
  if (stat(audio_path, &entry) != 0 || !S_ISREG(entry.st_mode)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "%s: clicks need a recording that can be read twice, not a pipe", audio_path);
  }
  CpDecoder in;
  const CpStatus status = cp_decoder_open(audio_path, &in, error);
  const CpAudioWriter out = writer_for(&in, path);
  cp_decoder_close(&in);
  return status == CP_OK ? cp_audio_writer_check(&out, error) : status;
}

// Writes the block, and reads the next. It is empty at the end.
static void turn_over(Mixer* mixer) {
  CpDecoder* const in = &mixer->in;
  mixer->status = cp_audio_writer_add(&mixer->out, in->block, (size_t)mixer->count, mixer->error);
  if (mixer->status == CP_OK) {
    mixer->status = cp_decoder_next(in, mixer->error);
  }
  mixer->first += mixer->count;
  mixer->count = mixer->status == CP_OK ? (int64_t)in->block_frames : 0;
  for (int64_t i = 0; i < mixer->count * in->n_channels; ++i) {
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
  const int64_t start = llround(beat->seconds * rate);
  const int64_t length = (int64_t)(CLICK_S * rate);
  if (!beat->is_whole || start < mixer->click_end) { // Clicks on top of each other would clip
    return;
  }
  mixer->click_end = start + length;
  for (int64_t i = 0; i < length; ++i) {
    while (mixer->count > 0 && start + i >= mixer->first + mixer->count) {
      turn_over(mixer);
    }
    const int64_t frame = start + i - mixer->first;
    const double age_s = (double)i / rate;
    const float level = CLICK_SHARE * fminf(fmaxf(3 * mixer->peak, 0.1F), 1);
    const float value = level * (float)(sin(2 * M_PI * hz * age_s) * exp(-age_s / DECAY_S));
    for (int c = 0; c < mixer->in.n_channels && frame >= 0 && frame < mixer->count; ++c) {
      mixer->in.block[frame * mixer->in.n_channels + c] += value;
    }
  }
}

CpStatus cp_export_clicks(const CpWholeFile* file, const CpTimeMap* time_map,
                          const char* audio_path, CpOnProgress on_progress, CpError* error) {
  Mixer mixer = {.on_progress = on_progress, .error = error};
  mixer.status = cp_decoder_open(audio_path, &mixer.in, error);
  mixer.out = writer_for(&mixer.in, file->path);
  if (mixer.status == CP_OK) {
    mixer.status = cp_audio_writer_open(&mixer.out, fileno(file->stream), error);
  }
  if (mixer.status == CP_OK) {
    turn_over(&mixer);
    cp_time_map_beats(time_map, add_click, &mixer);
  }
  while (mixer.count > 0) {
    turn_over(&mixer);
  }
  cp_decoder_close(&mixer.in);
  return cp_audio_writer_close(&mixer.out, mixer.status, error);
}
