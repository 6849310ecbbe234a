// From synthetic audio to MIDI bytes, through the real follower.
#include "tests/conduct/rehearsal.h"
#include "tests/support/sketch.h"
#include "tests/support/testing.h"

#include <string.h>

enum {
  N_QUARTERS = 32,
};

static CpScore* score;
static CpPerformance take;

static int tear_down(void** state) {
  (void)state;
  cp_performance_clear(&take);
  cp_score_free(score);
  score = NULL;
  return 0;
}

/// Makes up a piece, and opens a performance of it with half a second's rest.
static void compose(double marked_bpm, unsigned seed) {
  tear_down(NULL);
  CpSketch sketch = {.bpm = marked_bpm, .beats = 4};
  cp_sketch_invent(&sketch, 0, N_QUARTERS, true, seed);
  score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  take = (CpPerformance){.score = score, .random = cp_random(seed), .seconds = 0.5};
}

static void play_to_the_end(double from_quarter, CpPace pace) {
  cp_perform(&take, from_quarter, N_QUARTERS, pace);
  cp_perform_rest(&take, 1);
}

static const CpReception* conduct(CpInstrument instrument, double smoothness) {
  CpSound sound =
      cp_sound_render(&take, (CpTone){.sample_rate = CP_REHEARSAL_RATE, .instrument = instrument});
  const CpReception* const got =
      cp_rehearse(&take, (CpRehearsal){.smoothness = smoothness, .sound = &sound});
  free(sound.samples);
  return got;
}

static void holds_a_metronome_s_tempo_after_four_beats_whatever_the_mark(void** state) {
  (void)state;
  const struct {
    double marked_bpm, played_bpm;
    CpInstrument instrument;
    double smoothness;
  } cases[] = {
      {100, 100, CP_STRUCK, 0.5},  {120, 97, CP_SUSTAINED, 0.5}, {150, 168, CP_STRUCK, 0.5},
      {120, 72, CP_STRUCK, 0.5},   {70, 126, CP_STRUCK, 0.5},    {80, 120, CP_SUSTAINED, 0.5},
      {140, 160, CP_SUSTAINED, 0}, {200, 109, CP_STRUCK, 1},     {120, 62, CP_STRUCK, 1}};
  for (unsigned i = 0; i < sizeof cases / sizeof *cases; ++i) {
    compose(cases[i].marked_bpm, i + 100);
    play_to_the_end(0, (CpPace){.bpm = cases[i].played_bpm});
    const CpReception* const got = conduct(cases[i].instrument, cases[i].smoothness);
    cp_check_lateness(&take, got, 4, 0, 0.02);
    cp_check_metronome(got, cases[i].played_bpm);
  }
}

static void stops_with_the_player_and_rejoins_after_a_pause(void** state) {
  (void)state;
  compose(110, 1);
  cp_perform(&take, 0, 16, (CpPace){.bpm = 110});
  cp_perform_rest(&take, 4);
  const CpReception* got = conduct(CP_STRUCK, CP_DEFAULT_SMOOTHNESS);
  assert_string_equal(got->transport, "start stop");
  CP_ASSERT_NEAR(got->stop_s, take.passages[0].end_s + 0.6, 0.6);

  play_to_the_end(16, (CpPace){.bpm = 110});
  got = conduct(CP_STRUCK, CP_DEFAULT_SMOOTHNESS);
  assert_string_equal(got->transport, "start stop 64 continue stop");
  cp_check_lateness(&take, got, 16, 0, 0.1);
}

static void rejoins_within_a_bar_of_a_jump(void** state) {
  (void)state;
  compose(110, 2);
  cp_perform(&take, 0, 24, (CpPace){.bpm = 110});
  play_to_the_end(8, (CpPace){.bpm = 110});
  const CpReception* const got = conduct(CP_STRUCK, CP_DEFAULT_SMOOTHNESS);
  assert_non_null(strstr(got->transport, "continue"));
  cp_check_lateness(&take, got, 12, 0, 0.05);
}

typedef struct {
  double error_s, step; ///< Means over the ticks
} Manner;

static Manner manner_at(double smoothness) {
  const CpReception* const got = conduct(CP_STRUCK, smoothness);
  assert_string_equal(got->transport, "start stop");
  Manner manner = {0};
  for (size_t i = 2; i < got->n_ticks; ++i) {
    const double true_s = cp_passage_seconds(&take.passages[0], got->ticks[i].quarter);
    manner.error_s += fabs(got->ticks[i].seconds - true_s) / (double)got->n_ticks;
    manner.step +=
        fabs(log(cp_reception_bpm(got, i) / cp_reception_bpm(got, i - 1))) / (double)got->n_ticks;
  }
  return manner;
}

static void smoothness_trades_tightness_for_calm(void** state) {
  (void)state;
  compose(110, 3);
  play_to_the_end(0, (CpPace){.bpm = 110, .rubato = 0.2});
  const Manner tight = manner_at(0);
  const Manner usual = manner_at(CP_DEFAULT_SMOOTHNESS);
  const Manner calm = manner_at(1);
  assert_true(tight.error_s < usual.error_s && usual.error_s < calm.error_s);
  assert_true(tight.step > usual.step && usual.step > calm.step);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(holds_a_metronome_s_tempo_after_four_beats_whatever_the_mark),
      cmocka_unit_test(stops_with_the_player_and_rejoins_after_a_pause),
      cmocka_unit_test(rejoins_within_a_bar_of_a_jump),
      cmocka_unit_test(smoothness_trades_tightness_for_calm),
  };
  return cmocka_run_group_tests(tests, NULL, tear_down);
}
