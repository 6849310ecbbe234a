// The conductor and the accompanist with an ideal follower: rests, entries, commands and fermatas.
#include "tests/conduct/duet.h"
#include "tests/conduct/rehearsal.h"
#include "tests/support/sketch.h"
#include "tests/support/testing.h"

#include <string.h>

enum {
  RATE = CP_REHEARSAL_RATE,
  HOP = RATE / CP_HOPS_PER_S,
  // The soloist plays from 8 to 16 and from 24 to 32. The accompaniment has a key for each quarter.
  QUARTERS = 36,
  KEY = 44,
  DOWNBEAT_CLICK = 37,
  CLICK = 42,
};

static const double HEARING_S = 0.045; // From a note to the first tick after a wait, at the most

static CpScore* score;
static CpDuet* duet;
static CpPerformance take;

static int tear_down(void** state) {
  (void)state;
  cp_performance_clear(&take);
  cp_duet_free(duet);
  cp_score_free(score);
  return 0;
}

/// At 120, so a quarter is half a second. A `fermata` of -1 is none.
static void compose(double entry, double fermata) {
  CpSketch sketch = {.bpm = 120, .beats = 4};
  cp_sketch_note(&sketch, entry, 9 - entry, 84);
  cp_sketch_enter(&sketch, 9, "D6:1 E6 F6 G6 A6 B6 C7 r:8 C6:1 D6 E6 F6 G6 A6 B6 C7");
  sketch.channel = 1;
  for (int quarter = 0; quarter < QUARTERS; ++quarter) {
    cp_sketch_note(&sketch, quarter == 8 ? entry : quarter, quarter == 8 ? 0.1 : 1, KEY + quarter);
  }
  score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  for (size_t i = 0; i < score->n_notes; ++i) {
    ((CpNote*)score->notes)[i].signs = score->notes[i].quarter == fermata ? CP_NOTE_FERMATA : 0;
  }
  duet = cp_duet_new(score, NULL, RATE);
  take = (CpPerformance){.score = duet->repertoire.solos[0]};
}

static void play_at(double seconds, double from_quarter, double to_quarter, double bpm) {
  take.seconds = seconds;
  cp_perform(&take, from_quarter, to_quarter, (CpPace){.bpm = bpm});
}

static void run_until(double seconds) {
  while ((double)duet->frame < seconds * RATE) {
    cp_duet_advance(duet, duet->frame + HOP);
    const CpEstimate estimate = cp_ideal_estimate(&take, duet->frame, 0);
    cp_engine_hear(duet->engine, &estimate);
  }
}

/// When the accompaniment first played a quarter's key, or -1.
static double played_s(int quarter) {
  const CpStroke* const stroke = cp_duet_find(duet, KEY + quarter, 0);
  return stroke ? stroke->seconds : -1;
}

static void counts_in_plays_the_introduction_and_waits(void** state) {
  (void)state;
  compose(8, -1);
  cp_test_start(duet->engine, 1, 100);
  run_until(20);
  assert_string_equal(duet->transport, "start stop");
  assert_int_equal(duet->n_strokes, 4 + 8);
  for (int i = 0; i < 12; ++i) {
    assert_int_equal(duet->strokes[i].key, i == 0 ? DOWNBEAT_CLICK : i < 4 ? CLICK : KEY + i - 4);
    CP_ASSERT_NEAR(duet->strokes[i].seconds, 0.6 * i, 1.5 / RATE);
  }
  play_at(20, 8, 16, 120);
  run_until(22);
  assert_string_equal(duet->transport, "start stop 32 continue");
  CP_ASSERT_NEAR(played_s(8), 20 + HEARING_S / 2, HEARING_S / 2);
}

static void leads_through_an_interlude_and_the_ending_at_the_going_tempo(void** state) {
  (void)state;
  compose(8, -1);
  play_at(1, 8, 16, 150);
  play_at(1 + 16 * 0.4 + 0.1, 24, 32, 150);
  run_until(20);
  assert_string_equal(duet->transport, "32 continue stop"); // A little lateness needs no Stop
  CP_ASSERT_NEAR(played_s(7), -1, 0);
  CP_ASSERT_NEAR(played_s(23), 1 + 15 * 0.4, 0.005);
  CP_ASSERT_NEAR(played_s(24), take.passages[1].start_s + HEARING_S / 2, HEARING_S / 2);
  CP_ASSERT_NEAR(played_s(35), take.passages[1].start_s + 11 * 0.4, 0.01);
}

static void joins_a_soloist_who_comes_in_early(void** state) {
  (void)state;
  compose(8, -1);
  cp_test_start(duet->engine, 0, 0);
  play_at(3.75, 8, 16, 120);  // Half a beat early
  play_at(9.75, 24, 32, 120); // A bar early
  run_until(20);
  assert_string_equal(duet->transport, "start stop 100 continue stop");
  CP_ASSERT_NEAR(played_s(10), 4.75, 0.05);
  CP_ASSERT_NEAR(played_s(25), 10.25, 0.08);
}

static void plays_what_falls_with_an_entry_that_song_position_cannot_name(void** state) {
  (void)state;
  compose(8 + 1.0 / 3, -1);
  play_at(1, 8 + 1.0 / 3, 16, 120);
  run_until(3);
  assert_string_equal(duet->transport, "34 continue");
  CP_ASSERT_NEAR(played_s(8), 1.05, 0.05);
}

