// What MusicXML's notes, attributes and directions mean.
#include "tests/harness.h"
#include "tests/score/musicxml_text.h"

static void voices_chords_and_tuplets_keep_time(void** state) {
  (void)state;
  cp_assert_xml_notes(ONE_BAR(NOTE(E, 24) CHORD(G, 12) REST(12) NOTE(F, 12) BACKUP(48)
                                  TAG(forward, LASTS(12)) NOTE(C, 4) NOTE(D, 4) NOTE(C, 4)),
                      "0+2:64 0+1:67 1+0.3333:60 1.333+0.3333:62 1.667+0.3333:60 3+1:65");
  cp_assert_xml_notes(ONE_BAR(NOTE(C, 12) TAG(attributes, TAG(divisions, "2")) NOTE(D, 1)
                                  TAG(note, "<cue/>" PITCH(E, 4) LASTS(1)) NOTE(F, 2.5)),
                      "0+1:60 1+0.5:62 2+1.25:65");
  // Rounded tuplets do not move the next bar.
  cp_assert_xml_notes(SOLO(BAR(1, TAG(attributes, TAG(divisions, "100")) TIME(1, 4) REST(33)
                                      REST(33) REST(33)) BAR(2, NOTE(C, 100))),
                      "1+1:60");
}

static void ties_join_their_own_voice(void** state) {
  (void)state;
  cp_assert_xml_notes(SOLO(BAR(1, DIVISIONS NOTE(C, 48, TIE(start))) BAR(
                          2, NOTE(C, 12, VOICE(2)) BACKUP(12) NOTE(C, 24, TIE(stop) TIE(start))
                                 NOTE(C, 24, TIE(stop)))),
                      "0+8:60 4+1:60");
  // Seen but not sounded; and one that leads nowhere
  cp_assert_xml_notes(ONE_BAR(NOTE(C, 12, TAG(notations, "<tied type='start'/>")) NOTE(C, 12)
                                  NOTE(D, 12, TIE(start)) NOTE(E, 6) NOTE(D, 6)),
                      "0+2:60 2+1:62 3+0.5:64 3.5+0.5:62");
}

static void grace_notes_come_just_ahead(void** state) {
  (void)state;
  cp_assert_xml_notes(ONE_BAR(GRACE(B) NOTE(C, 12) GRACE(D) GRACE(E) NOTE(F, 3) GRACE(G) GRACE(A)
                                  NOTE(B, 9) GRACE(C)),
                      "0+1:60 0+0.125:71 0.75+0.125:62 0.875+0.125:64 1+0.25:65 1.125+0.0625:67 "
                      "1.188+0.0625:69 1.25+0.75:71 1.875+0.125:60");
}

static void instruments_transpose_from_where_it_is_written(void** state) {
  (void)state;
#define TRANSPOSE(content) TAG(attributes, TAG(transpose, content))
  cp_assert_xml_notes(ONE_BAR(TRANSPOSE(TAG(chromatic, "-2")) NOTE(C, 12) TRANSPOSE(
                          TAG(chromatic, "3") "<octave-change>-1</octave-change><double/>")
                                  NOTE(C, 12) BACKUP(24) NOTE(G, 12)),
                      "0+1:58 0+1:65 1+1:39 1+1:51");
}

static void ornaments_know_their_neighbours(void** state) {
  (void)state;
  CpScore* score = cp_xml_score(SOLO(
      BAR(1,
          DIVISIONS TAG(attributes, TAG(key, TAG(fifths, "-1")))
              NOTE(A, 12, ORNAMENT("<trill-mark/>")) TAG(note, ALTERED(F, 1, 4) LASTS(12))
                  NOTE(G, 12, ORNAMENT("<mordent/>"))
                      NOTE(A, 12,
                           ORNAMENT("<turn/><accidental-mark>natural</accidental-mark>"
                                    "<accidental-mark placement='below'>sharp</accidental-mark>")))
          BAR(2, NOTE(G, 12, ORNAMENT("<inverted-mordent/>")) GRACE(D)
                     NOTE(C, 12, TAG(notations, "<arpeggiate/>")) CHORD(E, 12, FERMATA)
                         NOTE(C, 6, ORNAMENT("<tremolo type='start'/>"))
                             NOTE(G, 6, ORNAMENT("<tremolo type='stop'/>")) NOTE(D, 6)
                                 REST(6, FERMATA))));
  const int expected[][3] = {{CP_NOTE_TRILL, 1, 2},
                             {0},
                             {CP_NOTE_LOWER_MORDENT, 2, 1},
                             {CP_NOTE_TURN, 2, 1},
                             {CP_NOTE_UPPER_MORDENT, 2, 2},
                             {CP_NOTE_GRACE},
                             {CP_NOTE_ROLLED | CP_NOTE_FERMATA},
                             {CP_NOTE_FERMATA},
                             {CP_NOTE_TREMOLO},
                             {CP_NOTE_TREMOLO},
                             {CP_NOTE_FERMATA}};
  assert_int_equal(score->n_notes, CP_COUNT(expected));
  for (size_t i = 0; i < CP_COUNT(expected); ++i) {
    assert_int_equal(score->notes[i].signs, expected[i][0]);
    assert_int_equal(score->notes[i].upper_semitones, expected[i][1]);
    assert_int_equal(score->notes[i].lower_semitones, expected[i][2]);
  }
  assert_true(score->notes[9].quarter == 6 && score->notes[9].duration_quarters == 1);
  cp_score_free(score);
}

