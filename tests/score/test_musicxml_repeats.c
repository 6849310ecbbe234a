// The order in which MusicXML's bars are played, and the shortcuts past its repeats.
#include "tests/harness.h"
#include "tests/score/musicxml_text.h"
#include "tests/support/random.h"

#include <stdio.h>

enum {
  TEXT_BYTES = 4096
};

__attribute__((format(printf, 2, 3))) static void add(char* text, const char* format, ...) {
  const size_t used = strlen(text);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text + used, TEXT_BYTES - used, format, arguments);
  va_end(arguments);
}

static CpScore* planned_score(const char* plan) {
  char* document = cp_planned_xml(plan);
  CpScore* score = cp_xml_score(document);
  free(document);
  return score;
}

/// Compares with the bars' numbers, each with a space after it, and then "from>to" for each
/// shortcut.
static void assert_routes(const char* const (*cases)[2], size_t count) {
  for (size_t i = 0; i < count; ++i) {
    CpScore* score = planned_score(cases[i][0]);
    char played[TEXT_BYTES] = "";
    for (size_t k = 0; k < score->n_bars; ++k) {
      add(played, "%d ", score->bars[k].number);
    }
    for (size_t k = 0; k < score->n_shortcuts; ++k) {
      add(played, "(%g>%g)", score->shortcuts[k].from_quarter, score->shortcuts[k].to_quarter);
    }
    cp_score_free(score);
    if (strcmp(played, cases[i][1]) != 0) {
      CP_FAIL_TEST("%s\ngives %s, not %s", cases[i][0], played, cases[i][1]);
    }
  }
}

static void repeats_are_taken(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"1 2 :| 3", "1 2 1 2 3 (2>4)"},
      {"1 |: 2 :|3 3", "1 2 2 2 3 (2>4)(3>4)"},
      {"1 :| 2 :|", "1 1 2 2 (1>2)(3>4)"},
      {"|: 1 :| 2 :|", "1 1 2 2 (1>2)(3>4)"},
      {"1 |: 2 :| 3 :|", "1 2 2 3 1 2 2 3 (2>3)(4>8)(6>7)"},
      {"1 |: 2 3", "1 2 3 "},
      {"1 2 1 2 :|", "1 2 1 2 1 2 (4>6)"}, // A second movement
  };
  assert_routes(cases, CP_COUNT(cases));
}

static void endings_are_chosen(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"1 [1 2 ] :| [2 3 ] 4", "1 2 1 3 4 (1>3)"},
      {"1 [1,2 2 ] :| [3 3 ]", "1 2 1 2 1 3 (1>5)(3>5)"},
      {"1 [1 2 :| [2 3 :| [3 4", "1 2 1 3 1 4 (1>5)(3>5)"},
      {"1 [1 2 ] :| 3", "1 2 1 3 (1>3)"},
      {"1 [1 2 ] 3 :| [2 4", "1 2 3 1 4 (1>4)"},      // A bracket that stops short
      {"1 [1 2 ] [1 3 ] :| [2 4", "1 2 3 1 4 (1>4)"}, // One that is drawn in two pieces
      {"1 [ 2 ] :| [ 3 ]", "1 2 1 3 (1>3)"},          // No numbers
      {"1 :| [2 2 ] 3", "1 1 2 3 (1>2)"},             // No first ending
      {"1 [2 2 ] :| [1,3 3 ] :|", "1 3 1 2 1 3 (1>5)(3>5)"},
      {"1 |: 2 [2 3 ] [1 4 ] :| 5", "1 2 4 2 3 5 (2>4)"},
      {"1 [1 2 :| [2 3 ] 4 :|", "1 2 1 3 4 4 (1>3)(5>6)"},
      {"1 [1 2 :| |: [2 3 ] 4 :|", "1 2 1 3 4 3 4 (1>3)(5>7)"},
      {"1 [1 2 :| [2 3 4 [1 5 :| [2 6", "1 2 1 3 4 5 4 6 (1>3)(5>7)"},
  };
  assert_routes(cases, CP_COUNT(cases));
}

