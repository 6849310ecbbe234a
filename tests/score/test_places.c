// Places, parts and staves by the names that users give them.
#include "collaparte/repertoire.h"
#include "tests/harness.h"
#include "tests/score/musicxml_text.h"

#define MARK(text) DIRECTION(TAG(rehearsal, text))

/// Played as 1 2 3 2 3, and then a second movement of 1 2; each bar has four quarters.
static const char SUITE[] =
    SOLO(BAR(1, DIVISIONS NOTE(C, 48)) BAR(2, FORWARD MARK("A") NOTE(C, 48))
             BAR(3, MARK("Verse 3") NOTE(C, 48) BACKWARD) BAR(1, MARK("2") NOTE(C, 48))
                 BAR(2, MARK("A") NOTE(C, 48)));

static void places_are_found(void** state) {
  (void)state;
  static const struct {
    const char* text;
    double quarter;
  } cases[] = {
      {"2", 4},
      {"2:3.5", 6.5},
      {"bar 3", 8},
      {"3:2 pass 2", 17},
      {"a verse 2", 12},
      {"verse 2", 12},
      {"Verse 3", 8},
      {"Verse 3 pass 2", 16},
      {"movement 2", 20},
      {"Movement 2, bar 2:2", 25},
      {"A movement 2", 24},
      {"mark:2", 20},
      {"end", 28},
      {"end movement 1", 20},
      {"q9.5", 9.5},
  };
  CpScore* score = cp_xml_score(SUITE);
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    double quarter = -1;
    CpError error = {""};
    if (cp_score_find_place(score, cases[i].text, &quarter, &error) ||
        quarter != cases[i].quarter) {
      CP_FAIL_TEST("%s gives %g: %s", cases[i].text, quarter, error.message);
    }
  }
  cp_score_free(score);
}

static void missing_places_are_explained(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"9", "its bars are 1 to 3"},
      {"2:5", "its beats are 1 to 4"},
      {"3 pass 3", "comes here 2 times"},
      {"movement 3", "the score has 2"},
      {"3 movement 2", "not in movement 2"},
      {"2.3", "such as 12:3"},
      {"B", "no mark \"B\""},
      {"q99", "no mark"},
      {"", "no mark"},
  };
  CpScore* score = cp_xml_score(SUITE);
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    CpError error;
    assert_int_equal(cp_score_find_place(score, cases[i][0], &(double){0}, &error),
                     CP_ERR_ARGUMENT);
    CP_ASSERT_CONTAINS(error.message, cases[i][1]);
  }
  cp_score_free(score);
}

static void a_piece_of_a_name_will_do_if_it_fits_one(void** state) {
  (void)state;
  static const char* const names[] = {"Solo Violin II", "Solo Violin I", "Violoncello",
                                      "Horn in E♭",     "in:capture_10", "in:capture_1",
                                      "Harp",           "Harp"};
  static const char* const wanted[] = {"violin ii", "Violin I",  "cello", "Eb",
                                       "10",        "capture_1", "arp"};
  size_t index = 0;
  CpError error;
  for (size_t i = 0; i < CP_COUNT(wanted); ++i) {
    assert_int_equal(cp_name_find("part", wanted[i], names, CP_COUNT(names), &index, &error),
                     CP_OK);
    assert_int_equal(index, i);
  }
  assert_int_equal(cp_name_find("part", "solo", names, CP_COUNT(names), &index, &error),
                   CP_ERR_ARGUMENT);
  assert_string_equal(error.message,
                      "\"solo\" fits more than one part: \"Solo Violin II\", \"Solo Violin I\"");
  assert_int_equal(cp_name_find("port", "\033x", names, 1, &index, &error), CP_ERR_ARGUMENT);
  assert_string_equal(error.message, "there is no port \"x\"; there are \"Solo Violin II\"");
  assert_int_equal(index, 1);
}

static const char SONG[] = PARTWISE(
    PART_LIST(LISTED(P, "Piano", "") LISTED(V, "Voice 7", "") LISTED(D, "Kit", ""))
        PART(P, BAR(1, DIVISIONS PEDAL(start) NOTE(G, 48) BACKUP(48) NOTE(C, 48, STAFF(2))))
            PART(V, BAR(1, DIVISIONS NOTE(E, 48)))
                PART(D, BAR(1, DIVISIONS TAG(note, "<unpitched/>" LASTS(48)))));

static void a_hand_is_followed_as_a_part_of_its_own(void** state) {
  (void)state;
  CpScore* const song = cp_xml_score(SONG);
  CpRepertoire repertoire = {.scores = (const CpScore*[]){song}, .count = 1};
  static const char* const names[] = {"1.2", "left", "piano, LEFT hand"};
  for (size_t i = 0; i < CP_COUNT(names); ++i) {
    assert_int_equal(cp_repertoire_follow(&repertoire, &names[i], 1, NULL), CP_OK);
    const CpScore* const whole = repertoire.scores[0];
    const CpScore* const solo = repertoire.solos[0];
    assert_true(solo->n_notes == 1 && solo->notes[0].pitch == 60 && solo->n_messages == 1);
    assert_true(whole->n_notes == 3 && whole->parts[whole->drum_notes[0].part].is_drums);
    for (size_t k = 0; k < whole->n_notes; ++k) {
      assert_int_equal(repertoire.followed[0][whole->notes[k].part], k == 0);
    }
    cp_repertoire_unfollow(&repertoire);
    assert_true(repertoire.scores[0] == song && song->n_parts == 3);
  }
  assert_int_equal(cp_repertoire_follow(&repertoire, (const char*[]){"right", "left"}, 2, NULL),
                   CP_OK);
  assert_true(repertoire.scores[0] == song && repertoire.solos[0]->n_notes == 2);
  cp_repertoire_unfollow(&repertoire);

  CpError error;
  assert_int_equal(cp_repertoire_follow(&repertoire, (const char*[]){"7"}, 1, &error),
                   CP_ERR_ARGUMENT);
  CP_ASSERT_CONTAINS(error.message, "1.2 \"Piano, left hand\"");
  cp_repertoire_unfollow(&repertoire);
  cp_score_free(song);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(places_are_found),
      cmocka_unit_test(missing_places_are_explained),
      cmocka_unit_test(a_piece_of_a_name_will_do_if_it_fits_one),
      cmocka_unit_test(a_hand_is_followed_as_a_part_of_its_own),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
