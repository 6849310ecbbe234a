// What an accompanist needs of a part, and finding parts and markers.
#include "tests/harness.h"
#include "tests/score/midi_bytes.h"

/// A track of markers and the piano's volume, then drums, a flute and a piano.
static const char TRIO[] = HEADER(1, 4) //
    TRACK("00 B2 07 50 00 B5 07 10 00 FF 06 01 'A' 60 FF 06 01 'a' 60 FF 06 01 'A'")
        TRACK("00 FF 03 03 'Kit' 00 99 24 64 30 24 00")
            TRACK("00 FF 03 06 'Fl' C3 B6 'te' 00 C1 49 00 91 48 50 30 E1 00 50 30 91 48 00")
                TRACK("00 92 30 40 60 B2 40 7F 60 7B 00");

static void parts_have_channels_messages_and_drums(void** state) {
  (void)state;
  CpScore* score = cp_spelled_score(TRIO);
  assert_int_equal(score->n_parts, 3);
  assert_true(score->parts[0].channel == 1 && !score->parts[0].is_drums);
  assert_true(score->parts[2].channel == 9 && score->parts[2].is_drums);
  assert_int_equal(score->n_notes, 2);
  assert_int_equal(score->n_drum_notes, 1);
  assert_true(score->drum_notes[0].pitch == 36 && score->drum_notes[0].part == 2);
  CP_ASSERT_NEAR(score->drum_notes[0].duration_quarters, 0.5, 0);

  const CpPartMessage expected[] = {{0, 1, CP_MESSAGE_CONTROLLER, {7, 80}},
                                    {0, 0, CP_MESSAGE_PROGRAM, {73, 0}},
                                    {0.5, 0, CP_MESSAGE_BEND, {0, 80}},
                                    {1, 1, CP_MESSAGE_CONTROLLER, {CP_SUSTAIN_PEDAL, 127}}};
  assert_int_equal(score->n_messages, CP_COUNT(expected));
  for (size_t i = 0; i < CP_COUNT(expected); ++i) {
    const CpPartMessage* message = &score->messages[i];
    CP_ASSERT_NEAR(message->quarter, expected[i].quarter, 0);
    assert_true(message->part == expected[i].part && message->kind == expected[i].kind);
    assert_memory_equal(message->data, expected[i].data, 2);
  }
  cp_score_free(score);
}

static void parts_and_markers_are_found_or_listed(void** state) {
  (void)state;
  CpScore* score = cp_spelled_score(TRIO);
  CpError error;
  int part = -1;
  assert_true(cp_score_find_part(score, "2", &part, &error) == CP_OK && part == 1);
  assert_true(cp_score_find_part(score, "FLÖTE", &part, &error) == CP_OK && part == 0);
  assert_true(cp_score_find_part(score, "flote", &part, &error) == CP_OK && part == 0);
  assert_true(cp_score_find_part(score, "Flo\u0308te", &part, &error) == CP_OK && part == 0);
  assert_int_equal(cp_score_find_part(score, "Fl?te", &part, &error), CP_ERR_ARGUMENT);
  assert_int_equal(cp_score_find_part(score, "4", &part, &error), CP_ERR_ARGUMENT);
  CP_ASSERT_CONTAINS(error.message, "no part \"4\"; it has 1 \"Flöte\", 2, 3 \"Kit\"");

  double quarter = -1;
  assert_true(cp_score_find_marker(score, "a", &quarter, &error) == CP_OK && quarter == 1);
  assert_true(cp_score_find_marker(score, "A", &quarter, &error) == CP_OK && quarter == 0);
  assert_int_equal(cp_score_find_marker(score, "B", &quarter, &error), CP_ERR_ARGUMENT);
  assert_string_equal(error.message, "the score has no mark \"B\"; it has \"A\", \"a\"");
  cp_score_free(score);
}

static void names_are_alike_in_any_case_and_with_any_accents(void** state) {
  (void)state;
  static const char* const alike[][2] = {
      {"Très lent", "TRES LENT"}, {"Große", "grosse"}, {"Флейта", "ФЛЕЙТА"}, {"Ωδή 笛", "ΩΔΉ 笛"}};
  for (size_t i = 0; i < CP_COUNT(alike); ++i) {
    const CpNameKey keys[] = {cp_name_key(alike[i][0]), cp_name_key(alike[i][1])};
    assert_string_equal(keys[0].text, keys[1].text);
  }
  const CpNameKey keys[] = {cp_name_key("笛"), cp_name_key("琴")};
  assert_string_not_equal(keys[0].text, keys[1].text);
}

static void a_selection_keeps_all_but_the_other_parts_music(void** state) {
  (void)state;
  CpScore* score = cp_spelled_score(TRIO);
  CpScore* flute = NULL;
  CpError error;
  assert_int_equal(cp_score_select(score, (int[]){2}, 1, &flute, &error), CP_ERR_ARGUMENT);
  CP_ASSERT_CONTAINS(error.message, "part 3 is drums");
  assert_int_equal(cp_score_select(score, (int[]){0}, 1, &flute, &error), CP_OK);
  cp_score_free(score);
  assert_true(flute->n_notes == 1 && flute->notes[0].pitch == 72 && flute->n_messages == 2);
  assert_true(flute->n_drum_notes == 0 && flute->n_parts == 3 && flute->n_bars == 1);
  assert_true(flute->end_quarter == 2 && !flute->has_tempo);
  assert_string_equal(flute->markers[1].text, "a");
  cp_score_free(flute);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(parts_have_channels_messages_and_drums),
      cmocka_unit_test(parts_and_markers_are_found_or_listed),
      cmocka_unit_test(names_are_alike_in_any_case_and_with_any_accents),
      cmocka_unit_test(a_selection_keeps_all_but_the_other_parts_music),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
