// Notation that does not sound as it is stored: cues, slashes, signs, harmonics and stray rests.
#include "tests/harness.h"
#include "tests/score/musicxml_text.h"

#define SMALL(step, divisions) TAG(note, "<cue/>" PITCH(step, 4) LASTS(divisions))
#define MADE_BY(name, bars)                                                                        \
  PARTWISE(TAG(identification, TAG(encoding, TAG(software, name))) PART(P1, bars))
#define HIDDEN(content) "<note print-object='no'>" content "</note>"
#define STYLE(sign) TAG(attributes, "<measure-style>" sign "</measure-style>")
#define HEAD(shape) TAG(notehead, #shape)
#define HARMONIC(kind) TAG(notations, TAG(technical, TAG(harmonic, "<" #kind "-pitch/>")))
#define OPENING DIVISIONS TIME(2, 4)

static void small_notes_sound_unless_they_are_true_cues(void** state) {
  (void)state;
#define SMALL_BARS                                                                                 \
  BAR(1, OPENING NOTE(C, 12) SMALL(D, 12) BACKUP(24) HIDDEN("<cue/>" PITCH(B, 4) LASTS(6)))        \
  BAR(2, SMALL(E, 24)) BAR(3, REST(24) BACKUP(24) SMALL(F, 24))
  cp_assert_xml_notes(MADE_BY("MuseScore 2.3.2", SMALL_BARS), "0+1:60 1+1:62 2+2:64");
  cp_assert_xml_notes(MADE_BY("MuseScore 4.4.0", SMALL_BARS), "0+1:60");
  cp_assert_xml_remarks(
      MADE_BY("MuseScore 3.6.2", SMALL_BARS),
      "Left out: cue notes, in bars 1, 3\n"
      "Guessed: small notes that MuseScore marked as cues are played, in bars 1 to 2\n");
}

static void notes_that_are_only_shown_are_left_out(void** state) {
  (void)state;
  cp_assert_xml_notes(ONE_BAR("<note dynamics='0'>" PITCH(A, 4) LASTS(12) "</note>" NOTE(
                          B, 12, HEAD(slash)) HIDDEN(PITCH(C, 4) LASTS(12))),
                      "2+1:60");
  cp_assert_xml_notes(ONE_BAR(STYLE("<slash type='start'><except-voice>2</except-voice></slash>")
                                  NOTE(B, 12) NOTE(D, 12, VOICE(2)) STYLE("<slash type='stop'/>")
                                      NOTE(E, 12)),
                      "1+1:62 2+1:64");
  CpScore* score =
      cp_xml_score(ONE_BAR(NOTE(C, 12) TAG(note, "<unpitched/>" LASTS(12) HEAD(slash))));
  assert_int_equal(score->n_drum_notes, 0);
  cp_score_free(score);
  cp_assert_xml_notes(
      ONE_BAR(NOTE(C, 12) TAG(attributes, TAG(clef, TAG(sign, "percussion"))) NOTE(B, 12)),
      "0+1:60");
}

static void tablature_counts_only_where_it_is_not_a_copy(void** state) {
  (void)state;
#define TAB(number) TAG(attributes, "<clef number='" #number "'><sign>TAB</sign></clef>")
#define TUNE(staff) NOTE(C, 12, STAFF(staff)) NOTE(E, 12, STAFF(staff))
  cp_assert_xml_notes(ONE_BAR(TAB(2) TUNE(1) BACKUP(24) TUNE(2)), "0+1:60 1+1:64");
  cp_assert_xml_notes(ONE_BAR(TAB(1) TUNE(1)), "0+1:60 1+1:64");
  cp_assert_xml_notes(ONE_BAR(TAB(2) NOTE(G, 24) BACKUP(24) TUNE(2)), "0+1:60 0+2:67 1+1:64");
  cp_assert_xml_notes(
      PARTWISE(PART(A, BAR(1, DIVISIONS TUNE(1))) PART(B, BAR(1, DIVISIONS TAB(1) TUNE(1)))),
      "0+1:60 1+1:64");
  cp_assert_xml_notes(
      PARTWISE(PART(A, BAR(1, DIVISIONS TAB(1) TUNE(1))) PART(B, BAR(1, DIVISIONS TUNE(1)))),
      "0+1:60 1+1:64");
#define APART(music)                                                                               \
  PARTWISE(PART(A, BAR(1, DIVISIONS music)) PART(B, BAR(1, DIVISIONS NOTE(G, 24)))                 \
               PART(C, BAR(1, DIVISIONS TAB(1) TUNE(1))))
  cp_assert_xml_notes(APART(TUNE(1)), "0+1:60 0+2:67 1+1:64");
  cp_assert_xml_notes(APART(TUNE(1) NOTE(A, 12)), "0+1:60 0+1:60 0+2:67 1+1:64 1+1:64 2+1:69");
  cp_assert_xml_notes(
      ONE_BAR(TAG(attributes,
                  "<staff-details number='2'><staff-type>ossia</staff-type></staff-details>")
                  NOTE(G, 24) BACKUP(24) TUNE(2)),
      "0+2:67");
}

