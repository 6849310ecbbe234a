// The backing's player, on a synthetic recording with a tone for each quarter, a second apart.
#include "render/backing.h"
#include "tests/harness.h"
#include "tests/render/measure.h"
#include "tests/support/sketch.h"

enum {
  RECORDED_RATE = 44100,
  RATE = 48000,
  PERIOD = 128,
  N_NOTES = 12,
};

static const double LEAD_S = 0.5; // Of silence in the recording
static const double LOUDNESS = 0.3;

static CpScore* score;
static CpBackingPoint points[N_NOTES];
static float samples[2 * (N_NOTES + 1) * RECORDED_RATE];
static const CpBacking backing = {samples, CP_COUNT(samples) / 2, RECORDED_RATE, points, N_NOTES};

static double hz_of(int note) {
  return 400 + 100 * note;
}

static int set_up(void** state) {
  (void)state;
  CpSketch sketch = {.bpm = 60, .beats = 4};
  cp_sketch_enter(&sketch, 0, "C4:1 C4 C4 C4 C4 C4 C4 C4 C4 C4 C4 C4");
  score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  for (int note = 0; note < N_NOTES; ++note) {
    points[note] = (CpBackingPoint){note, LEAD_S + note};
    float* const frames = samples + 2 * (size_t)(points[note].seconds * RECORDED_RATE);
    for (size_t i = 0; i < RECORDED_RATE; ++i) { // Whole waves, so the recording has no click
      frames[2 * i] = frames[2 * i + 1] =
          (float)(LOUDNESS * sin(2 * M_PI * hz_of(note) * (double)i / RECORDED_RATE));
    }
  }
  return 0;
}

static int tear_down(void** state) {
  (void)state;
  cp_score_free(score);
  return 0;
}

static CpSound play(CpBackingAim (*aim_at)(double seconds), size_t seconds) {
  CpBackingPlayer* player = NULL;
  assert_int_equal(cp_backing_player_new(&backing, score, RATE, &player, NULL), CP_OK);
  const CpSound sound = {RATE, seconds * RATE, malloc(seconds * RATE * sizeof(float))};
  for (size_t done = 0; done < sound.n_frames; done += PERIOD) {
    float block[2 * PERIOD] = {0};
    const CpBackingAim aim = aim_at((double)done / RATE);
    cp_backing_player_add(player, &aim, block, PERIOD);
    for (size_t i = 0; i < PERIOD; ++i) {
      sound.samples[done + i] = block[2 * i];
    }
  }
  cp_backing_player_free(player);
  return sound;
}

/// When a note reaches half its loudness.
static double onset_s(const CpSound* sound, int note) {
  int ms = 10;
  while (ms < 10000 &&
         cp_amplitude(sound, hz_of(note), (ms - 10) / 1e3, (ms + 10) / 1e3) < LOUDNESS / 2) {
    ms += 2;
  }
  return ms / 1e3;
}

/// No step between samples is much larger than in the highest tone.
static void assert_has_no_click(const CpSound* sound) {
  for (size_t i = 1; i < sound->n_frames; ++i) {
    CP_ASSERT_NEAR(sound->samples[i], sound->samples[i - 1],
                   1.5 * LOUDNESS * 2 * M_PI * hz_of(N_NOTES) / RATE);
  }
}

static CpBackingAim speeding_up(double seconds) {
  return (CpBackingAim){true, 0.7 * seconds + 0.1 * seconds * seconds, 42 + 12 * seconds, INFINITY};
}

static void keeps_its_pitch_and_a_changing_tempo(void** state) {
  (void)state;
  const CpSound sound = play(speeding_up, 5);
  CP_ASSERT_NEAR(onset_s(&sound, 0), 0.02, 0.02);
  for (int note = 1; note < 6; ++note) {
    CP_ASSERT_NEAR(onset_s(&sound, note), sqrt(12.25 + 10 * note) - 3.5, 0.015);
  }
  assert_has_no_click(&sound);
  free(sound.samples);
}

static CpBackingAim with_fermata(double seconds) {
  return seconds < 5 ? (CpBackingAim){true, fmin(seconds, 2), 60, 2}
                     : (CpBackingAim){true, seconds - 3, 60, INFINITY};
}

static void holds_a_chord_until_the_player_goes_on(void** state) {
  (void)state;
  const CpSound sound = play(with_fermata, 7);
  assert_true(cp_amplitude(&sound, hz_of(1), 4.9, 4.92) > LOUDNESS / 2);
  CP_ASSERT_NEAR(onset_s(&sound, 2), 5.03, 0.035);
  CP_ASSERT_NEAR(onset_s(&sound, 3), 6, 0.015);
  assert_has_no_click(&sound);
  free(sound.samples);
}

static CpBackingAim with_jump_and_stop(double seconds) {
  return (CpBackingAim){seconds < 3, seconds < 1.3003 ? seconds : seconds + 7, 60, INFINITY};
}

static void jumps_and_stops_without_a_click(void** state) {
  (void)state;
  const CpSound sound = play(with_jump_and_stop, 4);
  CP_ASSERT_NEAR(onset_s(&sound, 8), 1.33, 0.03);
  CP_ASSERT_NEAR(onset_s(&sound, 9), 2, 0.015);
  assert_true(cp_peak(&sound, 3.3, 4) == 0);
  assert_has_no_click(&sound);
  free(sound.samples);
}

static void refuses_points_out_of_order(void** state) {
  (void)state;
  CpBacking faulty = backing;
  faulty.points = (CpBackingPoint[]){{1, 0}, {1, 1}};
  faulty.n_points = 2;
  CpBackingPlayer* player = NULL;
  assert_int_equal(cp_backing_player_new(&faulty, score, RATE, &player, NULL), CP_ERR_ARGUMENT);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(keeps_its_pitch_and_a_changing_tempo),
      cmocka_unit_test(holds_a_chord_until_the_player_goes_on),
      cmocka_unit_test(jumps_and_stops_without_a_click),
      cmocka_unit_test(refuses_points_out_of_order),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
