// The accompanist's timing, note by note, with an ideal follower.
#include "tests/conduct/duet.h"
#include "tests/conduct/rehearsal.h"
#include "tests/support/sketch.h"
#include "tests/support/testing.h"

enum {
  RATE = CP_REHEARSAL_RATE,
  HOP = RATE / CP_HOPS_PER_S,
  // The soloist has a note on each quarter, at 120. The accompaniment has a key for each eighth.
  QUARTERS = 32,
  KEY = 30,
  VELOCITY = 80,
};

static const double HEARING_S = 0.03; // The ideal follower's, at the most
static const double SOUNDING_DB = -20;
static const double SILENT_DB = -60;

static CpScore* score;
static CpScore* solo;
static CpRehearsals* rehearsals;
static CpDuet* duet;
static CpPerformance take;
static double louder_db; ///< Of the soloist
static double going_bpm; ///< If set, the follower knows only this tempo, and not each note's
static double lead_s;

static void new_take(void) {
  cp_performance_clear(&take);
  take = (CpPerformance){.score = solo, .seconds = 0.5};
}

static int tear_down(void** state) {
  (void)state;
  new_take();
  cp_duet_free(duet);
  cp_rehearsals_free(rehearsals);
  cp_score_free(solo);
  cp_score_free(score);
  return 0;
}

/// The soloist rests from `rest_quarter` on, and the accompaniment plays eighths up to `quarters`.
static void compose(int rest_quarter, double quarters) {
  CpSketch sketch = {.bpm = 120, .beats = 4};
  for (int quarter = 0; quarter < rest_quarter; ++quarter) {
    cp_sketch_note(&sketch, quarter, 1, 100 + (quarter > 0 ? quarter - 1 : 0) % 7);
  }
  sketch.channel = 1;
  for (int eighth = 0; eighth < 2 * quarters; ++eighth) {
    cp_sketch_note(&sketch, eighth / 2.0, eighth + 1 < 2 * quarters ? 0.5 : 1, KEY + eighth);
  }
  score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  assert_int_equal(cp_score_select(score, (int[]){0}, 1, &solo, NULL), CP_OK);
  assert_int_equal(cp_rehearsals_new(solo, &rehearsals, NULL), CP_OK);
  duet = cp_duet_new_rehearsed(score, &rehearsals, RATE);
  louder_db = going_bpm = lead_s = 0;
  new_take();
}

static void play(double from_quarter, double to_quarter, double bpm) {
  cp_perform(&take, from_quarter, to_quarter, (CpPace){.bpm = bpm});
}

/// The soloist sounds during the passages, and is silent between them.
static CpEstimate estimate_at(uint64_t frame) {
  CpEstimate estimate = cp_ideal_estimate(&take, frame, 0);
  const double seconds = (double)frame / RATE;
  estimate.bpm = going_bpm > 0 ? going_bpm : estimate.bpm;
  estimate.level_db = SILENT_DB;
  for (const CpPassage* at = take.passages; at < take.passages + take.n_passages; ++at) {
    if (seconds > at->start_s && seconds < at->end_s) {
      estimate.level_db = SOUNDING_DB + louder_db;
      estimate.state = estimate.state == CP_PAUSED ? CP_FOLLOWING : estimate.state;
    }
  }
  return estimate;
}

static void run_with(double seconds, void (*mishear)(CpEstimate*)) {
  cp_test_set_lead(duet->engine, lead_s);
  while ((double)duet->frame < seconds * RATE) {
    cp_duet_advance(duet, duet->frame + HOP);
    CpEstimate estimate = estimate_at(duet->frame);
    if (mishear) {
      mishear(&estimate);
    }
    cp_engine_hear(duet->engine, &estimate);
  }
}

static void run_until(double seconds) {
  run_with(seconds, NULL);
}

static size_t rehearse(void) {
  for (uint64_t frame = HOP; (double)frame < take.seconds * RATE; frame += HOP) {
    const CpEstimate estimate = estimate_at(frame);
    cp_rehearsals_hear(rehearsals, &estimate, (double)frame / RATE);
  }
  new_take();
  return cp_rehearsals_end_take(rehearsals);
}

static const CpStroke* stroke_at(double quarter) {
  const CpStroke* const stroke = cp_duet_find(duet, KEY + (int)(2 * quarter), 0);
  assert_non_null(stroke);
  return stroke;
}

