// Tempo and swing, as words and numbers give them.
#include "tests/harness.h"
#include "tests/score/musicxml_text.h"

#include <stdio.h>

static void words_give_a_tempo(void** state) {
  (void)state;
  static const struct {
    const char* words;
    double bpm;
    bool is_number;
  } cases[] = {
      {"♩ = 63", 63, true},
      {"Allegro (♩. = ca. 80-88)", 120, true},
      {"♪=100", 50, true},
      {"\uECA3 = 40", 80, true},
      {"q =165", 165, true},
      {"M.M. = 72,5", 72.5, true},
      {"96 BPM", 96, true},
      {"♩ ≈ 66", 66, true},
      {"♩ 66", 66, true},
      {"dotted quarter note = approx. 50", 75, true},
      {"Halbe = 44", 88, true},
      {"𝅝 = 35", 140, true},
      {"Vivace = 144", 144, true},
      {"No. 21, 4/4, 90-100 bpm", 90, true},
      {"Tempo: 84", 84, true},
      {"as in mm. 24", 120, false},
      {"Sarabande. Largo", 52, false},
      {"Innig, nicht zu rasch", 84, false},
      {"use large mallets", 120, false},
      {"Adagio", 58, false},
      {"II. Molto Adagio.", 58, false},
      {"Allegro moderato", 108, false},
      {"Mäßig", 96, false},
      {"Sehr langsam", 44, false},
      {"Très modéré", 96, false},
      {"Nicht schnell", 84, false},
      {"A = 415", 120, false},
      {"Capo = 30", 120, false},
      {"più lento", 120, false},
      {"attacca l'Allegro", 120, false},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    char document[512];
    snprintf(document, sizeof document, ONE_BAR(WORDS("%s") NOTE(C, 48)), cases[i].words);
    CpScore* score = cp_xml_score(document);
    if (score->tempos[0].bpm != cases[i].bpm || score->has_tempo != cases[i].is_number) {
      CP_FAIL_TEST("%s gives %g", cases[i].words, score->tempos[0].bpm);
    }
    cp_score_free(score);
  }
}

static void a_note_sign_may_stand_apart_from_its_number(void** state) {
  (void)state;
  static const char* const documents[] = {
      ONE_BAR(WORDS("Lento (𝅗𝅥") WORDS("= 40)") NOTE(C, 48)),
      ONE_BAR(WORDS("= 40") WORDS("h") NOTE(C, 48)),
      ONE_BAR(DIRECTION(TAG(metronome, UNIT(half) "<per-minute/>")) WORDS("= c. 40") NOTE(C, 48)),
      SOLO(BAR(1, DIVISIONS WORDS("♪") NOTE(C, 48)) BAR(2, WORDS("= 80") NOTE(C, 48))),
  };
  for (size_t i = 0; i < CP_COUNT(documents); ++i) {
    CpScore* score = cp_xml_score(documents[i]);
    CP_ASSERT_NEAR(cp_score_bpm(score, 4), 80, 0);
    cp_score_free(score);
  }
  cp_assert_xml_remarks(
      ONE_BAR(TIME(2, 2) WORDS("= 40") NOTE(C, 48)),
      "Guessed: a metronome mark with no note counts beats of the meter, in bar 1\n");
}

static void a_number_outweighs_a_word_and_stays_with_it(void** state) {
  (void)state;
  CpScore* score =
      cp_xml_score(SOLO(BAR(1, DIVISIONS WORDS("Allegro", "<sound tempo='101,5'/>") NOTE(C, 48))
                            BAR(2, WORDS("Lento") NOTE(C, 48)) BAR(3, WORDS("Allegro") NOTE(C, 48))
                                BAR(4, "<sound tempo='70'/>" NOTE(C, 12) WORDS("Presto")
                                           NOTE(C, 36)) BAR(5, WORDS("Tempo I.") NOTE(C, 48))));
  const double expected[] = {101.5, 52, 101.5, 70, 101.5};
  for (size_t i = 0; i < CP_COUNT(expected); ++i) {
    CP_ASSERT_NEAR(cp_score_bpm(score, 4.0 * (double)i + 3), expected[i], 0);
  }
  cp_score_free(score);
  cp_assert_xml_remarks(ONE_BAR("<sound tempo='brisk'/>" NOTE(C, 48)),
                        "Left out: a tempo that is no number, in bar 1\n");
}

static void other_words_change_no_tempo(void** state) {
  (void)state;
  CpScore* score = cp_xml_score(SOLO(BAR(1, DIVISIONS WORDS("Fast") NOTE(C, 48)) BAR(
      2, WORDS("slow vibrato") WORDS("G string") WORDS("senza rit.") NOTE(C, 48))));
  assert_true(score->n_tempos == 1 && score->tempos[0].bpm == 132 && score->n_directions == 0);
  cp_score_free(score);
}

static void a_pickup_takes_the_tempo_of_its_own_movement(void** state) {
  (void)state;
  CpScore* score = cp_xml_score(SOLO(BAR(1, DIVISIONS "<sound tempo='200'/>" NOTE(C, 48))
                                         BAR(2, NOTE(C, 48) FINAL) BAR(3, TIME(3, 4) NOTE(C, 12))
                                             BAR(4, "<sound tempo='40'/>" NOTE(C, 36))));
  assert_true(score->n_movements == 1 && score->movements[0] == 8);
  assert_true(cp_score_bpm(score, 7) == 200 && cp_score_bpm(score, 8) == 40);
  cp_score_free(score);
}

static void swing_moves_only_plain_pairs(void** state) {
  (void)state;
#define PAIR NOTE(C, 6) NOTE(D, 6)
  cp_assert_xml_notes(ONE_BAR(WORDS("Medium swing") PAIR NOTE(E, 4) NOTE(E, 4) NOTE(E, 4)
                                  WORDS("Straight 8ths") PAIR),
                      "0+0.6667:60 0.6667+0.3333:62 1+0.3333:64 1.333+0.3333:64 1.667+0.3333:64 "
                      "2+0.5:60 2.5+0.5:62");
  CpScore* score = cp_xml_score(
      SOLO(BAR(0, DIVISIONS TIME(1, 4) TAG(sound, TAG(swing, TAG(first, "3") TAG(second, "1")))
                      NOTE(G, 6)) BAR(1, PAIR)));
  assert_true(score->details[2].written_quarter == 1 &&
              score->details[2].written_duration_quarters == 0.5);
  cp_assert_notes(score, "0.25+0.25:67 0.5+0.75:60 1.25+0.25:62");
  cp_assert_xml_notes(ONE_BAR(TIME(6, 8) WORDS("Shuffle") PAIR), "0+0.5:60 0.5+0.5:62");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(words_give_a_tempo),
      cmocka_unit_test(a_note_sign_may_stand_apart_from_its_number),
      cmocka_unit_test(a_number_outweighs_a_word_and_stays_with_it),
      cmocka_unit_test(other_words_change_no_tempo),
      cmocka_unit_test(a_pickup_takes_the_tempo_of_its_own_movement),
      cmocka_unit_test(swing_moves_only_plain_pairs),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
