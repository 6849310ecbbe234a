// A score that cannot be read gets a message with its name and the cause.
#include "tests/score/midi_bytes.h"
#include "tests/scratch.h"

static const char path[] = "the score.mid";

static void assert_refused(const char* name, CpStatus status, const char* cause) {
  CpScore* score = NULL;
  CpError error = {""};
  const CpStatus actual = cp_score_load(name, &score, &error);
  CP_ASSERT_CONTAINS(error.message, cause);
  CP_ASSERT_CONTAINS(error.message, name);
  assert_int_equal(actual, status);
  assert_null(score);
  assert_int_equal(cp_score_load(name, &score, NULL), status);
}

static void save(CpBytes* bytes) {
  cp_scratch_write(path, bytes->data, bytes->size);
  free(bytes->data);
  *bytes = (CpBytes){0};
}

static void unreadable_files(void** state) {
  (void)state;
  assert_refused("absent.mid", CP_ERR_IO, "No such file");
  assert_refused(".", CP_ERR_IO, "Is a directory");
  cp_write_text(path, "");
  assert_refused(path, CP_ERR_FORMAT, "empty");
}

static void corrupt_files(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"'%PDF'", "not a Standard MIDI File, MusicXML or"},
      {"'RIFF' 04 00 00 00 'WAVE'", "not a Standard MIDI File"},
      {"'MThd' 00 00 00 06 00", "cut short in its header"},
      {HEADER(3, 1) TRACK(TWO_NOTES), "format 3"},
      {"'MThd' {00 00 00 01 00 00}" TRACK(TWO_NOTES), "division is 0"},
      {"'MThd' {00 00 00 01 E7 00}" TRACK(TWO_NOTES), "division is 0"},
      {HEADER(1, 2) TRACK(TWO_NOTES), "track 2 is missing"},
      {HEADER(0, 1) "'MTrk' FF FF FF FF" TWO_NOTES, "track 1 is incomplete"},
      {HEADER(0, 1) "'MTrk' {00 90 3C}", "byte 22: an event that is cut short"},
      {ONE_TRACK("00 FF 01 FF FF FF 7F"), "an event that is cut short"},
      {ONE_TRACK("80 80 80 80 00 90 3C 40"), "longer than four bytes"},
      {ONE_TRACK("00 3C 40"), "no status byte"},
      {ONE_TRACK("00 F4"), "system message"},
      {ONE_TRACK("00 90 3C 80"), "above 127"},
      {ONE_TRACK("00 FF 51 03 00 00 00" TWO_NOTES), "tempo"},
      {ONE_TRACK("00 FF 51 01 07" TWO_NOTES), "tempo"},
      {ONE_TRACK("00 FF 58 04 00 02 18 08" TWO_NOTES), "time signature"},
      {ONE_TRACK("00 FF 58 04 04 40 18 08" TWO_NOTES), "time signature"},
      {ONE_TRACK("00 99 24 40"), "no pitched notes"},
      {HEADER(1, 0), "no pitched notes"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    CpBytes bytes = {0};
    cp_bytes_add(&bytes, "%s", cases[i][0]);
    save(&bytes);
    assert_refused(path, CP_ERR_FORMAT, cases[i][1]);
  }
}

static void save_repeating(const char* start, const char* middle, int count, const char* end) {
  CpBytes bytes = {0};
  cp_bytes_add(&bytes, "%s", start);
  for (int i = 0; i < count; ++i) {
    cp_bytes_add(&bytes, "%s", middle);
  }
  cp_bytes_add(&bytes, "%s", end);
  save(&bytes);
}

static void files_past_a_limit(void** state) {
  (void)state;
  save_repeating(ONE_TRACK("00 90 3C 40 FF FF FF 7F 3C 00"), "", 0, "");
  assert_refused(path, CP_ERR_LIMIT, "limit of 500000 quarter notes");
  assert_int_equal(truncate(path, CP_MAX_SMF_BYTES + 1), 0);
  assert_refused(path, CP_ERR_LIMIT, "limit of 16 MiB");

  save_repeating(ONE_TRACK("00 FF 58 04 01 08 18 08 00 90 3C 40 FF FF 7F 3C 00"), "", 0, "");
  assert_refused(path, CP_ERR_LIMIT, "limit of 100000 bars");

  save_repeating(HEADER(1, 1), TRACK(TWO_NOTES), 1025, "");
  assert_refused(path, CP_ERR_LIMIT, "limit of 1024 tracks");

  save_repeating(HEADER(0, 1) "'MTrk' {00 90 3C 40", "01 3C 40", CP_MAX_NOTES, "}");
  assert_refused(path, CP_ERR_LIMIT, "limit of 1000000 notes");
}

static void a_file_at_the_limit_is_read(void** state) {
  (void)state;
  save_repeating(HEADER(0, 1) "'MTrk' {00 90 3C 40", "01 3C 40", CP_MAX_NOTES - 1, "}");
  assert_int_equal(truncate(path, CP_MAX_SMF_BYTES), 0);
  CpScore* score = NULL;
  assert_int_equal(cp_score_load(path, &score, NULL), CP_OK);
  assert_int_equal(score->n_notes, CP_MAX_NOTES);
  cp_score_free(score);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(unreadable_files),
      cmocka_unit_test(corrupt_files),
      cmocka_unit_test(files_past_a_limit),
      cmocka_unit_test(a_file_at_the_limit_is_read),
  };
  return cmocka_run_group_tests(tests, cp_scratch_enter, cp_scratch_leave);
}