/// How long after a passage's reaching a place the accompaniment sounds there.
static double late_s(size_t passage, double quarter) {
  return stroke_at(quarter)->seconds + lead_s -
         cp_passage_seconds(&take.passages[passage], quarter);
}

static void is_on_the_beat_with_a_metronome_whatever_the_latency(void** state) {
  for (int ms = 0; ms <= 300; ms += 100) {
    if (ms > 0) {
      tear_down(state);
    }
    compose(QUARTERS, QUARTERS);
    lead_s = ms / 1000.0;
    play(0, QUARTERS, 97);
    run_until(take.seconds);
    assert_int_equal(duet->n_strokes, 2 * QUARTERS);
    for (int eighth = 8; eighth < 2 * QUARTERS; ++eighth) {
      CP_ASSERT_NEAR(late_s(0, eighth / 2.0), 0, 0.005);
    }
  }
}

/// Each note is longer or shorter than the last, and the one on quarter 15 lasts `hold_s`.
static void play_freely(double bpm, double hold_s) {
  going_bpm = bpm;
  for (int quarter = 0; quarter < QUARTERS; ++quarter) {
    play(quarter, quarter + 1, quarter == 15 ? 60 / hold_s : bpm * (1 + 0.12 * sin(quarter * 2.4)));
  }
}

static void waits_for_a_free_soloist_on_a_held_chord(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  play_freely(120, 0.5);
  take.n_passages = 16;
  take.seconds = take.passages[15].end_s + 1.5;
  play(16, QUARTERS, 120);
  run_until(take.seconds);
  assert_int_equal(duet->n_strokes, 2 * QUARTERS);
  for (size_t quarter = 0; quarter <= 16; ++quarter) {
    CP_ASSERT_NEAR(late_s(quarter, (double)quarter), HEARING_S / 2, HEARING_S / 2 + 0.001);
  }
  CP_ASSERT_NEAR(stroke_at(15.5)->end_s, stroke_at(16)->seconds, 0.001);
}

static void strikes_nothing_twice_when_a_steady_soloist_stops(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  play(0, 16, 120);
  cp_perform_rest(&take, 6);
  play(16, QUARTERS, 120);
  run_until(take.passages[1].start_s);
  assert_int_equal(duet->n_strokes, 2 * 16 + 1);
  assert_true(cp_duet_is_silent(duet));
  run_until(take.seconds);
  assert_int_equal(duet->n_strokes, 2 * QUARTERS);
  CP_ASSERT_NEAR(late_s(1, 16.5), 0, 0.02);
}

static void ends_its_chord_when_no_estimate_comes_any_more(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  play_freely(120, 0.5);
  run_until(4.2);
  assert_false(cp_duet_is_silent(duet));
  for (int hop = 0; hop < 55; ++hop) {
    cp_duet_advance(duet, duet->frame + HOP);
  }
  assert_true(cp_duet_is_silent(duet));
}

static void waits_for_a_late_note_before_a_rest_although_it_doubles_that(void** state) {
  (void)state;
  compose(16, QUARTERS);
  for (size_t i = cp_score_find_note(score, 15); i < cp_score_find_note(score, 15.1); ++i) {
    ((CpNote*)score->notes)[i].pitch = KEY + 30;
  }
  cp_duet_free(duet);
  duet = cp_duet_new(score, NULL, RATE);
  play_freely(120, 0.5);
  take.n_passages = 15;
  take.seconds = take.passages[14].end_s + 1;
  play(15, 16, 120);
  run_until(take.seconds);
  CP_ASSERT_NEAR(late_s(15, 15), HEARING_S / 2, HEARING_S / 2 + 0.001);
}

static void plays_a_passage_again_when_the_soloist_goes_back(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  play(0, 8, 120);
  play(4, 12, 120);
  play(24, QUARTERS, 120);
  run_until(take.seconds);
  const double again_s = take.passages[1].start_s;
  CP_ASSERT_NEAR(cp_duet_find(duet, KEY + 2 * 4, again_s)->seconds, again_s, HEARING_S + 0.001);
  assert_null(cp_duet_find(duet, KEY + 2 * 20, 0));
  CP_ASSERT_NEAR(late_s(2, 24), 0, HEARING_S + 0.001);
}

