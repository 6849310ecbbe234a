// Steering a receiver that does exactly as it is told.
#include "remote/osc/musescore.h"
#include "tests/harness.h"

static const double HOP_S = 570.0 / 44100;

// A quarter a second at first, and two from the 1000th on.
static const CpTempo TEMPOS[] = {{0, 0, 60}, {1000, 1000, 120}};
static const CpScore SCORE = {.tempos = TEMPOS, .n_tempos = 2, .end_quarter = 1200};

typedef struct {
  CpMuseScore steering;
  CpMuseScoreOrders orders;
  int n_toggles;
  double seconds;
  double clock_s, receiver_s; ///< Their positions, in written time
} Duet;

static Duet duet_at(double quarter) {
  const double written_s = cp_score_seconds(&SCORE, quarter);
  return (Duet){cp_musescore_at(&SCORE, quarter), .clock_s = written_s, .receiver_s = written_s};
}

/// Runs the clock at `speed` times the written tempo; at 0 it is stopped.
static void play(Duet* duet, double speed, double seconds) {
  for (long hop = 0; hop < lround(seconds / HOP_S); ++hop) {
    duet->seconds += HOP_S;
    duet->clock_s += speed * HOP_S;
    duet->receiver_s += duet->orders.playing ? HOP_S * duet->orders.percent / 100 : 0;
    const double quarter = cp_score_quarter(&SCORE, duet->clock_s);
    const CpPhase phase = {true, speed > 0, quarter, speed * cp_score_bpm(&SCORE, quarter)};
    const CpMuseScoreOrders orders = cp_musescore_steer(&duet->steering, &phase, duet->seconds);
    duet->n_toggles += orders.playing != duet->orders.playing;
    duet->orders = orders;
    if (orders.playing) {
      assert_in_range(orders.percent, 10, 300);
    }
  }
}

static void rounding_never_adds_up(void** state) {
  (void)state;
  static const double speeds[] = {0.334, 1.0049, 1.7777};
  for (size_t i = 0; i < CP_COUNT(speeds); ++i) {
    Duet duet = duet_at(0);
    play(&duet, speeds[i], 600);
    CP_ASSERT_NEAR(duet.receiver_s, duet.clock_s, 0.005);
    CP_ASSERT_NEAR(duet.orders.percent, 100 * speeds[i], 1);
    assert_int_equal(duet.n_toggles, 1);
  }
}

static void it_waits_through_a_pause(void** state) {
  (void)state;
  Duet duet = duet_at(100);
  play(&duet, 0, 1);
  assert_int_equal(duet.n_toggles, 0);
  play(&duet, 1, 5);
  play(&duet, 0, 5);
  assert_false(duet.orders.playing);
  CP_ASSERT_NEAR(duet.receiver_s, duet.clock_s, 0.11);
  play(&duet, 0.8, 3);
  CP_ASSERT_NEAR(duet.receiver_s, duet.clock_s, 0.005);
  assert_int_equal(duet.n_toggles, 3);
}

static void it_hurries_after_a_skip_and_waits_after_a_repeat(void** state) {
  (void)state;
  Duet duet = duet_at(0);
  duet.clock_s += 10;
  play(&duet, 1, 1);
  assert_int_equal(duet.orders.percent, 300);
  play(&duet, 1, 8);
  CP_ASSERT_NEAR(duet.receiver_s, duet.clock_s, 0.005);
  duet.clock_s -= 10;
  play(&duet, 1, 9);
  assert_false(duet.orders.playing);
  play(&duet, 1, 4);
  CP_ASSERT_NEAR(duet.receiver_s, duet.clock_s, 0.005);
  assert_int_equal(duet.n_toggles, 3);
}

static void it_is_stopped_just_before_it_would_stop_itself(void** state) {
  (void)state;
  Duet duet = duet_at(1190);
  play(&duet, 1, 10);
  assert_int_equal(duet.n_toggles, 2);
  CP_ASSERT_NEAR(cp_score_seconds(&SCORE, SCORE.end_quarter) - duet.receiver_s, 0.15, 0.1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(rounding_never_adds_up),
      cmocka_unit_test(it_waits_through_a_pause),
      cmocka_unit_test(it_hurries_after_a_skip_and_waits_after_a_repeat),
      cmocka_unit_test(it_is_stopped_just_before_it_would_stop_itself),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