static void jumps_are_taken_once(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"1 2 DC", "1 2 1 2 (2>4)"},
      {"1 :| Fine |: 2 :| DC", "1 1 2 2 1 (1>2)(3>4)(4>5)"},
      {"1 :|! Fine 2 DC", "1 1 2 1 1 (1>2)(3>5)(4>5)"},
      {"1 [1 2 :| [2 3 ] Fine 4 DC", "1 2 1 3 4 1 3 (1>3)(5>7)"},
      {"1 S 2 >O 3 DS |: O 4 :|", "1 2 3 2 4 4 (3>4)(5>6)"},
      {"1 S 2 O 3 \"D.S._al_Coda O 4", "1 2 3 2 4 (3>4)"},
      {"1 \"To_Coda 2 \"D.C._al_Coda 3", "1 2 1 3 (2>3)"},
      {"1 \"Fine. 2 \"Menuetto_da_capo", "1 2 1 (2>3)"},
      {"1 \"dim._al_fine 2 \"and_so_on 3 \"D._C.", "1 2 3 1 2 3 (3>6)"},
      {"1 Fine 2 DC 3 DC", "1 2 1 3 1 (2>3)(4>5)"},
      {"1 [1 2 ] DC [2 3", "1 2 1 3 (2>3)"},
      {"1 2 Fine 1 2 DC", "1 2 1 2 1 2 (4>6)"}, // A trio that counts its bars anew
      {"1 2 Fine 3 DC 1 Fine 2 DC", "1 2 3 1 2 1 2 1 (3>5)(7>8)"},
      {"1 2 DS 3", "1 2 3 "},
  };
  assert_routes(cases, CP_COUNT(cases));
}

static void the_highest_ending_is_the_last(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"1 [1,3 2 ] :| [2 3 ] :| 4", "1 2 1 3 1 2 4 (1>5)(3>5)"},
      {"1 [1,2,3 2 ] :|", "1 2 1 2 1 2 (1>5)(3>5)"},
      {"1 [1,2 2 ] :| 3", "1 2 1 2 1 3 (1>5)(3>5)"},
      {"1 [1 2 ] :|", "1 2 1 (1>3)"},
      {"1 [1,3 2 ] Fine :| [2 3 ] 4 DC", "1 2 1 3 4 1 2 (1>3)(5>7)"},
  };
  assert_routes(cases, CP_COUNT(cases));
}

static void a_replay_finds_its_exit(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"1 [1 2 3 Fine ] :| [2 4 ] 5 DC", "1 2 3 1 4 5 1 2 3 (1>4)(6>9)"},
      {"1 [1 2 Fine ] :| [2 3 Fine ] 4 DC", "1 2 1 3 4 1 3 (1>3)(5>7)"},
      {"1 S 2 [1 3 >O ] :| [2 4 ] 5 DS O 6", "1 2 3 1 2 4 5 2 3 6 (2>5)(7>9)"},
      {"1 >O 2 Oc 3 4 DC", "1 2 3 4 1 3 4 (4>7)"},
      {"1 Fine |: 2 :| DC@1", "1 2 2 1 (2>3)(3>4)"},
      {"S 1 >O 2 DS@1,2 O 3", "1 2 1 2 1 3 (2>5)(4>5)"},
      {"S 1 >O 2 DS 3 DS O 4", "1 2 1 2 3 1 4 (2>4)(5>6)"},
      {"1 Fine 2 >O 3 \"D.C._al_Coda O 4 \"D.C._al_Fine", "1 2 3 1 2 4 1 (3>5)(6>7)"},
      {"1 \"To_Coda_2 2 \"To_Coda_1 3 \"D.C._al_Coda_1 ^Coda_1 4 \"D.C._al_Coda_2 ^Coda_2 5",
       "1 2 3 1 2 4 1 5 (3>5)(6>7)"},
      {"1 \"To_Coda_I 2 \"To_Coda_II 3 \"D.C._al_Coda_I ^Coda_II 4 \"Coda_I |. 5 \"D.C._al_Coda_II",
       "1 2 3 1 5 1 2 4 (3>4)(5>8)"},
      {"1 Fine@2 2 :| 3", "1 2 1 "},
      {"1 :| |: ^Trio 2 :| \"Scherzo_da_capo 3", "1 1 2 2 1 3 (1>2)(3>4)(4>5)"},
      {"1 |. 2 3 DC", "1 2 3 1 (3>4)"},
      {"1 || 2 \"D.C._al_Fine", "1 2 1 (2>3)"},
      {"1 :| |: 2 :| |: 3 :| \"M.D.C.", "1 1 2 2 3 3 1 2 (1>2)(3>4)(5>6)(6>8)"},
      {"1 || 2 DC", "1 2 1 2 (2>4)"},
  };
  assert_routes(cases, CP_COUNT(cases));
}