static void ends_the_last_chord_when_the_soloist_lets_go(void** state) {
  const double lengths_s[] = {0.3, 2.5};
  for (int i = 0; i < 2; ++i) {
    if (i > 0) {
      tear_down(state);
    }
    compose(QUARTERS, QUARTERS - 0.5);
    play(0, QUARTERS, 120);
    take.passages[0].end_s += lengths_s[i] - 0.5;
    run_until(take.seconds + 4);
    CP_ASSERT_NEAR(stroke_at(QUARTERS - 1)->end_s, take.passages[0].end_s + 0.03, 0.03);
  }
}

static void goes_on_from_a_fermata_when_the_soloist_lets_go(void** state) {
  const double lengths_s[] = {0.6, 2.5};
  for (int i = 0; i < 2; ++i) {
    if (i > 0) {
      tear_down(state);
    }
    compose(8, 16);
    ((CpNote*)score->notes)[cp_score_find_note(score, 7.5)].signs = CP_NOTE_FERMATA;
    play(0, 8, 120);
    take.passages[0].end_s += lengths_s[i] - 0.5;
    run_until(take.seconds + 8);
    const double release_s = take.passages[0].end_s;
    CP_ASSERT_NEAR(stroke_at(7.5)->end_s, release_s + 0.03, 0.03);
    CP_ASSERT_NEAR(stroke_at(8)->seconds, release_s + 0.03, 0.03);
    CP_ASSERT_NEAR(stroke_at(12)->seconds, release_s + 2, 0.03);
  }
}

static void returns_to_the_tempo_after_a_ritardando(void** state) {
  (void)state;
  compose(20, QUARTERS);
  play(0, 12, 100);
  cp_perform(&take, 12, 20, (CpPace){100, .end_bpm = 55});
  run_until(take.seconds + 12);
  CP_ASSERT_NEAR(late_s(1, 19.5), 0, 0.07); // The last note is not cut short
  CP_ASSERT_NEAR(stroke_at(30)->seconds - stroke_at(22)->seconds, 8 * 0.6, 0.05);
}

static void follows_the_page_s_ritardando_where_it_plays_alone(void** state) {
  (void)state;
  static const CpDirection page[] = {{16, CP_TEMPO_RAMP, 0.5}, {24, CP_A_TEMPO, 1}};
  compose(8, QUARTERS);
  cp_duet_free(duet);
  CpScore marked = *score;
  marked.directions = page;
  marked.n_directions = 2;
  duet = cp_duet_new(&marked, NULL, RATE);
  play(0, 8, 100);
  run_until(25);
  CP_ASSERT_NEAR(stroke_at(15)->seconds - stroke_at(14)->seconds, 0.6, 0.005);
  CP_ASSERT_NEAR(stroke_at(24)->seconds - stroke_at(23)->seconds, 1.1, 0.05);
  CP_ASSERT_NEAR(stroke_at(26)->seconds - stroke_at(25)->seconds, 0.6, 0.005);
}

static void plays_louder_and_softer_with_the_soloist_within_limits(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  play(0, QUARTERS, 120);
  run_until(8.5);
  louder_db = 6;
  run_until(11.5);
  louder_db = -30;
  run_until(take.seconds);
  assert_int_equal(stroke_at(15)->velocity, VELOCITY);
  assert_in_range(stroke_at(21)->velocity, VELOCITY + 5, VELOCITY + 20);
  assert_in_range(stroke_at(28)->velocity, VELOCITY * 7 / 10, VELOCITY - 15);
}

static void anticipates_rehearsed_rubato_at_today_s_tempo_but_waits_at_a_hold(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  play_freely(120, 1.5);
  assert_int_equal(rehearse(), QUARTERS - 1);
  lead_s = 0.05;
  play_freely(100, 2.3);
  run_until(take.seconds);
  for (size_t quarter = 4; quarter < 15; ++quarter) {
    CP_ASSERT_NEAR(late_s(quarter, (double)quarter), 0, 0.025);
    CP_ASSERT_NEAR(late_s(quarter, (double)quarter + 0.5), 0, 0.015);
  }
  CP_ASSERT_NEAR(late_s(16, 16), lead_s + HEARING_S / 2, HEARING_S / 2 + 0.001);
}

static void trusts_today_s_playing_over_rehearsals_that_it_belies(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  play_freely(120, 0.5);
  rehearse();
  lead_s = 0.05;
  play(0, QUARTERS, 120);
  run_until(take.seconds);
  for (int quarter = 8; quarter < QUARTERS; ++quarter) {
    CP_ASSERT_NEAR(late_s(0, quarter), 0, 0.015);
  }
}

