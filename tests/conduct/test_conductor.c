#include "tests/conduct/rehearsal.h"
#include "tests/support/testing.h"

enum {
  N_NOTES = 32,
};

static const CpPace STEADY = {.bpm = 120};
static const CpRehearsal USUAL = {.smoothness = CP_DEFAULT_SMOOTHNESS};

/// A note on every quarter, in 4/4, and a performance of it that opens with half a second's rest.
typedef struct {
  CpNote notes[N_NOTES];
  CpBar bar;
  CpScore score;
  CpPerformance take;
} Piece;

static Piece piece;

static int set_up(void** state) {
  (void)state;
  static const CpTempo tempo = {.bpm = 120};
  piece.bar = (CpBar){.number = 1, .beats = 4, .beat_type = 4};
  piece.score = (CpScore){.notes = piece.notes,
                          .n_notes = N_NOTES,
                          .bars = &piece.bar,
                          .n_bars = 1,
                          .tempos = &tempo,
                          .n_tempos = 1,
                          .end_quarter = N_NOTES};
  for (int i = 0; i < N_NOTES; ++i) {
    piece.notes[i] = (CpNote){.quarter = i, .duration_quarters = 1, .pitch = 60};
  }
  piece.take = (CpPerformance){.score = &piece.score, .seconds = 0.5};
  return 0;
}

static int tear_down(void** state) {
  (void)state;
  cp_performance_clear(&piece.take);
  return 0;
}

static void play_to_the_end(double from_quarter, CpPace pace) {
  cp_perform(&piece.take, from_quarter, N_NOTES, pace);
  cp_perform_rest(&piece.take, 2);
}

static void is_silent_until_the_player_starts(void** state) {
  (void)state;
  cp_perform_rest(&piece.take, 5);
  assert_string_equal(cp_rehearse(&piece.take, USUAL)->transport, "");
}

static void starts_on_the_first_note_and_stops_at_the_end(void** state) {
  (void)state;
  play_to_the_end(0, STEADY);
  const CpReception* const got = cp_rehearse(&piece.take, USUAL);
  assert_string_equal(got->transport, "start stop");
  assert_int_equal(got->n_ticks, N_NOTES * CP_TICKS_PER_QUARTER);
  CP_ASSERT_NEAR(got->ticks[0].seconds, 0.525, 0.01);
  CP_ASSERT_NEAR(got->stop_s, piece.take.passages[0].end_s, 0.01);
  cp_check_lateness(&piece.take, got, 1, 0, 0.02);
}

static void holds_a_metronome_s_tempo_after_four_beats(void** state) {
  (void)state;
  play_to_the_end(0, (CpPace){.bpm = 97});
  const CpReception* const got = cp_rehearse(&piece.take, USUAL);
  assert_int_equal(got->n_ticks, N_NOTES * CP_TICKS_PER_QUARTER);
  cp_check_metronome(got, 97);
}

/// The follower's own tempo takes some notes to leave the mark.
static void lag_in_tempo(CpEstimate* estimate) {
  estimate->bpm += (STEADY.bpm - estimate->bpm) / (1 + 3 * estimate->onset_quarter);
}

static void holds_it_too_when_a_long_first_note_hides_a_slow_tempo(void** state) {
  (void)state;
  const double quarters[] = {0, 1.5, 2, 3.5};
  for (size_t i = 0; i < sizeof quarters / sizeof *quarters; ++i) {
    piece.notes[i].quarter = quarters[i];
  }
  for (int bpm = 61; bpm < 120; bpm += 4) {
    piece.take = (CpPerformance){.score = &piece.score, .seconds = 0.5};
    play_to_the_end(0, (CpPace){.bpm = bpm});
    CpRehearsal rehearsal = USUAL;
    rehearsal.mishear = lag_in_tempo;
    cp_check_metronome(cp_rehearse(&piece.take, rehearsal), bpm);
    cp_performance_clear(&piece.take);
  }
}

static void take_a_note_back(CpEstimate* estimate) {
  if (estimate->onset_quarter == 16 && fabs(estimate->onset_age_s - 0.05) < 0.015) {
    estimate->onset_quarter = 15;
    estimate->next_quarter = 16;
    estimate->onset_age_s += 60 / STEADY.bpm;
  }
}

static void date_a_note_slowly(CpEstimate* estimate) {
  if (estimate->onset_quarter == 16) {
    estimate->onset_age_s = fmax(estimate->onset_age_s, 0.22);
  }
}