static void a_slow_tremolo_is_played_out(void** state) {
  (void)state;
#define MARKS(count) ORNAMENT(TAG(tremolo, #count))
#define TRIPLET                                                                                    \
  "<time-modification><actual-notes>3</actual-notes><normal-notes>2</normal-notes></"              \
  "time-modification>"
  static const char document[] = ONE_BAR(NOTE(C, 12, MARKS(1)) CHORD(E, 12) NOTE(D, 6, MARKS(1))
                                             NOTE(F, 12, TRIPLET MARKS(1)) NOTE(G, 24, MARKS(3)));
  cp_assert_xml_notes(document, "0+1:60 0+1:64 0.5+0.5:60 0.5+0.5:64 1+0.5:62 1.25+0.25:62 "
                                "1.5+1:65 1.833+0.3333:65 2.167+0.3333:65 2.5+2:67");
  CpScore* score = cp_xml_score(document);
  assert_true(score->notes[1].signs == 0 && score->notes[3].signs == CP_NOTE_RESTRUCK);
  assert_int_equal(score->notes[9].signs, CP_NOTE_TREMOLO);
  cp_score_free(score);
}

static void dynamics_become_velocities(void** state) {
  (void)state;
  CpScore* score = cp_xml_score(ONE_BAR(
      NOTE(C, 6) DYNAMIC(p) NOTE(C, 6) DYNAMIC(sf, "<sound dynamics='120'/>") NOTE(C, 6) NOTE(C, 6)
          DYNAMIC(f, "<sound dynamics='110'/>") NOTE(C, 6) "<note dynamics='50'>" PITCH(C, 4)
              LASTS(6) "</note>" BACKUP(18) NOTE(D, 6)));
  const int expected[] = {76, 49, 108, 49, 49, 99, 45};
  for (size_t i = 0; i < CP_COUNT(expected); ++i) {
    assert_int_equal(score->notes[i].velocity, expected[i]);
  }
  cp_score_free(score);
}

static void tempos_count_quarters(void** state) {
  (void)state;
#define METRONOME(content, ...) DIRECTION(TAG(metronome, content), __VA_ARGS__)
#define PER_MINUTE(text) "<per-minute>" text "</per-minute>"
  CpScore* score = cp_xml_score(SOLO(BAR(0, DIVISIONS NOTE(C, 12)) BAR(
      1, METRONOME(UNIT(quarter) "<beat-unit-dot/>" PER_MINUTE("c. 60-66")) NOTE(C, 12)
             METRONOME(UNIT(half) PER_MINUTE("40"), "<sound tempo='84.5'/>") NOTE(C, 12) METRONOME(
                 UNIT(eighth) UNIT(quarter)) METRONOME(UNIT(eighth) UNIT(quarter))
                 NOTE(C, 12) "<sound tempo='0'/><sound tempo='50'><offset>6</offset></sound>" NOTE(
                     C, 12))));
  const double expected[][2] = {{0, 90}, {2, 84.5}, {3, 169}, {4.5, 50}};
  assert_int_equal(score->n_tempos, CP_COUNT(expected));
  for (size_t i = 0; i < CP_COUNT(expected); ++i) {
    assert_true(score->tempos[i].quarter == expected[i][0] &&
                score->tempos[i].bpm == expected[i][1]);
  }
  cp_score_free(score);
}

static void bars_have_their_printed_numbers_and_real_lengths(void** state) {
  (void)state;
  CpScore* score = cp_xml_score(SOLO(BAR(0, DIVISIONS TIME(3, 4) NOTE(C, 12)) BAR(1, NOTE(C, 24))
                                         BAR(X1, NOTE(C, 12)) BAR(2, "") BAR(3, NOTE(C, 84))
                                             BAR(10, TIME(3 + 2, 8) NOTE(C, 30))));
  const double expected[][3] = {{0, 0, 3}, {2, 1, 2},  {3, 1, 3},
                                {4, 2, 1}, {13, 3, 7}, {16, 10, 5}};
  for (size_t i = 0; i < CP_COUNT(expected); ++i) {
    const CpPlace place = cp_score_place(score, expected[i][0]);
    assert_true(place.bar == expected[i][1] && place.beat == expected[i][2]);
  }
  CpError error;
  assert_int_equal(cp_score_find_bar(score, 4, &(double){0}, &error), CP_ERR_ARGUMENT);
  CP_ASSERT_CONTAINS(error.message, "its bars are 0 to 3, 10");
  cp_score_free(score);
}

