// The synthesiser, through an engine that plays an introduction of one note.
#include "render/room.h"
#include "tests/harness.h"
#include "tests/render/measure.h"
#include "tests/support/engine.h"
#include "tests/support/sketch.h"

#include <sys/param.h>

static const char SOUNDFONT[] = "/usr/share/sounds/sf2/TimGM6mb.sf2";

static const CpScore* score;
static CpRepertoire duet = {&score, .count = 1};

static int set_up(void** state) {
  (void)state;
  CpSketch sketch = {.bpm = 120, .beats = 4};
  cp_sketch_enter(&sketch, 8, "C5:1 E5");
  sketch.channel = 1;
  cp_sketch_enter(&sketch, 1, "A4:1");
  score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  return (int)cp_repertoire_follow(&duet, &(const char*){"1"}, 1, NULL);
}

static int tear_down(void** state) {
  (void)state;
  cp_repertoire_unfollow(&duet);
  cp_score_free((CpScore*)score);
  return 0;
}

static CpEngineOptions options_at(int sample_rate) {
  CpEngineOptions options = cp_test_options(CP_WORK_NONE, sample_rate);
  options.soundfont = SOUNDFONT;
  return options;
}

/// The left channel of three seconds, in which the note lasts from 0.5 s to 1 s. Frees the engine.
static CpSound play(CpEngine* engine, int sample_rate, size_t period) {
  const size_t n_frames = 3 * (size_t)sample_rate;
  const CpSound sound = {sample_rate, n_frames, malloc(n_frames * sizeof(float))};
  cp_test_start(engine, 0, 0);
  for (size_t done = 0; done < n_frames; done += period) {
    CpBlock block = {sizeof block, (uint32_t)MIN(period, n_frames - done),
                     .audio_out = {sound.samples + done}};
    cp_engine_process(engine, &block);
  }
  cp_engine_free(engine);
  return sound;
}

static CpSound play_with(CpEngineOptions options) {
  return play(cp_test_engine(&duet, options), options.follower.sample_rate, 128);
}

static void plays_on_time_and_in_tune_at_any_rate(void** state) {
  (void)state;
  static const int rates[] = {4000, 44100, 192000};
  for (size_t i = 0; i < CP_COUNT(rates); ++i) {
    const CpSound sound = play_with(options_at(rates[i]));
    CP_ASSERT_NEAR(cp_first_above(&sound, 0.002, 0), 0.51, rates[i] < 8000 ? 0.025 : 0.01);
    assert_true(cp_amplitude(&sound, 440, 0.55, 0.95) > 5 * cp_amplitude(&sound, 415, 0.55, 0.95));
    free(sound.samples);
  }
}

static void takes_the_players_tuning(void** state) {
  (void)state;
  CpEngineOptions options = options_at(16000);
  options.follower.tuning_hz = 415;
  const CpSound sound = play_with(options);
  assert_true(cp_amplitude(&sound, 415, 0.55, 0.95) > 5 * cp_amplitude(&sound, 440, 0.55, 0.95));
  free(sound.samples);
}

static void rings_on_in_a_room_and_dies_away(void** state) {
  (void)state;
  CpRoom room;
  const CpSound sound = {16000, 32000, calloc(32000, sizeof(float))};
  assert_true(cp_room_init(&room, sound.sample_rate));
  for (size_t i = 0; i < sound.n_frames; ++i) {
    float frame[2] = {i == 0, i == 0};
    cp_room_run(&room, frame, 1);
    sound.samples[i] = frame[0];
  }
  assert_true(sound.samples[0] == 1);
  assert_true(cp_peak(&sound, 0.3, 0.4) > 1e-3);
  assert_true(cp_peak(&sound, 1.5, 2) < 1e-4);
  free(sound.samples);
  cp_room_clear(&room);
}

static void sounds_the_same_at_any_period(void** state) {
  (void)state;
  const CpSound small = play(cp_test_engine(&duet, options_at(16000)), 16000, 37);
  const CpSound large = play(cp_test_engine(&duet, options_at(16000)), 16000, 4096);
  assert_memory_equal(small.samples, large.samples, small.n_frames * sizeof(float));
  free(small.samples);
  free(large.samples);
}

static void obeys_the_volume_and_never_clips(void** state) {
  (void)state;
  const CpSound plain = play_with(options_at(16000));
  const double peak = cp_peak(&plain, 0, 3);
  free(plain.samples);
  static const double volumes_db[] = {-12, CP_MAX_VOLUME_DB};
  for (size_t i = 0; i < CP_COUNT(volumes_db); ++i) {
    CpEngine* const engine = cp_test_engine(&duet, options_at(16000));
    assert_false(cp_engine_command(engine, &(CpCommand){CP_COMMAND_VOLUME, .volume_db = NAN}));
    cp_engine_command(engine, &(CpCommand){CP_COMMAND_VOLUME, .volume_db = volumes_db[i]});
    const CpSound sound = play(engine, 16000, 128);
    const double expected = peak * pow(10, volumes_db[i] / 20);
    assert_true(cp_peak(&sound, 0, 3) < 1);
    CP_ASSERT_NEAR(cp_peak(&sound, 0, 3), fmin(expected, 1), expected < 0.7 ? 1e-3 : 0.3);
    free(sound.samples);
  }
}

static void waits_for_a_slower_output(void** state) {
  (void)state;
  CpEngine* const engine = cp_test_engine(&duet, options_at(16000));
  cp_engine_set_latencies(engine,
                          &(CpLatencies){sizeof(CpLatencies), .midi_s = {0.25}, .audio_s = 0.05});
  const CpSound sound = play(engine, 16000, 128);
  CP_ASSERT_NEAR(cp_first_above(&sound, 0.002, 0), 0.71, 0.01);
  free(sound.samples);
}

static void refuses_what_is_no_soundfont(void** state) {
  (void)state;
  static const char* const cases[][2] = {{CP_SOURCE_DIR "/README.md", "not a whole soundfont"},
                                         {CP_SOURCE_DIR "/none.sf2", "No such file"}};
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    CpEngineOptions options = options_at(16000);
    options.soundfont = cases[i][0];
    CpEngine* engine = NULL;
    CpError error;
    assert_int_not_equal(cp_engine_new(&duet, &options, &engine, &error), CP_OK);
    CP_ASSERT_CONTAINS(error.message, cases[i][0]);
    CP_ASSERT_CONTAINS(error.message, cases[i][1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(plays_on_time_and_in_tune_at_any_rate),
      cmocka_unit_test(takes_the_players_tuning),
      cmocka_unit_test(rings_on_in_a_room_and_dies_away),
      cmocka_unit_test(sounds_the_same_at_any_period),
      cmocka_unit_test(obeys_the_volume_and_never_clips),
      cmocka_unit_test(waits_for_a_slower_output),
      cmocka_unit_test(refuses_what_is_no_soundfont),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