static void words_are_jumps_only_where_they_are_meant(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"1 Fine 2 \"Da_capo_senza_replica 3 4 |.", "1 2 3 4 1 (4>5)"},
      {"1 >O 2 \"D.C._al_Coda 3 |.", "1 2 1 3 (2>3)"},
      {"1 Fine 2 \"D.C._al_Fine 3 4 5 |.", "1 2 3 4 5 1 (5>6)"},
      {"1 >O 2 \"D.C._al_Coda 3 4 5 || O 6", "1 2 3 4 5 1 6 (5>6)"},
      {"1 \"D_C_G 2 \"Am_D_C 3", "1 2 3 "},
      {"1 || ^Trio 2 \"Menuet_I_repetatur", "1 2 1 (2>3)"},
      {"1 || ^Trio 2 \"Menuetto_in_D_da_capo", "1 2 1 (2>3)"},
      {"S 1 \"take_repeat_on_D.S. :| |: 2 :| Fine 3 DS", "1 1 2 2 3 1 1 2 (1>2)(3>4)(5>8)(6>7)"},
      {"S 1 \"don't_take_repeat_on_D.S. :| Fine 2 DS", "1 1 2 1 (1>2)(3>4)"},
      {"1 \"Timpani_in_C,_D,_C 2", "1 2 "},
      {"S 1 \"Solo_on_D.S. 2 Fine 3 \"D.S.", "1 2 3 1 2 (3>5)"},
      {"S 1 \"D.S._8va 2 3 4 Fine 5 DS", "1 2 3 4 5 1 2 3 4 (5>9)"},
      {"1 \"To_Coda_after_D.C. 2 DC O 3", "1 2 1 3 (2>3)"},
  };
  assert_routes(cases, CP_COUNT(cases));
}

static void repeats_and_jumps_keep_to_their_movement(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"1 Fine 2 DC 1 2 DC", "1 2 1 1 2 1 2 (2>3)(5>7)"},
      {"1 |. ^Gigue 2 3 DC", "1 2 3 2 3 (3>5)"},
      {"1 |. ^Gigue 2 :| 3", "1 2 2 3 (2>3)"},
      {"1 ^^Allegro 2 || ^Trio 3 DC", "1 2 3 2 (3>4)"},
      {"1 ^Menuetto 2 :| ^Trio 3 :| DC", "1 2 2 3 3 2 (2>3)(4>5)(5>6)"},
      {"1 Fine |. ^Largo 2 DC", "1 2 1 (2>3)"}, // The middle of an aria
      {"|: 1 ^^Allegro 2 :|", "1 2 1 2 (2>4)"},
      {"S 1 2 DS 1 2 DS", "1 2 1 2 1 2 (2>4)"},
      {"1 >O 2 DC 3 |. ^Finale 4 O 5", "1 2 1 3 4 5 (2>3)"},
  };
  assert_routes(cases, CP_COUNT(cases));
}

static void signs_are_read_however_they_are_typed(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"1 \"Fin 2 \"DC", "1 2 1 (2>3)"},
      {"1 \"2nd_time_Fine 2 \"D.C._al_Fine,_2nd_time_only", "1 2 1 (2>3)"},
      {"1 Fine |: 2 \"After_repeat_D.C. :|", "1 2 2 1 (2>3)(3>4)"},
      {"1 ^𝄋 2 \"To_\uE048 3 \"Dal_𝄋_al_𝄌 ^𝄌_Coda 4", "1 2 3 2 4 (3>4)"},
      {"1 O 2 \"D.C._al_Coda 3", "1 2 1 3 (2>3)"},
      {"1 \"D/C 2 3 4", "1 2 3 4 "},
      {"S 1 \"D.S._w/_fill 2 || Fine 3 DS", "1 2 3 1 2 (3>5)"},
      {"1 :| ^2me_Menuet 2 :| DC", "1 1 2 2 1 (1>2)(3>4)(4>5)"},
      {"S 1 \"D.S._no_repeat :| 2 Fine 3 DS", "1 1 2 3 1 2 (1>2)(4>6)"},
      {"1 ^𝄋 2 Fine ^𝄋 3 \"D._Segno", "1 2 3 2 (3>4)"},
      {"1 |. 2 :|", "1 2 2 (2>3)"},
      {"1 Fine |. 2 :|", "1 2 1 2 (2>4)"},
  };
  assert_routes(cases, CP_COUNT(cases));
}

static void words_and_ranges_count_the_passes(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"1 \"Play_3_times :| 2 :|", "1 1 1 2 2 (1>3)(2>3)(4>5)"},
      {"1 \"(x3) :|", "1 1 1 (1>3)(2>3)"},
      {"1 \"3x_only :|", "1 1 (1>2)"},
      {"1 :| Fine 2 \"D.C._(with_repeats)", "1 1 2 1 1 (1>2)(3>5)(4>5)"},
      {"1 :| Fine 2 \"D.C._without_repeats", "1 1 2 1 (1>2)(3>4)"},
      {"1 >O 2 :|3 O 3", "1 2 1 2 1 3 "},
      {"1 [1.-3. 2 :| [4. 3", "1 2 1 2 1 2 1 3 (1>7)(3>7)(5>7)"},
  };
  assert_routes(cases, CP_COUNT(cases));
