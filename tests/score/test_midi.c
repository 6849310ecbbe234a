// What a MIDI file's events mean.
#include "tests/harness.h"
#include "tests/score/midi_bytes.h"

#include <stdio.h>

/// Compares with "quarter+duration:pitch/part" for each note.
static void assert_notes(const char* spelling, const char* expected) {
  CpScore* score = cp_spelled_score(spelling);
  char listed[512] = "";
  for (size_t i = 0; i < score->n_notes; ++i) {
    const CpNote* note = &score->notes[i];
    const size_t used = strlen(listed);
    snprintf(listed + used, sizeof listed - used, "%s%g+%g:%d/%d", i ? " " : "", note->quarter,
             note->duration_quarters, note->pitch, note->part);
  }
  cp_score_free(score);
  if (strcmp(listed, expected) != 0) {
    CP_FAIL_TEST("%s\ngives %s, not %s", spelling, listed, expected);
  }
}

static void odd_spellings_give_the_same_notes(void** state) {
  (void)state;
  static const char* const files[] = {
      ONE_TRACK(TWO_NOTES),
      ONE_TRACK("00 90 3C 40 60 3C 00 00 3E 40 60 3E 00"),                 // Running status
      ONE_TRACK("00 90 3C 40 00 FF 01 01 'x' 60 3C 00 00 3E 40 60 3E 00"), // ...past a meta event
      ONE_TRACK("00 90 3C 40 00 F0 01 F7 60 3C 00 00 3E 40 60 3E 00"),     // ...past a SysEx
      ONE_TRACK("00 F0 02 7D 01 00 F7 02 02 F7" TWO_NOTES),                // A SysEx in two packets
      ONE_TRACK("00 F7 01 F8" TWO_NOTES),                                  // An escaped byte
      ONE_TRACK("00 FF 03 00 00 FF 06 00 00 FF 7E 01 00" TWO_NOTES), // Empty and unknown metas
      ONE_TRACK("00 D0 10 00 E0 00 40 00 A0 3C 01" TWO_NOTES),       // Other channel messages
      ONE_TRACK("80 80 80 00 80 30 00" TWO_NOTES),                   // A padded time, a stray off
      ONE_TRACK(TWO_NOTES "00 FF 2F 00 00 90 40 40"),                // Events after the end
      ONE_TRACK(TWO_NOTES) "1A 1A 1A",                               // Padding after the file
      HEADER(0, 1) "'MTrk' {" TWO_NOTES "}",                         // No end-of-track
      HEADER(1, 2) "'MTrk' {}" TRACK(TWO_NOTES),
      HEADER(1, 1) TRACK("") TRACK(TWO_NOTES), // More tracks than stated
      HEADER(1, 2) TRACK("") "'Xtra' {01 02 03}" TRACK(TWO_NOTES),
      "'MThd' {00 00 00 01 00 60 00 00}" TRACK(TWO_NOTES),
      "'RIFF' 40 00 00 00 'RMID' 'DISP' 01 00 00 00 00 00 'data' 2A 00 00 00" ONE_TRACK(TWO_NOTES),
  };
  for (size_t i = 0; i < CP_COUNT(files); ++i) {
    assert_notes(files[i], "0+1:60/0 1+1:62/0");
  }
}

static void notes_end_rightly(void** state) {
  (void)state;
  // A repeated note that starts before the first is released
  assert_notes(ONE_TRACK("00 90 3C 40 60 3C 40 00 3C 00 30 3C 00"), "0+1:60/0 1+0.5:60/0");
  // All Notes Off, on its own channel only
  assert_notes(ONE_TRACK("00 90 3C 40 00 91 40 40 60 B0 7B 00 60 81 40 00"), "0+1:60/0 0+2:64/1");
  // One never released ends with its own track
  assert_notes(HEADER(1, 2) TRACK("00 90 30 40 30 FF 01 00") TRACK(TWO_NOTES),
               "0+0.5:48/0 0+1:60/1 1+1:62/1");
  // The pedal does not count
  assert_notes(ONE_TRACK("00 B0 40 7F 00 90 3C 40 60 3C 00 60 B0 40 00"), "0+1:60/0");
}

static void format_2_tracks_follow_one_another(void** state) {
  (void)state;
  assert_notes(HEADER(2, 2) TRACK(TWO_NOTES "60 FF 01 00") TRACK(TWO_NOTES),
               "0+1:60/0 1+1:62/0 3+1:60/1 4+1:62/1");
}