static void repeat_signs_stand_for_the_music_before_them(void** state) {
  (void)state;
#define BARS_AGAIN(type, count)                                                                    \
  STYLE("<measure-repeat type='" #type "'>" #count "</measure-repeat>")
  cp_assert_xml_notes(SOLO(BAR(1, OPENING NOTE(C, 24)) BAR(2, NOTE(D, 24))
                               BAR(3, BARS_AGAIN(start, 2) REST(24)) BAR(4, "")
                                   BAR(5, BARS_AGAIN(stop, 2) REST(24)) BAR(6, NOTE(E, 24))),
                      "0+2:60 2+2:62 4+2:60 6+2:62 10+2:64");
  // The notes may be stored under the sign too.
  cp_assert_xml_notes(SOLO(BAR(1, OPENING NOTE(C, 24)) BAR(2, BARS_AGAIN(start, 1) NOTE(C, 24))),
                      "0+2:60 2+2:60");
  cp_assert_xml_notes(
      SOLO(BAR(1, OPENING NOTE(C, 6) NOTE(E, 6) STYLE("<beat-repeat type='start'/>") REST(12))
               BAR(2, REST(12) STYLE("<beat-repeat type='stop'/>") REST(12))),
      "0+0.5:60 0.5+0.5:64 1+0.5:60 1.5+0.5:64 2+0.5:60 2.5+0.5:64");
}

static void harmonics_sound_above_the_fingers(void** state) {
  (void)state;
  cp_assert_xml_notes(
      ONE_BAR(NOTE(C, 12, HARMONIC(base)) CHORD(G, 12, HARMONIC(touching)) NOTE(D, 12)
                  CHORD(G, 12, HEAD(diamond)) NOTE(C, 12) CHORD(F, 12, HEAD(diamond))
                      TAG(note, "<chord/>" PITCH(C, 6) LASTS(12)) NOTE(A, 12, HARMONIC(sounding))),
      "0+1:79 1+1:86 2+1:84 3+1:69");
  cp_assert_xml_notes(ONE_BAR(NOTE(C, 12) CHORD(F, 12, HEAD(diamond)) CHORD(G, 12)
                                  TAG(note, "<chord/>" PITCH(C, 5) LASTS(12) HEAD(diamond))),
                      "0+1:84 0+1:91");
  // A fourth above the violin's D string; and on a piano, no harmonic
  cp_assert_xml_notes(
      PARTWISE(PART_LIST(LISTED(V, "", PROGRAM(41))) PART(
          V, BAR(1, DIVISIONS TAG(note, PITCH(G, 5) LASTS(12) HARMONIC(touching)
                                            TAG(notations, TAG(technical, TAG(string, "4"))))
                        NOTE(C, 12, HEAD(diamond))))),
      "0+1:79 1+1:79");
  cp_assert_xml_notes(
      PARTWISE(PART_LIST(LISTED(H, "Harp", PROGRAM(47))) PART(
          H, BAR(1, DIVISIONS NOTE(C, 12, TAG(notations, TAG(technical, "<harmonic/>")))
                        NOTE(D, 12, HARMONIC(sounding))))),
      "0+1:72 1+1:62");
  cp_assert_xml_notes(
      ONE_BAR(TAG(attributes, TAG(staves, "2")) NOTE(C, 12) CHORD(F, 12, HEAD(diamond))),
      "0+1:60 0+1:65");
}

static void a_multi_bar_rest_may_be_stored_as_one_bar(void** state) {
  (void)state;
#define THREE_BARS(...)                                                                            \
  BAR(1, OPENING STYLE("<multiple-rest>3</multiple-rest>") REST(24) __VA_ARGS__)
  cp_assert_xml_notes(SOLO(THREE_BARS("") BAR(2, REST(24)) BAR(3, REST(24)) BAR(4, NOTE(C, 24))),
                      "6+2:60");
  cp_assert_xml_notes(SOLO(THREE_BARS(BACKWARD) BAR(4, NOTE(C, 24))), "12+2:60");
  cp_assert_xml_notes(PARTWISE(PART(A, BAR(1, OPENING NOTE(E, 24)) BAR(2, "") BAR(3, "") BAR(4, ""))
                                   PART(B, THREE_BARS("") BAR(4, NOTE(C, 24)))),
                      "0+2:64 6+2:60");
  cp_assert_xml_remarks(SOLO(THREE_BARS("") BAR(2, NOTE(C, 24))),
                        "Guessed: a multi-bar rest ends early, as there are notes, in bar 2\n");
}

static void stray_rests_do_not_move_later_bars(void** state) {
  (void)state;
#define THEN(first, other)                                                                         \
  PARTWISE(PART(A, first BAR(2, NOTE(D, 24))) PART(B, BAR(1, OPENING other)))
  cp_assert_xml_notes(THEN(BAR(1, OPENING NOTE(C, 24)), REST(24) REST(24)), "0+2:60 2+2:62");
  cp_assert_xml_notes(THEN(BAR(1, OPENING NOTE(C, 24)), NOTE(E, 12) REST(24)),
                      "0+2:60 0+1:64 2+2:62");
  cp_assert_xml_notes(THEN(BAR(1, OPENING NOTE(C, 12) TAG(forward, LASTS(18))), ""),
                      "0+1:60 2+2:62");
  cp_assert_xml_notes(THEN(BAR(1, OPENING REST(48)), REST(48)), "2+2:62");
  cp_assert_xml_notes(THEN(BAR(0, OPENING NOTE(C, 6)), REST(24)), "0+0.5:60 0.5+2:62");
  cp_assert_xml_notes(SOLO(BAR(1, DIVISIONS TIME(3, 2) REST(48)) BAR(2, NOTE(D, 72))), "6+6:62");
  cp_assert_xml_notes(THEN(BAR(1, OPENING NOTE(C, 24)), HIDDEN("<cue/>" PITCH(E, 4) LASTS(36))),
                      "0+2:60 2+2:62");
  // All agree on a longer bar.
  cp_assert_xml_notes(THEN(BAR(1, OPENING NOTE(C, 12) REST(24)), REST(36)), "0+1:60 3+2:62");
  cp_assert_xml_remarks(THEN(BAR(1, OPENING NOTE(C, 24)), REST(48)),
                        "Left out: rests that overfill the bar, in bar 1\n");
}

static void late_divisions_hold_for_their_whole_bar(void** state) {
  (void)state;
  cp_assert_xml_notes(SOLO(BAR(1, NOTE(C, 12) DIVISIONS NOTE(D, 36))), "0+1:60 1+3:62");
  static const char later[] = SOLO(BAR(1, NOTE(C, 48)) BAR(2, DIVISIONS NOTE(D, 48)));
  CpScore* score = NULL;
  CpError error;
  assert_int_equal(cp_score_load_bytes(later, strlen(later), &score, &error), CP_ERR_FORMAT);
  CP_ASSERT_CONTAINS(error.message, "<divisions>");
}

static void a_long_last_bar_keeps_its_number(void** state) {
  (void)state;
  CpScore* score = cp_xml_score(SOLO(BAR(7, OPENING NOTE(C, 60))));
  assert_true(cp_score_place(score, 4.5).bar == 7 && cp_score_place(score, 4.5).beat == 5.5);
  assert_true(cp_score_place(score, 5).bar == 8 && cp_score_place(score, 5).beat == 1);
  cp_score_free(score);
}

static void a_trill_line_covers_each_note_under_it(void** state) {
  (void)state;
#define WAVE(type) ORNAMENT("<wavy-line type='" #type "'/>")
  CpScore* score = cp_xml_score(ONE_BAR(NOTE(C, 6, WAVE(start)) NOTE(E, 6) NOTE(F, 6, WAVE(stop))
                                            NOTE(G, 6) NOTE(A, 6, WAVE(start)) NOTE(B, 6)));
  const int semitones[] = {2, 1, 2, 0, 2, 0};
  for (size_t i = 0; i < CP_COUNT(semitones); ++i) {
    assert_int_equal(score->notes[i].signs, semitones[i] ? CP_NOTE_TRILL : 0);
    assert_int_equal(score->notes[i].upper_semitones, semitones[i]);
  }
  cp_score_free(score);
}

static void an_appoggiatura_takes_the_beat(void** state) {
  (void)state;
#define LEANING(grace, value) NOTE(C, 12) TAG(note, grace PITCH(E, 4) TAG(type, value)) NOTE(D, 12)
  CpScore* score = cp_xml_score(ONE_BAR(LEANING("<grace/>", "eighth")));
  assert_true(score->details[2].written_quarter == 1 &&
              score->details[2].written_duration_quarters == 1);
  cp_assert_notes(score, "0+1:60 1+0.5:64 1.5+0.5:62");
  cp_assert_xml_notes(ONE_BAR(LEANING("<grace slash='yes'/>", "eighth")),
                      "0+1:60 0.875+0.125:64 1+1:62");
  cp_assert_xml_notes(ONE_BAR(LEANING("<grace/>", "32nd")), "0+1:60 0.875+0.125:64 1+1:62");
}

static void any_declared_encoding_is_read_or_named(void** state) {
  (void)state;
#define NAMED(encoding, name)                                                                      \
  "<?xml version='1.0' encoding='" encoding                                                        \
  "'?>" PARTWISE(PART_LIST(LISTED(P, name, "")) PART(P, BAR(1, NOTE(C, 1))))
  CpScore* score = cp_xml_score(NAMED("GB2312", "\xB5\xD1"));
  assert_string_equal(score->parts[0].name, "笛");
  cp_score_free(score);
  static const char* const bad[][2] = {{NAMED("EUC-KR", "\xFF\xFF"), "EUC-KR"},
                                       {NAMED("Elvish", ""), "Elvish"},
                                       {NAMED("UTF-8", "Fl\xF6te"), "encoding"}};
  for (size_t i = 0; i < CP_COUNT(bad); ++i) {
    CpError error;
    assert_int_equal(cp_score_load_bytes(bad[i][0], strlen(bad[i][0]), &score, &error),
                     CP_ERR_FORMAT);
    CP_ASSERT_CONTAINS(error.message, bad[i][1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(small_notes_sound_unless_they_are_true_cues),
      cmocka_unit_test(notes_that_are_only_shown_are_left_out),
      cmocka_unit_test(tablature_counts_only_where_it_is_not_a_copy),
      cmocka_unit_test(repeat_signs_stand_for_the_music_before_them),
      cmocka_unit_test(harmonics_sound_above_the_fingers),
      cmocka_unit_test(a_multi_bar_rest_may_be_stored_as_one_bar),
      cmocka_unit_test(stray_rests_do_not_move_later_bars),
      cmocka_unit_test(late_divisions_hold_for_their_whole_bar),
      cmocka_unit_test(a_long_last_bar_keeps_its_number),
      cmocka_unit_test(a_trill_line_covers_each_note_under_it),
      cmocka_unit_test(an_appoggiatura_takes_the_beat),
      cmocka_unit_test(any_declared_encoding_is_read_or_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