#define PRINTED(number, text)                                                                      \
  "<barline location='left'><ending type='start' number='" #number "'>" text "</ending></barline>"
  cp_assert_xml_notes(SOLO(BAR(1, DIVISIONS PRINTED(1, "1., 2.") NOTE(C, 12) BACKWARD)
                               BAR(2, PRINTED(2, "3.") NOTE(D, 12))),
                      "0+1:60 1+1:60 2+1:62");
}

static void guesses_at_the_form_are_told(void** state) {
  (void)state;
  char* document = cp_planned_xml("1 |. 2 \"D.C. 3 |. 1 2 DS");
  cp_assert_xml_remarks(document, "Left out: a D.S. with no segno, in bar 2\n"
                                  "Guessed: a D.C. or D.S. in words belongs at the end, in bar 3\n"
                                  "Guessed: a D.C. or D.S. with no Fine ends, in bar 1\n");
  free(document);
  document = cp_planned_xml("1 \"D_C 2 3 4 |.");
  cp_assert_xml_remarks(
      document, "Guessed: a D.C. or D.S. in words is taken at a plain bar line, in bar 1\n");
  free(document);
  document = cp_planned_xml("1 \"4x :|");
  cp_assert_xml_remarks(document, "Guessed: words tell how often a repeat is played, in bar 1\n");
  free(document);
}

static void a_repeat_sign_can_divide_a_bar(void** state) {
  (void)state;
  CpScore* score = cp_xml_score(SOLO(BAR(0, DIVISIONS TIME(3, 4) NOTE(C, 12)) BAR(
      1, NOTE(D, 24) "<barline location='middle'><repeat direction='backward'/></barline>" NOTE(
             E, 12))));
  assert_int_equal(score->n_notes, 5);
  assert_true(score->notes[2].pitch == 60 && score->notes[4].pitch == 64);
  assert_true(cp_score_place(score, 3).bar == 0 && cp_score_place(score, 3).beat == 3);
  assert_true(cp_score_place(score, 6).bar == 1 && cp_score_place(score, 6).beat == 3);
  cp_score_free(score);
}

static void ties_follow_the_route(void** state) {
  (void)state;
  // Into both endings, and from the first back to the start
  cp_assert_xml_notes(SOLO(BAR(1, DIVISIONS NOTE(E, 12, TIE(stop)) NOTE(C, 12, TIE(start)))
                               BAR(2, ENDING(1) NOTE(C, 12, TIE(stop)) NOTE(E, 12, TIE(start))
                                          BACKWARD) BAR(3, ENDING(2) NOTE(C, 24, TIE(stop)))),
                      "0+1:64 1+2:60 3+2:64 5+3:60");
  // Out of a repeat, but not back into it
  cp_assert_xml_notes(
      SOLO(BAR(1, DIVISIONS NOTE(C, 12, TIE(start)) BACKWARD) BAR(2, NOTE(C, 12, TIE(stop)))),
      "0+1:60 1+2:60");
}

static void marks_and_tempos_come_again(void** state) {
  (void)state;
  CpScore* score = cp_xml_score(SOLO(BAR(1, DIVISIONS "<sound tempo='100'/>" NOTE(C, 48)) BAR(
      2, FORWARD DIRECTION(TAG(rehearsal, "A")) NOTE(D, 24) "<sound tempo='50'/>"
                                                            "<note time-only='2'>" PITCH(E, 4)
                                                                LASTS(24) "</note>" BACKWARD)));
  assert_true(score->n_markers == 2 && score->markers[0].quarter == 4 &&
              score->markers[1].quarter == 8);
  assert_true(cp_score_bpm(score, 7) == 50 && cp_score_bpm(score, 8) == 100);
  assert_true(score->n_notes == 4 && score->notes[3].quarter == 10);
  cp_score_free(score);
}

/// Adds a section to a plan, and its bars to `played` with all repeats and to `once` with none.
static void add_section(CpRandom* random, int* bar, char* plan, char* played, char* once) {
  const int body = ++*bar;
  const int times = 1 + cp_random_below(random, 4);
  const bool has_endings = times > 1 && cp_random_below(random, 2);
  add(plan, times > 1 ? "|: %d " : "%d ", body);
  add(once, "%d ", body);
  for (int pass = 1; pass <= times; ++pass) {
    add(played, "%d ", body);
    if (has_endings) {
      add(plan, "[%d %d ] %s", pass, ++*bar, pass < times ? ":| " : "");
      add(played, "%d ", *bar);
    }
  }
  if (has_endings) {
    add(once, "%d ", *bar);
  } else if (times > 1) {
    add(plan, ":|%d ", times);
  }
}