static void smpte_time_follows_the_tempo_map(void** state) {
  (void)state;
  // 25 frames of 4 ticks: each note lasts a second, at 120 and then at 60 quarters a minute.
  assert_notes("'MThd' {00 00 00 01 E7 04}" TRACK(
                   "00 90 3C 40 64 3C 00 00 FF 51 03 0F 42 40 00 90 3E 40 64 3E 00"),
               "0+2:60/0 2+1:62/0");
}

static void drums_are_left_out(void** state) {
  (void)state;
#define ON_1_2_AND_10 "00 90 01 40 00 91 02 40 00 99 0A 40"
  assert_notes(ONE_TRACK(ON_1_2_AND_10), "0+0:1/0 0+0:2/1");
  // General MIDI 2 banks
  assert_notes(ONE_TRACK("00 B0 00 78 00 C0 00 00 B9 00 79 00 C9 00 " ON_1_2_AND_10),
               "0+0:2/0 0+0:10/1");
  // GS: drums on channel 2, and none on 10
  assert_notes(ONE_TRACK("00 F0 0A 41 10 42 12 40 12 15 01 18 F7 "
                         "00 F0 0A 41 10 42 12 40 10 15 00 1B F7 " ON_1_2_AND_10),
               "0+0:1/0 0+0:10/1");
  // XG's Part Mode does the same, and outlasts a program change
  assert_notes(
      ONE_TRACK("00 F0 08 43 10 4C 00 00 7E 00 F7 00 F0 08 43 10 4C 08 01 07 02 F7 00 C1 08 "
                "00 F0 08 43 10 4C 08 09 07 00 F7 " ON_1_2_AND_10),
      "0+0:1/0 0+0:10/1");
  // Bank 127 holds drums in XG alone
#define BANK_127 "00 B0 00 7F 00 C0 00 "
  assert_notes(ONE_TRACK(BANK_127 ON_1_2_AND_10), "0+0:1/0 0+0:2/1");
  assert_notes(ONE_TRACK("00 F0 08 43 10 4C 00 00 7E 00 F7 " BANK_127 ON_1_2_AND_10), "0+0:2/0");
}

static void tempos_count_in_any_track_and_the_later_wins(void** state) {
  (void)state;
  CpScore* score = cp_spelled_score(HEADER(1, 2) TRACK(TWO_NOTES) TRACK(
      "60 FF 51 03 03 D0 90 00 FF 51 03 0F 42 40")); // At quarter 1: 240, then 60
  assert_true(score->has_tempo);
  assert_int_equal(score->n_tempos, 2);
  CP_ASSERT_NEAR(cp_score_bpm(score, -1), 120, 0);
  CP_ASSERT_NEAR(cp_score_bpm(score, 1), 60, 0);
  CP_ASSERT_NEAR(cp_score_seconds(score, -1), -0.5, 1e-12);
  CP_ASSERT_NEAR(cp_score_seconds(score, 10), 9.5, 1e-12);
  CP_ASSERT_NEAR(cp_score_quarter(score, 1), 1.5, 1e-12);
  cp_score_free(score);

  score = cp_spelled_score(ONE_TRACK(TWO_NOTES));
  assert_false(score->has_tempo);
  CP_ASSERT_NEAR(cp_score_bpm(score, 0), 120, 0);
  cp_score_free(score);
}

static void parts_keep_the_files_order_names_and_programs(void** state) {
  (void)state;
  CpScore* score =
      cp_spelled_score(HEADER(1, 4) TRACK("00 FF 03 04 'Trio' 00 C2 2A") //
                       TRACK("00 FF 03 05 'Flute' 00 C0 49 60 90 48 50 00 C0 01")
                           TRACK("00 FF 04 04 'Oboe' 00 C0 44 00 90 40 40") TRACK("00 92 30 40"));
  assert_string_equal(score->title, "Trio");
  assert_int_equal(score->n_parts, 3);
  const CpPart expected[] = {
      {"Flute", .program = 73}, {"Oboe", .program = 68}, {"", .program = 42}};
  for (size_t i = 0; i < CP_COUNT(expected); ++i) {
    assert_string_equal(score->parts[i].name, expected[i].name);
    assert_int_equal(score->parts[i].program, expected[i].program);
  }
  assert_int_equal(score->notes[2].part, 0);
  assert_int_equal(score->notes[2].velocity, 80);
  cp_score_free(score);

  score = cp_spelled_score(HEADER(1, 1) TRACK("00 FF 03 05 'Piano'" TWO_NOTES));
  assert_string_equal(score->title, "");
  assert_string_equal(score->parts[0].name, "Piano");
  cp_score_free(score);
}

