#include "engine/sound.h"

#include "base/error.h"
#include "base/limiter.h"
#include "base/tuning.h"

#include <math.h>
#include <sys/param.h>

static const float QUIET = 0.001F;
static const double QUIET_S = 0.03;  // Longer than a wave of the lowest note
static const double VOLUME_S = 0.02; // A quicker change would click

enum {
  MAX_QUEUED_NOTES = 8192,
  CHUNK_FRAMES = CP_BACKING_MAX_FRAMES,
};

static float gain_of(const CpEngineSound* self) {
  return (float)pow(10, self->volume_db / 20);
}

CpStatus cp_engine_sound_init(CpEngineSound* sound, const CpEngineOptions* options,
                              const CpScore* score, CpError* error) {
  const CpFollowerOptions* const hints = &options->follower;
  if (!(options->volume_db >= CP_MIN_VOLUME_DB && options->volume_db <= CP_MAX_VOLUME_DB)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the volume must be from %d to %d dB", CP_MIN_VOLUME_DB,
                   CP_MAX_VOLUME_DB);
  }
  sound->sample_rate = hints->sample_rate;
  sound->volume_db = options->volume_db;
  sound->gain = gain_of(sound);
  const double cents = cp_tuning_cents(hints->tuning_hz);
  CpStatus status = CP_OK;
  if (options->soundfont) {
    status = cp_ring_init(&sound->notes.messages, sizeof(CpMidiMessage), MAX_QUEUED_NOTES)
                 ? cp_synth_new(options->soundfont, hints->sample_rate, cents, &sound->synth, error)
                 : CP_OUT_OF_MEMORY(error);
  }
  // A recording is taken to be in the key and the pitch that the player wants.
  return status == CP_OK && options->backing
             ? cp_backing_player_new(options->backing, score, hints->sample_rate, &sound->backing,
                                     error)
             : status;
}

void cp_engine_sound_clear(CpEngineSound* sound) {
  cp_synth_free(sound->synth);
  cp_backing_player_free(sound->backing);
  cp_ring_clear(&sound->notes.messages);
}

void cp_engine_sound_begin(CpEngineSound* sound, const CpBlock* block, uint64_t frame) {
  for (int side = 0; side < 2; ++side) {
    if ((sound->outputs[side] = block->audio_out[side])) {
      memset(block->audio_out[side], 0, block->n_frames * sizeof(float));
    }
  }
  sound->start = sound->frame = frame;
  sound->end = frame + (block->is_interruption ? 0 : block->n_frames);
}

void cp_engine_sound_play(CpEngineSound* sound, const CpMidiMessage* message) {
  if (sound->synth) {
    cp_midi_queue_add(&sound->notes, message->frame, message->midi, message->n_midi);
  }
}

/// Sends the synthesiser what is due, and returns the frames up to the next message.
static uint64_t send_notes(CpEngineSound* self) {
  const uint64_t delay_frames = self->notes.delay_frames;
  for (const CpMidiMessage* next = NULL; (next = cp_ring_peek(&self->notes.messages, 0));) {
    if (next->frame + delay_frames > self->frame) {
      return next->frame + delay_frames - self->frame;
    }
    CpMidiMessage message;
    cp_ring_read(&self->notes.messages, &message, 1);
    cp_synth_send(self->synth, message.midi);
  }
  return UINT64_MAX;
}

static void put_out(CpEngineSound* self, float* samples, size_t n_frames) {
  const float gain = gain_of(self);
  const float glide = (float)(1 / (VOLUME_S * self->sample_rate));
  bool is_heard = false;
  for (size_t i = 0; i < n_frames; ++i) {
    self->gain += glide * (gain - self->gain);
    for (size_t side = 0; side < 2; ++side) {
      const float sample = samples[2 * i + side] = cp_limit(self->gain * samples[2 * i + side]);
      is_heard |= fabsf(sample) > QUIET;
      if (self->outputs[side]) {
        self->outputs[side][self->frame - self->start + i] = sample;
      }
    }
  }
  const double heard_frame = (double)self->frame + round(self->round_trip_s * self->sample_rate);
  if (heard_frame >= 0) {
    cp_subscriptions_publish(self->subscriptions,
                             &(CpEvent){CP_EVENT_SOUND, (uint64_t)heard_frame, .samples = samples,
                                        .n_samples = 2 * n_frames});
  }
  self->frame += n_frames;
  if (is_heard) {
    self->quiet_frame = self->frame + (uint64_t)(QUIET_S * self->sample_rate);
  }
}

void cp_engine_sound_render(CpEngineSound* sound, uint64_t frame, CpBackingAim aim) {
  const uint64_t end = sound->synth || sound->backing ? MIN(frame, sound->end) : 0;
  const double last_quarter = aim.quarter;
  while (sound->frame < end) {
    float samples[2 * CHUNK_FRAMES] = {0};
    size_t count = MIN(end - sound->frame, CHUNK_FRAMES);
    if (sound->synth) {
      const uint64_t n_free = send_notes(sound);
      count = MIN(count, n_free);
      cp_synth_render(sound->synth, samples, count);
    }
    if (sound->backing) {
      const uint64_t n_before = frame - sound->frame + sound->notes.delay_frames;
      aim.quarter = last_quarter - aim.bpm / 60 * (double)n_before / sound->sample_rate;
      cp_backing_player_add(sound->backing, &aim, samples, count);
    }
    put_out(sound, samples, count);
  }
}

bool cp_engine_sound_is_quiet(const CpEngineSound* sound) {
  return sound->frame >= sound->quiet_frame || sound->start == sound->end;
}