static void learns_nothing_from_stops_and_restarts(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  play(0, 8, 120);
  cp_perform_rest(&take, 3);
  play(8, 14, 120);
  play(14, 17, 60); // It falters, and goes back
  play(12, 14, 120);
  play(20, QUARTERS, 120);
  rehearse();
  size_t count = 0;
  const CpRehearsedOnset* const onsets = cp_rehearsals_onsets(rehearsals, &count);
  assert_int_equal(count, QUARTERS);
  for (size_t i = 0; i < count; ++i) {
    const bool is_timed = i != 7 && (i < 11 || i == 13 || i >= 20) && i + 1 < count;
    assert_int_equal(onsets[i].n_paces, is_timed);
    CP_ASSERT_NEAR(onsets[i].paces[0], is_timed ? 0.5 : 0, 0.001);
  }
}

static void keeps_the_latest_takes_at_the_last_tempo(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  for (int i = 0; i <= CP_REMEMBERED_TAKES; ++i) {
    play_freely(120 - 5 * i, (i == 0 ? 90.0 : 60.0) / (120 - 5 * i));
    rehearse();
  }
  const CpRehearsedOnset* const held = &cp_rehearsals_onsets(rehearsals, &(size_t){0})[15];
  assert_int_equal(held->n_paces, CP_REMEMBERED_TAKES);
  for (int i = 0; i < CP_REMEMBERED_TAKES; ++i) {
    CP_ASSERT_NEAR(held->paces[i], 60.0 / (120 - 5 * CP_REMEMBERED_TAKES), 0.01);
  }
}

/// The first note's slow attack is taken for the second too, until that really comes.
static void hear_first_note_twice(CpEstimate* estimate) {
  if (estimate->state == CP_FOLLOWING && estimate->onset_quarter == 0 &&
      estimate->onset_age_s > 0.1) {
    *estimate = (CpEstimate){estimate->frame,    CP_FOLLOWING,
                             .quarter = 1,       .bpm = 160,
                             .confidence = 1,    .level_db = SOUNDING_DB,
                             .onset_quarter = 1, .onset_age_s = estimate->onset_age_s - 0.08,
                             .next_quarter = 2};
  }
}

static void does_not_race_when_an_opening_note_is_heard_twice(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  play(0, QUARTERS, 110);
  for (int hop = 1; hop < 400; ++hop) {
    run_with(hop / 100.0, hear_first_note_twice);
    assert_true(duet->tick.quarter < fmax(hop / 100.0 - 0.5, 0) * 110 / 60 + 0.25);
  }
  CP_ASSERT_NEAR(late_s(0, 1), 0, 0.06);
  assert_string_equal(duet->transport, "start");
}

/// The note after the breath is heard from its faint start, 80 ms before it sounds.
static void hear_a_faint_start(CpEstimate* estimate) {
  const double early_s = take.passages[16].start_s - (double)estimate->frame / RATE;
  if (early_s > 0 && early_s < 0.08) {
    *estimate = estimate_at(estimate->frame + RATE / 10);
    estimate->frame -= RATE / 10;
    estimate->level_db = SOUNDING_DB - 30;
  }
}

static void waits_until_a_faint_start_sounds(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  play_freely(120, 0.5);
  take.n_passages = 16;
  take.seconds = take.passages[15].end_s + 0.5;
  play(16, QUARTERS, 120);
  run_with(take.seconds, hear_a_faint_start);
  CP_ASSERT_NEAR(late_s(16, 16), HEARING_S / 2, HEARING_S / 2 + 0.001);
}

/// Each note ends 0.1 s before the next.
static void tongue(CpEstimate* estimate) {
  for (const CpPassage* at = take.passages; at < take.passages + take.n_passages; ++at) {
    const double early_s = at->start_s - (double)estimate->frame / RATE;
    estimate->level_db = early_s > 0 && early_s < 0.1 ? SILENT_DB : estimate->level_db;
  }
}

static void strikes_on_a_tongued_attack_before_its_pitch_is_heard(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  play_freely(120, 1.5);
  run_with(take.seconds, tongue);
  assert_int_equal(duet->n_strokes, 2 * QUARTERS);
  for (size_t quarter = 6; quarter < QUARTERS; ++quarter) {
    CP_ASSERT_NEAR(late_s(quarter, (double)quarter), 0.005, 0.0051);
  }
}