static void takes_one_stray_note_in_a_rest_for_an_echo(void** state) {
  (void)state;
  compose(8, -1);
  cp_test_start(duet->engine, 0, 0);
  play_at(1, 8, 9, 120);
  run_until(8);
  assert_string_equal(duet->transport, "start stop");
  assert_int_equal(duet->n_strokes, 8);
}

static void stops_for_a_last_note_before_a_rest_unless_it_hides_that_itself(void** state) {
  for (int doubled = 0; doubled < 2; ++doubled) {
    compose(8, -1);
    CpNote* const notes = (CpNote*)&score->notes[cp_score_find_note(score, 15)];
    notes[0].pitch = doubled ? 96 : notes[0].pitch;
    notes[1].pitch = doubled ? 96 : notes[1].pitch;
    play_at(1, 8, 15, 120);
    run_until(20);
    assert_string_equal(duet->transport, "32 continue stop");
    assert_int_equal(duet->n_strokes, doubled ? 16 : 8);
    if (!doubled) {
      tear_down(state);
    }
  }
}

static void holds_and_resumes_an_interlude(void** state) {
  (void)state;
  compose(8, -1);
  cp_test_start(duet->engine, 0, 0);
  run_until(1.3);
  cp_test_command(duet->engine, CP_COMMAND_HOLD);
  run_until(5);
  assert_string_equal(duet->transport, "start stop");
  cp_test_command(duet->engine, CP_COMMAND_RESUME);
  run_until(10);
  assert_string_equal(duet->transport, "start stop 10 continue stop");
  CP_ASSERT_NEAR(played_s(7), 5 + 4.5 * 0.5, 0.02);
}

static void a_hold_outlasts_the_playing(void** state) {
  (void)state;
  compose(8, -1);
  play_at(1, 8, 16, 120);
  run_until(1.7);
  cp_test_command(duet->engine, CP_COMMAND_HOLD);
  run_until(3.4);
  cp_test_command(duet->engine, CP_COMMAND_RESUME);
  run_until(4);
  CP_ASSERT_NEAR(played_s(11), -1, 0);
  CP_ASSERT_NEAR(played_s(13), 3.5, 0.02);
}

static void goes_to_a_place_and_counts_up_to_it(void** state) {
  (void)state;
  compose(8, -1);
  play_at(1, 8, 16, 120);
  run_until(2.2);
  cp_test_locate(duet->engine, 0, 19);
  run_until(2.5); // These estimates are stale
  assert_string_equal(duet->transport, "32 continue stop");
  take.n_passages = 0;
  cp_test_start(duet->engine, 1, 0);
  run_until(10);
  assert_string_equal(duet->transport, "32 continue stop 76 continue stop");
  CP_ASSERT_NEAR(cp_duet_find(duet, DOWNBEAT_CLICK, 0)->seconds, 3, 0.01); // Four, one, two, three
  CP_ASSERT_NEAR(played_s(19), 4.5, 0.01);
}

static void only_counts_if_the_soloist_begins(void** state) {
  (void)state;
  compose(8, -1);
  cp_test_locate(duet->engine, 0, 8);
  cp_test_start(duet->engine, 2, 0);
  run_until(10);
  assert_int_equal(duet->n_strokes, 8);
  assert_null(strstr(duet->transport, "continue"));
}

static void waits_at_the_soloist_s_fermata(void** state) {
  (void)state;
  compose(8, 11);
  play_at(1, 8, 12, 120);
  play_at(6, 12, 16, 120);
  run_until(3.2);
  assert_true(duet->channels[1].keys[KEY + 11]); // Past its written end
  run_until(7);
  CP_ASSERT_NEAR(played_s(12), 6 + HEARING_S / 2, HEARING_S / 2);
}

static void draws_out_a_fermata_in_an_introduction(void** state) {
  (void)state;
  compose(8, 3);
  cp_test_start(duet->engine, 0, 0);
  run_until(5);
  CP_ASSERT_NEAR(played_s(4) - played_s(3), 0.8, 0.01);
  CP_ASSERT_NEAR(played_s(7) - played_s(4), 1.5, 0.01);
}

int main(void) {
#define TEST(name) cmocka_unit_test_teardown(name, tear_down)
  const struct CMUnitTest tests[] = {
      TEST(counts_in_plays_the_introduction_and_waits),
      TEST(leads_through_an_interlude_and_the_ending_at_the_going_tempo),
      TEST(joins_a_soloist_who_comes_in_early),
      TEST(plays_what_falls_with_an_entry_that_song_position_cannot_name),
      TEST(takes_one_stray_note_in_a_rest_for_an_echo),
      TEST(stops_for_a_last_note_before_a_rest_unless_it_hides_that_itself),
      TEST(holds_and_resumes_an_interlude),
      TEST(a_hold_outlasts_the_playing),
      TEST(goes_to_a_place_and_counts_up_to_it),
      TEST(only_counts_if_the_soloist_begins),
      TEST(waits_at_the_soloist_s_fermata),
      TEST(draws_out_a_fermata_in_an_introduction),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
