#include "conduct/clock.h"
#include "tests/conduct/transcript.h"
#include "tests/support/testing.h"

static CpScore score_of(const CpBar* bars, size_t n_bars) {
  return (CpScore){.bars = bars, .n_bars = n_bars};
}

static int song_position(const CpScore* score, int64_t sixteenths) {
  const CpClockEvent event =
      cp_clock_event(score, CP_CLOCK_POSITION, sixteenths * CP_TICKS_PER_SIXTEENTH, 0);
  assert_int_equal(event.n_midi, 3);
  assert_int_equal(event.midi[0], 0xF2);
  assert_true(event.midi[1] < 128 && event.midi[2] < 128);
  return cp_song_position(&event);
}

static void song_position_is_exact_within_14_bits(void** state) {
  (void)state;
  const CpScore score = score_of(&(CpBar){.number = 1, .beats = 3, .beat_type = 4}, 1);
  assert_int_equal(song_position(&score, 0), 0);
  assert_int_equal(song_position(&score, 130), 130);
  assert_int_equal(song_position(&score, 16383), 16383);
}

static void song_position_keeps_bar_lines_past_14_bits(void** state) {
  (void)state;
  for (int beats = 1; beats <= 13; ++beats) {
    const CpScore score = score_of(&(CpBar){.number = 1, .beats = beats, .beat_type = 8}, 1);
    const int phrase = 16 * 2 * beats;
    for (int sixteenths = 16384; sixteenths < 100000; sixteenths += 997) {
      assert_int_equal(song_position(&score, sixteenths) % phrase, sixteenths % phrase);
    }
  }
}

static void beats_follow_the_meter_from_a_pickup(void** state) {
  (void)state;
  const CpBar bars[] = {
      {0, 2, 0, 3, 4, 0}, {1, 0, 1, 3, 4, 1}, {4, 0, 2, 3, 8, 2}, {5.5, 0, 3, 2, 2, 3}};
  const CpScore score = score_of(bars, 4);
  const struct {
    double quarter;
    int bar, beat;
  } beats[] = {{0, 0, 3},   {1, 1, 1}, {2, 1, 2},   {3, 1, 3},  {4, 2, 1},
               {4.5, 2, 2}, {5, 2, 3}, {5.5, 3, 1}, {7.5, 3, 2}};
  assert_int_equal((int)cp_clock_ticks(&score, 0), 2 * CP_TICKS_PER_QUARTER);
  int64_t tick = (int64_t)cp_clock_ticks(&score, 0);
  for (size_t i = 0; i < sizeof beats / sizeof *beats; ++i, ++tick) {
    while (!cp_clock_is_beat(&score, tick)) {
      ++tick;
    }
    const CpClockEvent event = cp_clock_event(&score, CP_CLOCK_BEAT, tick, 0);
    CP_ASSERT_NEAR(event.quarter, beats[i].quarter, 1e-9);
    assert_int_equal(event.bar, beats[i].bar);
    assert_int_equal(event.beat, beats[i].beat);
    assert_int_equal(event.n_midi, 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(song_position_is_exact_within_14_bits),
      cmocka_unit_test(song_position_keeps_bar_lines_past_14_bits),
      cmocka_unit_test(beats_follow_the_meter_from_a_pickup),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