static void holds_it_too_when_the_follower_wavers(void** state) {
  (void)state;
  play_to_the_end(0, STEADY);
  CpRehearsal rehearsal = USUAL;
  rehearsal.mishear = take_a_note_back;
  cp_check_metronome(cp_rehearse(&piece.take, rehearsal), STEADY.bpm);
  rehearsal.mishear = date_a_note_slowly;
  cp_check_metronome(cp_rehearse(&piece.take, rehearsal), STEADY.bpm);
}

static void bends_to_rubato_without_a_break(void** state) {
  (void)state;
  play_to_the_end(0, (CpPace){.bpm = 130, .end_bpm = 80, .rubato = 0.15});
  const CpReception* const got = cp_rehearse(&piece.take, USUAL);
  assert_string_equal(got->transport, "start stop");
  cp_check_lateness(&piece.take, got, 0, 0, 0.1);
  size_t n_large_steps = 0;
  for (size_t i = 2; i < got->n_ticks; ++i) {
    const double step = fabs(log(cp_reception_bpm(got, i) / cp_reception_bpm(got, i - 1)));
    assert_true(step < 0.25);
    n_large_steps += step > 0.08;
  }
  assert_true(n_large_steps <= got->n_ticks / 100);
}

static void makes_a_written_change_of_tempo_at_once(void** state) {
  (void)state;
  static const CpTempo tempos[] = {{.bpm = 120}, {.quarter = 16, .seconds = 8, .bpm = 80}};
  piece.score.tempos = tempos;
  piece.score.n_tempos = 2;
  cp_perform(&piece.take, 0, 16, STEADY);
  play_to_the_end(16, (CpPace){.bpm = 80});
  const CpReception* const got = cp_rehearse(&piece.take, USUAL);
  assert_string_equal(got->transport, "start stop");
  cp_check_lateness(&piece.take, got, 16, 0, 0.01);
}

static void learns_a_player_s_habit(void** state) {
  (void)state;
  for (int bar = 0; bar < N_NOTES; bar += 4) { // The third beat always comes 100 ms late
    cp_perform(&piece.take, bar, bar + 2, STEADY);
    cp_perform_rest(&piece.take, 0.1);
    cp_perform(&piece.take, bar + 2, bar + 4, STEADY);
  }
  const CpReception* const got = cp_rehearse(&piece.take, USUAL);
  assert_string_equal(got->transport, "start");
  CP_ASSERT_NEAR(got->ticks[(size_t)2 * CP_TICKS_PER_QUARTER].seconds,
                 piece.take.passages[1].start_s - 0.1, 0.02);
  CP_ASSERT_NEAR(got->ticks[(size_t)(N_NOTES - 2) * CP_TICKS_PER_QUARTER].seconds,
                 piece.take.passages[piece.take.n_passages - 1].start_s, 0.05);
}

/// A free player holds up the third beat of bars 2 and 4 by 1.2 s, and that of bar 6 a little.
static void stops_short_of_a_note_where_the_player_has_held_one_up_before(void** state) {
  (void)state;
  for (int quarter = 0; quarter < N_NOTES; ++quarter) {
    cp_perform_rest(&piece.take, quarter == 6 || quarter == 14 ? 1.2 : quarter == 22 ? 0.15 : 0);
    cp_perform(&piece.take, quarter, quarter + 1, (CpPace){.bpm = 120 + 6 * sin(quarter * 2.4)});
  }
  const CpReception* const got = cp_rehearse(&piece.take, USUAL);
  assert_string_equal(got->transport, "start stop 24 continue stop 56 continue");
  int n_waited = 0;
  for (const CpTick* tick = got->ticks; tick < got->ticks + got->n_ticks; ++tick) {
    if (tick->quarter == 14 || tick->quarter == 22) {
      CP_ASSERT_NEAR(tick->seconds, piece.take.passages[(int)tick->quarter].start_s + 0.025, 0.025);
      n_waited += 1;
    }
  }
  assert_int_equal(n_waited, 2);
}

static void takes_no_tempo_from_a_skip_after_a_lone_note(void** state) {
  (void)state;
  cp_perform(&piece.take, 0, 1, STEADY);
  play_to_the_end(3, STEADY);
  const CpReception* const got = cp_rehearse(&piece.take, USUAL);
  assert_string_equal(got->transport, "start stop 12 continue stop");
  cp_check_lateness(&piece.take, got, 3, 0, 0.05);
}

