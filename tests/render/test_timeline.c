// The engine's time, under a JACK server whose rate or clock changes.
#include "jack_client/timeline.h"
#include "tests/harness.h"
#include "tests/render/measure.h"

enum {
  ENGINE_RATE = 48000,
  SERVER_RATE = 44100,
  PERIOD = 128,
  N_FRAMES = 400 * PERIOD,
};

static void a_tone_keeps_its_pitch_and_has_no_gap(void** state) {
  (void)state;
  static CpTimeline timeline;
  static const float silence[PERIOD];
  static float samples[N_FRAMES];
  assert_true(cp_timeline_set_rate(&timeline, ENGINE_RATE));
  assert_true(cp_timeline_set_rate(&timeline, SERVER_RATE));
  double frame = 0;
  for (jack_nframes_t time = 0; time < N_FRAMES; time += PERIOD) {
    const CpBlock block = cp_timeline_next(&timeline, time, 0, silence, PERIOD);
    for (size_t i = 0; i < block.n_frames; ++i) {
      block.audio_out[1][i] = (float)sin(2 * M_PI * 1000 * frame++ / ENGINE_RATE);
    }
    cp_timeline_play(&timeline, &block, 1, samples + time, PERIOD);
  }
  cp_timeline_clear(&timeline);
  const CpSound sound = {SERVER_RATE, N_FRAMES, samples};
  CP_ASSERT_NEAR(cp_amplitude(&sound, 1000, 0.1, 1.1), 1, 1e-3);
}

static void a_leap_is_an_xrun_only_if_that_time_has_passed(void** state) {
  (void)state;
  static CpTimeline timeline;
  static const float silence[PERIOD];
  assert_true(cp_timeline_set_rate(&timeline, ENGINE_RATE));
  cp_timeline_next(&timeline, 0, 0, silence, PERIOD);
  const jack_nframes_t step = ENGINE_RATE + PERIOD;
  assert_int_equal(cp_timeline_next(&timeline, step, 1, silence, PERIOD).n_missed_frames,
                   ENGINE_RATE);
  assert_int_equal(cp_timeline_next(&timeline, 2 * step, 0.01, silence, PERIOD).n_missed_frames, 0);
  cp_timeline_clear(&timeline);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_tone_keeps_its_pitch_and_has_no_gap),
      cmocka_unit_test(a_leap_is_an_xrun_only_if_that_time_has_passed)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