static void text_becomes_one_line_of_utf8(void** state) {
  (void)state;
  CpBytes bytes = {0};
  cp_bytes_add(&bytes, HEADER(0, 1) "'MTrk' {" TWO_NOTES);
  cp_bytes_add(&bytes, "00 FF 06 08 ' Fl' C3 B6 'te' 00");
  cp_bytes_add(&bytes, "30 FF 06 09 'a' 1B 'b' C2 9B 'c' 0A 'de'");
  cp_bytes_add(&bytes, "00 FF 06 83 10"); // 400 bytes
  for (int i = 0; i < 200; ++i) {
    cp_bytes_add(&bytes, "C3 A9");
  }
  cp_bytes_add(&bytes, "}");
  CpScore* score = cp_bytes_to_score(&bytes);
  assert_int_equal(score->n_markers, 3);
  assert_string_equal(score->markers[0].text, "Flöte");
  assert_string_equal(score->markers[1].text, "a b c de");
  CP_ASSERT_NEAR(score->markers[1].quarter, 2.5, 0);
  assert_int_equal(strlen(score->markers[2].text), CP_MAX_TEXT_BYTES - 1); // Whole characters
  cp_score_free(score);
}

static void text_that_is_not_utf8_is_read_as_western_and_told(void** state) {
  (void)state;
  CpScore* score = cp_spelled_score(HEADER(1, 1) TRACK("00 FF 03 05 'C' 9C 'ur' E9" TWO_NOTES));
  assert_string_equal(score->parts[0].name, "Cœuré");
  assert_int_equal(score->n_remarks, 1);
  CP_ASSERT_CONTAINS(score->remarks[0], "not UTF-8");
  cp_score_free(score);
}

static void a_note_without_its_off_spoils_no_other(void** state) {
  (void)state;
#define LATER " 60 3C 40 30 3C 00 30 3C 40 30 3C 00"
  assert_notes(ONE_TRACK("00 90 3C 40" LATER), "0+1:60/0 1+0.5:60/0 2+0.5:60/0");
  assert_notes(ONE_TRACK("00 90 3C 00 00 3C 40" LATER " 30 3C 00 00 3C 40"),
               "0+0:60/0 1+0.5:60/0 2+0.5:60/0 3+0:60/0");
  assert_notes(ONE_TRACK("00 90 3C 40" LATER " 60 3C 00"), "0+1:60/0 1+0.5:60/0 2+0.5:60/0");
  // Repeated notes that overlap a little have lost nothing
  assert_notes(ONE_TRACK("00 90 3C 40 60 3C 40 06 3C 00 5A 3C 40 06 3C 00 5A 3C 00"),
               "0+1.0625:60/0 1+1.0625:60/0 2+1:60/0");
  // A sequencer's off ahead of every on
  assert_notes(ONE_TRACK("00 90 3C 00 00 3C 40 30 3C 00" LATER),
               "0+0.5:60/0 1.5+0.5:60/0 2.5+0.5:60/0");
}

static void tuning_by_semitones_is_in_the_pitches(void** state) {
  (void)state;
#define COARSE(value) "00 B0 65 00 00 64 02 00 06 " #value
  assert_notes(ONE_TRACK(COARSE(45) TWO_NOTES), "0+1:65/0 1+1:67/0");
  assert_notes(ONE_TRACK("00 B0 65 00 00 64 02 00 62 08 00 06 45" TWO_NOTES), "0+1:60/0 1+1:62/0");
  assert_notes(ONE_TRACK("00 F0 07 7F 7F 04 04 00 3F F7" TWO_NOTES), "0+1:59/0 1+1:61/0");
  assert_notes(ONE_TRACK("00 F0 0A 41 10 42 12 40 11 16 34 65 F7" TWO_NOTES), "0+1:48/0 1+1:50/0");
  assert_notes(ONE_TRACK("00 F0 08 43 10 4C 08 00 08 3D F7" TWO_NOTES), "0+1:57/0 1+1:59/0");
  assert_notes(ONE_TRACK(COARSE(45) " 00 79 00 00 06 0C" TWO_NOTES), "0+1:65/0 1+1:67/0");
  CpScore* score = cp_spelled_score(ONE_TRACK(COARSE(45) TWO_NOTES));
  for (size_t i = 0; i < score->n_messages; ++i) { // Or a synthesiser would tune them again
    assert_int_not_equal(score->messages[i].data[0], 6);
  }
  cp_score_free(score);
}