static double wobble(double smoothness) {
  const CpReception* const got =
      cp_rehearse(&piece.take, (CpRehearsal){.smoothness = smoothness, .jitter_s = 0.02});
  double sum = 0;
  for (size_t i = 1; i < got->n_ticks; ++i) {
    sum += fabs(cp_reception_bpm(got, i) - STEADY.bpm);
  }
  return sum;
}

static void smoothness_calms_it(void** state) {
  (void)state;
  play_to_the_end(0, STEADY);
  assert_true(wobble(1) < wobble(0.5));
  assert_true(wobble(0.5) < wobble(0));
}

static void leads_by_the_latency(void** state) {
  (void)state;
  play_to_the_end(0, STEADY);
  CpRehearsal rehearsal = USUAL;
  rehearsal.lead_s = 0.15;
  const CpReception* const got = cp_rehearse(&piece.take, rehearsal);
  assert_string_equal(got->transport, "start stop");
  cp_check_lateness(&piece.take, got, 4, -0.15, 0.015);
}

static void joins_a_pickup_by_song_position(void** state) {
  (void)state;
  piece.bar.missing_quarters = 3;
  play_to_the_end(0, STEADY);
  const CpReception* const got = cp_rehearse(&piece.take, USUAL);
  assert_string_equal(got->transport, "12 continue stop");
  cp_check_lateness(&piece.take, got, 0, 0, 0.05);
}

static void joins_after_opening_rests(void** state) {
  (void)state;
  piece.score.notes += 6;
  piece.score.n_notes -= 6;
  play_to_the_end(6, STEADY);
  const CpReception* const got = cp_rehearse(&piece.take, USUAL);
  assert_string_equal(got->transport, "24 continue stop");
  cp_check_lateness(&piece.take, got, 6, 0, 0.05);
}

static void joins_a_triplet_on_the_next_sixteenth(void** state) {
  (void)state;
  piece.notes[0].quarter = 1.0 / 3;
  play_to_the_end(0, STEADY);
  const CpReception* const got = cp_rehearse(&piece.take, USUAL);
  assert_string_equal(got->transport, "2 continue stop");
  cp_check_lateness(&piece.take, got, 0.5, 0, 0.01);
}

static void stops_for_a_pause_and_rejoins(void** state) {
  (void)state;
  cp_perform(&piece.take, 0, 8, STEADY);
  cp_perform_rest(&piece.take, 3);
  const CpReception* got = cp_rehearse(&piece.take, USUAL);
  assert_string_equal(got->transport, "start stop");
  CP_ASSERT_NEAR(got->stop_s, piece.take.passages[0].end_s + 0.5, 0.5);

  play_to_the_end(8, STEADY);
  got = cp_rehearse(&piece.take, USUAL);
  assert_string_equal(got->transport, "start stop 32 continue stop");
  cp_check_lateness(&piece.take, got, 8, 0, 0.05);
}

static void jumps_by_stop_position_and_continue(void** state) {
  (void)state;
  cp_perform(&piece.take, 0, 8, STEADY);
  cp_perform(&piece.take, 20, 24, STEADY);
  cp_perform(&piece.take, 0, 6, STEADY);
  play_to_the_end(2, STEADY);
  const CpReception* const got = cp_rehearse(&piece.take, USUAL);
  assert_string_equal(got->transport, "start stop 80 continue stop start stop 8 continue stop");
  cp_check_lateness(&piece.take, got, 2, 0, 0.07);
}

static const CpPace SLOW = {.bpm = 80};

static void rolls_through_a_brief_leap_late_in_a_run(void** state) {
  (void)state;
  cp_perform(&piece.take, 0, 28, SLOW);
  cp_perform(&piece.take, 4, 5, SLOW);
  play_to_the_end(29, SLOW);
  assert_string_equal(cp_rehearse(&piece.take, USUAL)->transport, "start stop");
}

static void waits_for_proof_of_a_late_leap_unless_it_is_a_shortcut(void** state) {
  (void)state;
  cp_perform(&piece.take, 0, 28, SLOW);
  play_to_the_end(8, SLOW);
  assert_string_equal(cp_rehearse(&piece.take, USUAL)->transport, "start stop 38 continue stop");

  piece.score.shortcuts = &(CpShortcut){.from_quarter = 28, .to_quarter = 8};
  piece.score.n_shortcuts = 1;
  assert_string_equal(cp_rehearse(&piece.take, USUAL)->transport, "start stop 32 continue stop");
}