static void shortcuts_lead_through_any_form_without_repeats(void** state) {
  (void)state;
  for (unsigned seed = 0; seed < 300; ++seed) {
    CpRandom random = cp_random(seed);
    char plan[TEXT_BYTES] = "", played[TEXT_BYTES] = "", once[TEXT_BYTES] = "";
    char replay[TEXT_BYTES] = "";
    const int n_sections = 2 + cp_random_below(&random, 5);
    const int fine = cp_random_below(&random, n_sections); // The last stands for none
    for (int i = 0, bar = 0; i < n_sections; ++i) {
      add_section(&random, &bar, plan, played, once);
      if (i == fine && i + 1 < n_sections) {
        add(plan, "Fine ");
        add(replay, "%s", once);
      }
    }
    add(plan, "%s", *replay ? "DC" : "");
    add(played, "%s", replay);

    CpScore* score = planned_score(plan);
    char all[TEXT_BYTES] = "", shortest[TEXT_BYTES] = "";
    double resume = 0;
    for (size_t i = 0; i < score->n_bars; ++i) {
      const double quarter = score->bars[i].quarter;
      for (size_t k = 0; k < score->n_shortcuts && quarter >= resume; ++k) {
        resume =
            score->shortcuts[k].from_quarter == quarter ? score->shortcuts[k].to_quarter : resume;
      }
      add(all, "%d ", score->bars[i].number);
      if (quarter >= resume) {
        add(shortest, "%d ", score->bars[i].number);
      }
    }
    cp_score_free(score);
    if (strcmp(all, played) != 0 || strcmp(shortest, once) != 0) {
      CP_FAIL_TEST("%s\ngives %s, or at the shortest %s", plan, all, shortest);
    }
  }
}

static void any_jumble_of_signs_ends(void** state) {
  (void)state;
  static const char* const before[] = {"|:", "[1", "[2", "[1,3",  "[",
                                       "S",  "O",  "Oc", "^Trio", "^^Largo"};
  static const char* const after[] = {":|",   ":|3", ":|!", "]",    "DC",     "DS",
                                      "Fine", ">O",  "|.",  "DC@1", "Fine@2", "\"D.C."};
  for (unsigned seed = 0; seed < 2000; ++seed) {
    CpRandom random = cp_random(seed);
    char plan[TEXT_BYTES] = "";
    for (int bar = 1; bar <= 8; ++bar) {
      while (cp_random_below(&random, 3) == 0) {
        add(plan, "%s ", before[cp_random_below(&random, CP_COUNT(before))]);
      }
      add(plan, "%d ", bar);
      while (cp_random_below(&random, 3) == 0) {
        add(plan, "%s ", after[cp_random_below(&random, CP_COUNT(after))]);
      }
    }
    CpScore* score = planned_score(plan);
    assert_int_equal(score->n_notes, score->n_bars);
    for (size_t i = 0; i < score->n_shortcuts; ++i) {
      const CpShortcut* cut = &score->shortcuts[i];
      assert_true(cut->from_quarter >= (i ? cut[-1].from_quarter : 0));
      assert_true(cut->from_quarter < cut->to_quarter && cut->to_quarter <= score->end_quarter);
    }
    cp_score_free(score);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(repeats_are_taken),
      cmocka_unit_test(endings_are_chosen),
      cmocka_unit_test(jumps_are_taken_once),
      cmocka_unit_test(the_highest_ending_is_the_last),
      cmocka_unit_test(a_replay_finds_its_exit),
      cmocka_unit_test(words_are_jumps_only_where_they_are_meant),
      cmocka_unit_test(repeats_and_jumps_keep_to_their_movement),
      cmocka_unit_test(signs_are_read_however_they_are_typed),
      cmocka_unit_test(words_and_ranges_count_the_passes),
      cmocka_unit_test(guesses_at_the_form_are_told),
      cmocka_unit_test(a_repeat_sign_can_divide_a_bar),
      cmocka_unit_test(ties_follow_the_route),
      cmocka_unit_test(marks_and_tempos_come_again),
      cmocka_unit_test(shortcuts_lead_through_any_form_without_repeats),
      cmocka_unit_test(any_jumble_of_signs_ends),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
