// Bars and beats, from a file's meters.
#include "tests/harness.h"
#include "tests/score/midi_bytes.h"

/// The lower number is given as a power of two.
#define METER(beats, log2_type) " FF 58 04 " #beats " 0" #log2_type " 18 08 "
/// A track of meters beside a note of twelve quarters.
#define WITH_METERS(events) HEADER(1, 2) TRACK(events) TRACK("00 90 3C 40 89 00 3C 00")

#define ASSERT_PLACE(score, quarter, number, count)                                                \
  do {                                                                                             \
    assert_int_equal(cp_score_place(score, quarter).bar, number);                                  \
    CP_ASSERT_NEAR(cp_score_place(score, quarter).beat, count, 1e-9);                              \
  } while (0)

static void common_time_is_assumed_and_goes_on_outwards(void** state) {
  (void)state;
  CpScore* score = cp_spelled_score(WITH_METERS(""));
  assert_int_equal(score->n_bars, 3);
  ASSERT_PLACE(score, 0, 1, 1);
  ASSERT_PLACE(score, 7.5, 2, 4.5);
  ASSERT_PLACE(score, 8 - 1e-12, 3, 1);
  ASSERT_PLACE(score, 21, 6, 2);
  ASSERT_PLACE(score, -1, 0, 4);
  cp_score_free(score);
}

static void beats_count_the_lower_number(void** state) {
  (void)state;
  CpScore* score = cp_spelled_score(WITH_METERS("00" METER(06, 3) "84 40" METER(02, 1)));
  ASSERT_PLACE(score, 4.5, 2, 4);
  ASSERT_PLACE(score, 9, 3, 2.5);
  cp_score_free(score);
}

static void a_short_first_bar_is_a_pickup(void** state) {
  (void)state;
  static const struct {
    const char* file;
    double length, first_beat;
  } cases[] = {
      {WITH_METERS("00" METER(01, 2) "60" METER(03, 2)), 1, 3},
      {WITH_METERS("00" METER(19, 5) "82 2C" METER(04, 2)), 3.125, 1.875}, // 25/32
      {WITH_METERS("00" METER(06, 3) "30" METER(06, 3)), 0.5, 6},          // The meter, restated
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    CpScore* score = cp_spelled_score(cases[i].file);
    ASSERT_PLACE(score, 0, 0, cases[i].first_beat);
    ASSERT_PLACE(score, cases[i].length, 1, 1);
    cp_score_free(score);
  }
}

static void other_openings_are_not_pickups(void** state) {
  (void)state;
  static const char* const files[] = {
      WITH_METERS("00" METER(02, 2) "83 00" METER(03, 2)), // Two short bars
      WITH_METERS("00" METER(04, 2) "83 00" METER(03, 2)), // A longer first bar
      WITH_METERS("00" METER(01, 2) "00" METER(03, 2)),    // Replaced at once
  };
  for (size_t i = 0; i < CP_COUNT(files); ++i) {
    CpScore* score = cp_spelled_score(files[i]);
    ASSERT_PLACE(score, 0, 1, 1);
    cp_score_free(score);
  }
}

static void a_meter_inside_a_bar_starts_a_new_one(void** state) {
  (void)state;
  CpScore* score = cp_spelled_score(WITH_METERS("83 60" METER(03, 2)));
  ASSERT_PLACE(score, 4.5, 2, 1.5);
  ASSERT_PLACE(score, 5, 3, 1);
  ASSERT_PLACE(score, 8, 4, 1);
  cp_score_free(score);
}

static void bars_are_found_by_number(void** state) {
  (void)state;
  CpScore* score = cp_spelled_score(WITH_METERS("00" METER(01, 2) "60" METER(03, 2)));
  double quarter = -1;
  CpError error;
  assert_int_equal(cp_score_find_bar(score, 2, &quarter, &error), CP_OK);
  CP_ASSERT_NEAR(quarter, 4, 0);
  assert_int_equal(cp_score_find_bar(score, 5, &quarter, &error), CP_ERR_ARGUMENT);
  CP_ASSERT_CONTAINS(error.message, "no bar 5; its bars are 0 to 4");
  cp_score_free(score);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(common_time_is_assumed_and_goes_on_outwards),
      cmocka_unit_test(beats_count_the_lower_number),
      cmocka_unit_test(a_short_first_bar_is_a_pickup),
      cmocka_unit_test(other_openings_are_not_pickups),
      cmocka_unit_test(a_meter_inside_a_bar_starts_a_new_one),
      cmocka_unit_test(bars_are_found_by_number),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