static void a_reset_undoes_tuning_and_drums(void** state) {
  (void)state;
#define GS_RESET " 00 F0 0A 41 10 42 12 40 00 7F 00 41 F7"
  assert_notes(ONE_TRACK(COARSE(45) TWO_NOTES "00 F0 05 7E 7F 09 01 F7" TWO_NOTES),
               "0+1:65/0 1+1:67/0 2+1:60/0 3+1:62/0");
  assert_notes(ONE_TRACK("00 F0 0A 41 10 42 12 40 11 15 02 18 F7" TWO_NOTES GS_RESET TWO_NOTES),
               "2+1:60/0 3+1:62/0");
  assert_notes(HEADER(1, 2) TRACK(COARSE(45) " 60 90 3C 40 60 3C 00") TRACK(GS_RESET), "1+1:65/0");
}

static void an_unstated_track_that_is_no_music_is_left_out(void** state) {
  (void)state;
  assert_notes(ONE_TRACK(TWO_NOTES) "'MTrk' {00 90 30 40 00 F5 01}", "0+1:60/0 1+1:62/0");
}

static void each_port_has_its_own_channels_and_drums(void** state) {
  (void)state;
  CpScore* score =
      cp_spelled_score(HEADER(1, 4) TRACK("00 C0 49" TWO_NOTES)
                           TRACK("00 FF 21 01 01 00 C0 2A 00 F0 0A 41 10 42 12 40 12 15 01 18 F7")
                               TRACK("00 FF 21 01 01 00 91 24 40" TWO_NOTES) TRACK("00 91 30 40"));
  const int expected[][4] = {
      {0, 0, 73, false}, {1, 0, 42, false}, {0, 1, 0, false}, {1, 1, 0, true}};
  assert_int_equal(score->n_parts, CP_COUNT(expected));
  for (size_t i = 0; i < CP_COUNT(expected); ++i) {
    const CpPart* part = &score->parts[i];
    assert_memory_equal(((int[]){part->port, part->channel, part->program, part->is_drums}),
                        expected[i], sizeof *expected);
  }
  CpScore* performed = NULL;
  assert_int_equal(cp_score_perform(score, &performed, NULL), CP_OK);
  const CpPart* parts = performed->parts;
  assert_true(parts[0].channel == 0 && parts[1].channel == 2 && parts[2].channel == 1 &&
              parts[3].channel == 9);
  cp_score_free(performed);
  cp_score_free(score);
}

static void a_device_name_stands_for_a_port(void** state) {
  (void)state;
#define ON(device) TRACK("00 FF 09 01 " #device TWO_NOTES)
  CpScore* score = cp_spelled_score(HEADER(1, 4) ON(41) ON(42) ON(41)
                                        TRACK("00 FF 21 01 03 00 FF 09 01 41" TWO_NOTES));
  const CpPart* parts = score->parts;
  assert_true(parts[0].port == 0 && parts[1].port == 1 && parts[2].port == 0 && parts[3].port == 3);
  cp_score_free(score);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(odd_spellings_give_the_same_notes),
      cmocka_unit_test(notes_end_rightly),
      cmocka_unit_test(format_2_tracks_follow_one_another),
      cmocka_unit_test(smpte_time_follows_the_tempo_map),
      cmocka_unit_test(drums_are_left_out),
      cmocka_unit_test(tempos_count_in_any_track_and_the_later_wins),
      cmocka_unit_test(parts_keep_the_files_order_names_and_programs),
      cmocka_unit_test(text_becomes_one_line_of_utf8),
      cmocka_unit_test(text_that_is_not_utf8_is_read_as_western_and_told),
      cmocka_unit_test(a_note_without_its_off_spoils_no_other),
      cmocka_unit_test(tuning_by_semitones_is_in_the_pitches),
      cmocka_unit_test(a_reset_undoes_tuning_and_drums),
      cmocka_unit_test(an_unstated_track_that_is_no_music_is_left_out),
      cmocka_unit_test(a_device_name_stands_for_a_port),
      cmocka_unit_test(each_port_has_its_own_channels_and_drums),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