static void coasts_through_a_short_loss_of_estimates(void** state) {
  (void)state;
  play_to_the_end(0, STEADY);
  CpRehearsal rehearsal = USUAL;
  rehearsal.deaf_s = 5;
  rehearsal.hearing_s = 5.8;
  const CpReception* const got = cp_rehearse(&piece.take, rehearsal);
  assert_string_equal(got->transport, "start stop");
  cp_check_lateness(&piece.take, got, 4, 0, 0.01);
}

static void stops_in_a_long_loss_of_estimates(void** state) {
  (void)state;
  play_to_the_end(0, STEADY);
  CpRehearsal rehearsal = USUAL;
  rehearsal.deaf_s = 5;
  rehearsal.hearing_s = INFINITY;
  CP_ASSERT_NEAR(cp_rehearse(&piece.take, rehearsal)->stop_s, 6, 0.03);
  rehearsal.hearing_s = 8.9; // Too long after quarter 16 to join on it
  assert_string_equal(cp_rehearse(&piece.take, rehearsal)->transport,
                      "start stop 68 continue stop");
}

static void finishing_stops_it_at_once_and_for_good(void** state) {
  (void)state;
  play_to_the_end(0, STEADY);
  CpRehearsal rehearsal = USUAL;
  rehearsal.finish_s = 3;
  const CpReception* const got = cp_rehearse(&piece.take, rehearsal);
  assert_string_equal(got->transport, "start stop");
  CP_ASSERT_NEAR(got->stop_s, 3, 0);
}

static void random_rehearsals_are_orderly_at_any_period(void** state) {
  (void)state;
  static CpReception by_hops;
  for (unsigned seed = 0; seed < 20; ++seed) {
    CpRandom random = cp_random(seed);
    for (int i = 0; i < 5; ++i) {
      const int from = cp_random_below(&random, N_NOTES - 4);
      cp_perform(&piece.take, from, from + 1 + cp_random_below(&random, 4),
                 (CpPace){.bpm = 40 + cp_random_below(&random, 260), .rubato = 0.3});
      cp_perform_rest(&piece.take, cp_random_below(&random, 2));
    }
    CpRehearsal rehearsal = {.smoothness = cp_random_uniform(&random),
                             .lead_s = 0.3 * cp_random_uniform(&random) - 0.1,
                             .jitter_s = 0.03};
    by_hops = *cp_rehearse(&piece.take, rehearsal);
    rehearsal.step_frames = 16;
    assert_true(by_hops.n_ticks > 0);
    assert_memory_equal(cp_rehearse(&piece.take, rehearsal), &by_hops, sizeof by_hops);
    tear_down(NULL);
    set_up(NULL);
  }
}

static void refuses_options_out_of_range(void** state) {
  (void)state;
  const CpConductorOptions wrong[] = {{0, 0.5}, {48000, -0.1}, {48000, 1.1}, {48000, NAN}};
  for (size_t i = 0; i < sizeof wrong / sizeof *wrong; ++i) {
    CpConductor* conductor = NULL;
    assert_int_equal(cp_conductor_new(&piece.score, &wrong[i], &conductor, NULL), CP_ERR_ARGUMENT);
  }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(is_silent_until_the_player_starts),
      TEST(starts_on_the_first_note_and_stops_at_the_end),
      TEST(holds_a_metronome_s_tempo_after_four_beats),
      TEST(holds_it_too_when_a_long_first_note_hides_a_slow_tempo),
      TEST(holds_it_too_when_the_follower_wavers),
      TEST(bends_to_rubato_without_a_break),
      TEST(makes_a_written_change_of_tempo_at_once),
      TEST(learns_a_player_s_habit),
      TEST(stops_short_of_a_note_where_the_player_has_held_one_up_before),
      TEST(takes_no_tempo_from_a_skip_after_a_lone_note),
      TEST(smoothness_calms_it),
      TEST(leads_by_the_latency),
      TEST(joins_a_pickup_by_song_position),
      TEST(joins_after_opening_rests),
      TEST(joins_a_triplet_on_the_next_sixteenth),
      TEST(stops_for_a_pause_and_rejoins),
      TEST(jumps_by_stop_position_and_continue),
      TEST(coasts_through_a_short_loss_of_estimates),
      TEST(rolls_through_a_brief_leap_late_in_a_run),
      TEST(waits_for_proof_of_a_late_leap_unless_it_is_a_shortcut),
      TEST(stops_in_a_long_loss_of_estimates),
      TEST(finishing_stops_it_at_once_and_for_good),
      TEST(random_rehearsals_are_orderly_at_any_period),
      TEST(refuses_options_out_of_range),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