/// As with a consonant, the level is back 70 ms before the pitch.
static void tongue_early(CpEstimate* estimate) {
  estimate->frame += RATE * 7 / 100;
  tongue(estimate);
  estimate->frame -= RATE * 7 / 100;
}

static void strikes_on_no_attack_where_those_are_not_borne_out(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  play_freely(120, 1.5);
  run_with(take.seconds, tongue_early);
  for (size_t quarter = 0; quarter < QUARTERS; ++quarter) {
    CP_ASSERT_NEAR(late_s(quarter, (double)quarter), HEARING_S - 0.005, 0.0051);
  }
}

static void cough_late(CpEstimate* estimate) {
  tongue(estimate);
  if (fabs((double)estimate->frame / RATE - (take.passages[15].end_s + 1.5)) < 0.1) {
    estimate->level_db = SOUNDING_DB;
  }
}

static void takes_no_cough_in_a_pause_for_the_next_note(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  play_freely(120, 0.5);
  take.n_passages = 16;
  run_with(take.passages[15].end_s + 2, cough_late);
  assert_int_equal(duet->n_strokes, 2 * 16);
}

static void be_unsure_far_on(CpEstimate* estimate) {
  estimate->confidence = estimate->onset_quarter >= 20 && estimate->onset_quarter < 26 ? 0.6 : 1;
}

static void takes_a_far_leap_only_when_the_follower_is_sure(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  play(0, 4, 120);
  play(20, QUARTERS, 120);
  run_with(take.seconds, be_unsure_far_on);
  assert_string_equal(duet->transport, "start stop 104 continue");
  assert_null(cp_duet_find(duet, KEY + 2 * 25, 0));
  CP_ASSERT_NEAR(late_s(1, 26), 0, HEARING_S + 0.001);
}

static void waits_again_when_the_follower_takes_a_start_back(void** state) {
  (void)state;
  compose(QUARTERS, QUARTERS);
  play(0, 1, 120);
  run_until(0.7);
  new_take();
  take.seconds = 3;
  play(0, 8, 120);
  run_until(0.75);
  assert_string_equal(duet->transport, "start stop");
  assert_true(cp_duet_is_silent(duet));
  run_until(4);
  assert_string_equal(duet->transport, "start stop start");
  CP_ASSERT_NEAR(cp_duet_find(duet, KEY, 1)->seconds, 3, HEARING_S + 0.001);
}

int main(void) {
#define TEST(name) cmocka_unit_test_teardown(name, tear_down)
  const struct CMUnitTest tests[] = {
      TEST(is_on_the_beat_with_a_metronome_whatever_the_latency),
      TEST(waits_for_a_free_soloist_on_a_held_chord),
      TEST(strikes_nothing_twice_when_a_steady_soloist_stops),
      TEST(ends_its_chord_when_no_estimate_comes_any_more),
      TEST(waits_for_a_late_note_before_a_rest_although_it_doubles_that),
      TEST(plays_a_passage_again_when_the_soloist_goes_back),
      TEST(ends_the_last_chord_when_the_soloist_lets_go),
      TEST(goes_on_from_a_fermata_when_the_soloist_lets_go),
      TEST(returns_to_the_tempo_after_a_ritardando),
      TEST(follows_the_page_s_ritardando_where_it_plays_alone),
      TEST(plays_louder_and_softer_with_the_soloist_within_limits),
      TEST(anticipates_rehearsed_rubato_at_today_s_tempo_but_waits_at_a_hold),
      TEST(trusts_today_s_playing_over_rehearsals_that_it_belies),
      TEST(learns_nothing_from_stops_and_restarts),
      TEST(keeps_the_latest_takes_at_the_last_tempo),
      TEST(does_not_race_when_an_opening_note_is_heard_twice),
      TEST(waits_until_a_faint_start_sounds),
      TEST(strikes_on_a_tongued_attack_before_its_pitch_is_heard),
      TEST(strikes_on_no_attack_where_those_are_not_borne_out),
      TEST(takes_no_cough_in_a_pause_for_the_next_note),
      TEST(takes_a_far_leap_only_when_the_follower_is_sure),
      TEST(waits_again_when_the_follower_takes_a_start_back),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