#define HEAD                                                                                       \
  "<work><work-title>Suite</work-title></work><movement-title>Air</"                               \
  "movement-title><part-list>" LISTED(D, "Kit",                                                    \
                                      INSTRUMENT(k, "<midi-unpitched>37</midi-unpitched>"))        \
      LISTED(F, "Alto\n Flute",                                                                    \
             INSTRUMENT(f, "<midi-channel>3</midi-channel><midi-program>74</midi-program>"))       \
          LISTED(                                                                                  \
              P, "Piano",                                                                          \
              INSTRUMENT(p, "<midi-channel>3</midi-channel><volume>50</volume>")) "</part-list>"
#define KIT DIVISIONS TAG(note, "<unpitched/>" LASTS(48) "<instrument id='k'/>")
#define FLUTE                                                                                      \
  DIVISIONS DIRECTION(TAG(rehearsal, "A")) NOTE(G, 24)                                             \
      TAG(sound, INSTRUMENT(f, "<midi-program>73</midi-program>")) NOTE(A, 24)
#define PIANO                                                                                      \
  DIVISIONS DIRECTION(TAG(rehearsal, "A")) PEDAL(start) NOTE(C, 12) PEDAL(change) NOTE(D, 36)      \
      PEDAL(stop)

static void assert_trio(const char* document) {
  CpScore* score = cp_xml_score(document);
  assert_string_equal(score->title, "Suite: Air");
  const CpPart parts[] = {
      {"Alto Flute", 73, 2, false, 0, 1}, {"Piano", 0, 0, false, 0, 2}, {"Kit", 0, 9, true, 0, 0}};
  assert_int_equal(score->n_parts, CP_COUNT(parts));
  for (size_t i = 0; i < CP_COUNT(parts); ++i) {
    const CpPart* part = &score->parts[i];
    assert_string_equal(part->name, parts[i].name);
    assert_true(part->program == parts[i].program && part->channel == parts[i].channel &&
                part->is_drums == parts[i].is_drums && part->written_part == parts[i].written_part);
  }
  assert_true(score->n_notes == 4 && score->n_markers == 1 && score->n_bars == 1);
  assert_true(score->n_drum_notes == 1 && score->drum_notes[0].pitch == 36);
  const int messages[][5] = {{0, 1, 0xB0, 7, 64},   {0, 1, 0xB0, 64, 127}, {1, 1, 0xB0, 64, 0},
                             {1, 1, 0xB0, 64, 127}, {2, 0, 0xC0, 72, 0},   {4, 1, 0xB0, 64, 0}};
  assert_int_equal(score->n_messages, CP_COUNT(messages));
  for (size_t i = 0; i < CP_COUNT(messages); ++i) {
    const CpPartMessage* sent = &score->messages[i];
    const int fields[] = {(int)sent->quarter, sent->part, sent->kind, sent->data[0], sent->data[1]};
    assert_memory_equal(fields, messages[i], sizeof fields);
  }
  cp_score_free(score);
}

static void parts_are_the_same_partwise_and_timewise(void** state) {
  (void)state;
  assert_trio(PARTWISE(HEAD PART(D, BAR(1, KIT)) PART(P, BAR(1, PIANO)) PART(F, BAR(1, FLUTE))));
  assert_trio("<score-timewise>" HEAD BAR(1, PART(D, KIT) PART(F, FLUTE)
                                                 PART(P, PIANO)) "</score-timewise>");
  cp_assert_xml_notes("<score-timewise>" BAR(1, PART(A, NOTE(C, 4)) PART(B, NOTE(E, 4)))
                          BAR(2, PART(B, NOTE(G, 4))) "</score-timewise>",
                      "0+4:60 0+4:64 4+4:67");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(voices_chords_and_tuplets_keep_time),
      cmocka_unit_test(ties_join_their_own_voice),
      cmocka_unit_test(grace_notes_come_just_ahead),
      cmocka_unit_test(instruments_transpose_from_where_it_is_written),
      cmocka_unit_test(ornaments_know_their_neighbours),
      cmocka_unit_test(a_slow_tremolo_is_played_out),
      cmocka_unit_test(dynamics_become_velocities),
      cmocka_unit_test(tempos_count_quarters),
      cmocka_unit_test(bars_have_their_printed_numbers_and_real_lengths),
      cmocka_unit_test(parts_are_the_same_partwise_and_timewise),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
