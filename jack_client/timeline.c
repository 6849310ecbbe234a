#include "jack_client/timeline.h"

#include <string.h>
#include <sys/param.h>

// A longer leap is taken for a change of clock, as when PipeWire moves a client to a sound card.
// So is one that outruns the time that has really passed by more than the slack.
static const double MAX_XRUN_S = 10;
static const double SLACK_S = 0.1;

bool cp_timeline_set_rate(CpTimeline* timeline, jack_nframes_t server_rate) {
  if (timeline->sample_rate == 0) {
    timeline->sample_rate = server_rate;
  }
  if (!cp_converter_set(&timeline->converter, server_rate, timeline->sample_rate) ||
      !cp_converter_set(&timeline->sound_converters[0], timeline->sample_rate, server_rate) ||
      !cp_converter_set(&timeline->sound_converters[1], timeline->sample_rate, server_rate)) {
    return false;
  }
  timeline->server_rate = server_rate;
  return true;
}

void cp_timeline_clear(CpTimeline* timeline) {
  cp_converter_clear(&timeline->converter);
  cp_converter_clear(&timeline->sound_converters[0]);
  cp_converter_clear(&timeline->sound_converters[1]);
}

/// The engine's frames in the cycles that were skipped before this one.
static uint64_t missed_frames(const CpTimeline* self, jack_nframes_t time, double elapsed_s,
                              jack_nframes_t n_frames) {
  if (n_frames != self->last_n_frames) {
    return 0; // After a break; or a new period, at which jack2 counts the last cycle too
  }
  const uint64_t server_rate = self->server_rate;
  const jack_nframes_t leap = time - self->last_time - n_frames;
  const bool is_xrun = leap <= MIN(elapsed_s + SLACK_S, MAX_XRUN_S) * (double)server_rate;
  return is_xrun ? (uint64_t)leap * self->sample_rate / server_rate : 0;
}

CpBlock cp_timeline_next(CpTimeline* timeline, jack_nframes_t time, double elapsed_s,
                         const float* input, jack_nframes_t n_frames) {
  const uint64_t n_missed = missed_frames(timeline, time, elapsed_s, n_frames);
  size_t n_samples = sizeof timeline->samples / sizeof *timeline->samples;
  cp_converter_run(&timeline->converter, input, &(size_t){n_frames}, timeline->samples, &n_samples);
  timeline->last_time = time;
  timeline->last_n_frames = n_frames;
  return (CpBlock){sizeof(CpBlock), (uint32_t)n_samples, n_missed, .audio_in = timeline->samples,
                   .audio_out = {timeline->sound[0] + timeline->n_sound[0],
                                 timeline->sound[1] + timeline->n_sound[1]}};
}

// Between two rates the counts differ by a frame or so from cycle to cycle, so some are kept.
void cp_timeline_play(CpTimeline* timeline, const CpBlock* block, int side, float* output,
                      jack_nframes_t n_frames) {
  float* const sound = timeline->sound[side];
  const size_t n_waiting = timeline->n_sound[side] + block->n_frames;
  size_t n_used = n_waiting;
  size_t n_given = n_frames;
  cp_converter_run(&timeline->sound_converters[side], sound, &n_used, output, &n_given);
  memset(output + n_given, 0, (n_frames - n_given) * sizeof *output);
  timeline->n_sound[side] = MIN(n_waiting - n_used, CP_MAX_PERIOD_FRAMES);
  memmove(sound, sound + n_used, timeline->n_sound[side] * sizeof *sound);
}

CpBlock cp_timeline_break(CpTimeline* timeline) {
  timeline->last_n_frames = 0;
  return (CpBlock){sizeof(CpBlock), .is_interruption = true};
}
