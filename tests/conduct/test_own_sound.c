// What the conductor makes of notes that may be the accompaniment's own, with an ideal follower.
#include "conduct/course.h"
#include "tests/conduct/rehearsal.h"
#include "tests/support/sketch.h"
#include "tests/support/testing.h"

enum {
  HOP = CP_REHEARSAL_RATE / CP_HOPS_PER_S,
  ENTRY = 4,
  QUARTERS = 16,
};

static const double ENTRY_S = 2.1;
static const double ROOM_DB = -30;
static const double CLEAR = 0.9;
static const double FAINT = 0.3;

static CpScore* score;
static CpScore* solo;
static CpConductor* conductor;
static CpPerformance take;
static uint64_t frame;
static CpState following; // What the follower says while the soloist plays
static double confidence;

/// The introduction has begun, and the soloist will come in a little late, at a steady 120.
static int set_up(void** state) {
  (void)state;
  CpSketch sketch = {.bpm = 120, .beats = 4};
  for (int quarter = ENTRY; quarter < QUARTERS; ++quarter) {
    cp_sketch_note(&sketch, quarter, 1, 60 + quarter);
  }
  sketch.channel = 1;
  cp_sketch_note(&sketch, 0, QUARTERS, 48);
  score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  assert_int_equal(cp_score_select(score, (int[]){0}, 1, &solo, NULL), CP_OK);
  const CpConductorOptions options = {CP_REHEARSAL_RATE, CP_DEFAULT_SMOOTHNESS};
  assert_int_equal(cp_conductor_new(solo, &options, &conductor, NULL), CP_OK);
  cp_conductor_accompany(conductor, (const CpScore* const*)&score);
  cp_conductor_give_course(conductor, (const CpScore* const*)&score);
  cp_conductor_start(conductor, 0, 0);
  take = (CpPerformance){.score = solo, .seconds = ENTRY_S};
  cp_perform(&take, ENTRY, QUARTERS, (CpPace){.bpm = 120});
  frame = 0;
  following = CP_FOLLOWING;
  confidence = 1;
  return 0;
}

static int tear_down(void** state) {
  (void)state;
  cp_performance_clear(&take);
  cp_conductor_free(conductor);
  cp_score_free(solo);
  cp_score_free(score);
  return 0;
}

static CpCourse hear_until(double seconds, double sounding, double level_db) {
  while ((double)frame < seconds * CP_REHEARSAL_RATE) {
    frame += HOP;
    for (CpClockEvent event; cp_conductor_advance(conductor, frame, &event);) {
    }
    CpEstimate estimate = cp_ideal_estimate(&take, frame, 0);
    estimate.level_db = level_db;
    estimate.state = estimate.state == CP_FOLLOWING ? following : estimate.state;
    estimate.confidence = confidence;
    cp_conductor_hear_findings(conductor, &(CpFindings){sizeof(CpFindings), .sounding = sounding});
    cp_conductor_hear(conductor, &estimate);
  }
  return cp_conductor_course(conductor);
}

static void joins_a_soft_entry_once_it_sounds_clearly(void** state) {
  (void)state;
  assert_true(hear_until(ENTRY_S + 0.04, FAINT, ROOM_DB).quarter < ENTRY);
  assert_true(hear_until(ENTRY_S + 0.06, CLEAR, ROOM_DB).quarter == ENTRY);
}

static void joins_none_whose_pitch_creeps_up(void** state) {
  (void)state;
  hear_until(ENTRY_S + 0.15, FAINT, ROOM_DB);
  assert_true(hear_until(ENTRY_S + 0.3, CLEAR, ROOM_DB).quarter < ENTRY);
}

static void joins_one_at_once_that_is_louder_than_the_room(void** state) {
  (void)state;
  hear_until(ENTRY_S, 0, ROOM_DB);
  assert_true(hear_until(ENTRY_S + 0.03, FAINT, ROOM_DB + 12).quarter == ENTRY);
}

static void joins_one_that_stays_faint_on_its_second_note(void** state) {
  (void)state;
  assert_true(hear_until(ENTRY_S + 0.53, FAINT, ROOM_DB).quarter == ENTRY + 1);
}

static void strikes_ahead_only_after_a_note_that_has_sounded(void** state) {
  (void)state;
  CP_ASSERT_NEAR(hear_until(ENTRY_S + 3.5, CLEAR, ROOM_DB).strike_s, ENTRY_S + 3.5, 0.01);
  assert_true(isinf(hear_until(ENTRY_S + 3.8, FAINT, ROOM_DB).strike_s));
  CP_ASSERT_NEAR(hear_until(ENTRY_S + 3.9, CLEAR, ROOM_DB).strike_s, ENTRY_S + 4, 0.01);
}

static void strikes_ahead_after_a_faint_note_that_it_waited_for(void** state) {
  (void)state;
  hear_until(ENTRY_S + 3.5, CLEAR, ROOM_DB);
  CP_ASSERT_NEAR(hear_until(ENTRY_S + 4.3, FAINT, ROOM_DB).strike_s, ENTRY_S + 4.5, 0.01);
}

static void goes_on_with_a_searching_follower_only_on_a_clear_or_sure_note(void** state) {
  (void)state;
  hear_until(ENTRY_S + 0.9, CLEAR, ROOM_DB);
  following = CP_SEARCHING;
  confidence = 0.1;
  assert_true(hear_until(ENTRY_S + 1.1, FAINT, ROOM_DB).quarter == ENTRY + 1);
  assert_true(hear_until(ENTRY_S + 1.2, CLEAR, ROOM_DB).quarter == ENTRY + 2);
  confidence = 0.9;
  assert_true(hear_until(ENTRY_S + 1.6, FAINT, ROOM_DB).quarter == ENTRY + 3);
}

static void strikes_ahead_with_a_follower_that_never_tells_what_sounds(void** state) {
  (void)state;
  CP_ASSERT_NEAR(hear_until(ENTRY_S + 3.8, 0, ROOM_DB).strike_s, ENTRY_S + 4, 0.01);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
  const struct CMUnitTest tests[] = {
      TEST(joins_a_soft_entry_once_it_sounds_clearly),
      TEST(joins_none_whose_pitch_creeps_up),
      TEST(joins_one_at_once_that_is_louder_than_the_room),
      TEST(joins_one_that_stays_faint_on_its_second_note),
      TEST(strikes_ahead_only_after_a_note_that_has_sounded),
      TEST(strikes_ahead_after_a_faint_note_that_it_waited_for),
      TEST(goes_on_with_a_searching_follower_only_on_a_clear_or_sure_note),
      TEST(strikes_ahead_with_a_follower_that_never_tells_what_sounds),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
