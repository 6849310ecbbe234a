// Reading ReMAS parameter files, and refusing bad ones and bad uses of good ones.
#include "base/remas_model.h"
#include "collaparte/follower.h"
#include "tests/follow/remas/case.h"
#include "tests/scratch.h"

#include <sys/stat.h>

enum {
  STATES = 10
};

#define HEAD "24 10 0.15 11.5 "
#define TAIL " 0 hw:2,0 30 "

static void save(const char* text) {
  cp_write_text("params.dat", text);
}

static void write_good_case(void) {
  CpCase* const data = cp_case_new(STATES);
  cp_case_write(data, ".", false);
  free(data);
}

static CpScore* load(const char* path) {
  CpScore* score = NULL;
  CpError error;
  if (cp_score_load(path, &score, &error) != CP_OK) {
    CP_FAIL_TEST("%s", error.message);
  }
  return score;
}

static void assert_refused(CpStatus status, const char* cause) {
  CpScore* score = NULL;
  CpError error = {""};
  const CpStatus found = cp_score_load("params.dat", &score, &error);
  CP_ASSERT_CONTAINS(error.message, cause);
  CP_ASSERT_CONTAINS(error.message, "params.dat: ");
  assert_int_equal(found, status);
  assert_null(score);
}

static void reads_either_precision_as_bars_at_120(void** state) {
  (void)state;
  CpCase* const data = cp_case_new(STATES);
  CpScore* const scores[] = {cp_case_load(data, false), cp_case_load(data, true)};
  for (int i = 0; i < 2; ++i) {
    const CpRemasModel* const model = scores[i]->remas->model;
    assert_int_equal(scores[i]->n_notes, 0);
    assert_int_equal(cp_remas_frames(model), data->n_frames);
    assert_int_equal(model->states[7].basis, data->units[7]);
    assert_int_equal(model->analysis.last_bins[100], data->high[100]);
    CP_ASSERT_NEAR(model->bases[23][60] / model->bases[23][45],
                   data->bases[23][60] / data->bases[23][45], 1e-6);
    CP_ASSERT_NEAR(scores[i]->end_quarter, 2.0 * data->n_frames * CASE_HOP / CASE_RATE, 1e-9);
    CP_ASSERT_NEAR(cp_score_bpm(scores[i], 1), 120, 0);
    assert_int_equal(cp_score_place(scores[i], 4).bar, 2);
    cp_score_free(scores[i]);
  }
  free(data);
}

static void reads_text_as_editors_save_it(void** state) {
  (void)state;
  write_good_case();
  const char* const texts[] = {
      HEAD CASE_PATHS TAIL "2 localhost 5282 ::1 65535",
      "\xEF\xBB\xBF"
      "24\r\n10\r\n0.15\r\n11.5\r\n" CASE_PATHS "\r\n0\r\nx\r\n30\r\n2\r\nlocalhost\r\n5282\r\n"
      "::1\r\n65535\r\n",
      "\n\t " HEAD CASE_PATHS TAIL "2\rlocalhost\t5282\r::1 65535\n\nLater text is ignored\x1A",
  };
  for (size_t i = 0; i < CP_COUNT(texts); ++i) {
    save(texts[i]);
    CpScore* const score = load("params.dat");
    assert_string_equal(score->remas->audio_path, "take.wav");
    assert_int_equal(score->remas->n_destinations, 2);
    assert_string_equal(score->remas->destinations[0].host, "localhost");
    assert_int_equal(score->remas->destinations[1].port, 65535);
    cp_score_free(score);
  }
}

static void assert_audio_path(const char* path, const char* expected) {
  CpScore* const score = load(path);
  assert_string_equal(score->remas->audio_path, expected);
  cp_score_free(score);
}

static void reads_utf16(void** state) {
  (void)state;
  write_good_case();
  static const uint16_t text[] = u"\uFEFF" HEAD CASE_PATHS TAIL "0\r\n";
  cp_scratch_write("params.dat", text, sizeof text - sizeof *text);
  assert_audio_path("params.dat", "take.wav");
}

static void looks_in_the_working_folder_and_then_beside_the_file(void** state) {
  (void)state;
  write_good_case();
  assert_int_equal(mkdir("inner", 0700) || chdir("inner"), 0);
  assert_audio_path("../params.dat", "../take.wav");
  cp_scratch_write("bases.bin", "", 0); // A stray of another data set is not mixed in
  assert_audio_path("../params.dat", "../take.wav");
  write_good_case();
  assert_audio_path("../params.dat", "take.wav");
  assert_int_equal(chdir(".."), 0);
}

static void refuses_bad_text(void** state) {
  (void)state;
  write_good_case();
  const char* const cases[][2] = {
      {"24 10", "end before item 3"},
      {"-1 10", "the number of bases"},
      {"99999999999 10", "from 2 to 200000"},
      {"24.5 10", "not a whole number"},
      {"24 10 0.15 nan", "alpha"},
      {"24 10 0,15 11,5", "\"11,5\""},
      {HEAD "my " CASE_PATHS TAIL "0", "without spaces"},
      {HEAD "\x1B[2J", "is not text"},
      {HEAD CASE_PATHS TAIL "6", "OSC destinations"},
      {HEAD CASE_PATHS TAIL "1 localhost", "end before item 19"},
      {HEAD CASE_PATHS TAIL "1 localhost 65536", "OSC port"},
      {"25 10 0.15 11.5 " CASE_PATHS TAIL "0", "bases.bin: has 21888 bytes"},
      {"24 8000000 0.15 11.5 " CASE_PATHS TAIL "0", "ends.bin: has 80 bytes"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    save(cases[i][0]);
    assert_refused(CP_ERR_FORMAT, cases[i][1]);
  }
  static char endless[10000];
  memset(endless, '1', sizeof endless - 1);
  save(endless);
  assert_refused(CP_ERR_FORMAT, "too long");
}

#define ASSERT_REFUSED_WITH(field, value, cause)                                                   \
  do {                                                                                             \
    const __typeof__(field) before = (field);                                                      \
    (field) = (value);                                                                             \
    cp_case_write(data, ".", false);                                                               \
    assert_refused(CP_ERR_FORMAT, cause);                                                          \
    (field) = before;                                                                              \
  } while (0)

static void refuses_bad_data(void** state) {
  (void)state;
  CpCase* const data = cp_case_new(STATES);
  ASSERT_REFUSED_WITH(data->window[3], NAN, "window.bin: value 3 is nan");
  ASSERT_REFUSED_WITH(data->bases[1][0], -1, "bases.bin: value 114 is -1");
  ASSERT_REFUSED_WITH(data->high[113], 8193, "high.bin: value 113 is 8193, outside 0 to 8192");
  ASSERT_REFUSED_WITH(data->low[0], -1, "low.bin: value 0 is -1");
  ASSERT_REFUSED_WITH(data->low[5], 100, "band 5 ends");
  ASSERT_REFUSED_WITH(data->units[9], CASE_BASES, "units.bin: value 9 is 24");
  ASSERT_REFUSED_WITH(data->anchors[2], 2, "anchors.bin: value 2");
  ASSERT_REFUSED_WITH(data->starts[4], 0, "starts.bin: state 4 starts at frame 0");
  ASSERT_REFUSED_WITH(data->ends[9], 0, "ends.bin: state 9 ends at frame 0");
  ASSERT_REFUSED_WITH(data->ends[9], INT64_MAX, "ends.bin: value 9");
  ASSERT_REFUSED_WITH(data->n_states, 1, "every state is a rest");
  memset(data->bases[2], 0, sizeof data->bases[2]);
  cp_case_write(data, ".", true);
  assert_refused(CP_ERR_FORMAT, "all zero");
  assert_int_equal(unlink("bases.bin"), 0);
  assert_refused(CP_ERR_IO, "bases.bin: No such file");
  assert_int_equal(mkfifo("bases.bin", 0600), 0);
  assert_refused(CP_ERR_IO, "not a regular file");
  assert_int_equal(unlink("bases.bin"), 0);
  free(data);
}

static void refuses_what_the_method_cannot_do(void** state) {
  (void)state;
  write_good_case();
  CpScore* const score = load("params.dat");
  const CpScore* const scores[] = {score, score};
  const struct {
    size_t n_scores;
    CpFollowerOptions options;
    const char* cause;
  } cases[] = {
      {1, {CASE_RATE, .method = CP_METHOD_LATTICE}, "only the remas method"},
      {2, {CASE_RATE, .method = CP_METHOD_REMAS}, "not a repertoire"},
      {1, {CASE_RATE, .method = CP_METHOD_REMAS, .beta = NAN}, "beta"},
      {1, {CASE_RATE, .method = CP_METHOD_REMAS, .transpose = 2}, "cannot be transposed"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    CpFollower* follower = NULL;
    CpError error = {""};
    assert_int_equal(
        cp_follower_new_repertoire(scores, cases[i].n_scores, &cases[i].options, &follower, &error),
        CP_ERR_ARGUMENT);
    CP_ASSERT_CONTAINS(error.message, cases[i].cause);
  }
  cp_score_free(score);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_either_precision_as_bars_at_120),
      cmocka_unit_test(reads_text_as_editors_save_it),
      cmocka_unit_test(reads_utf16),
      cmocka_unit_test(looks_in_the_working_folder_and_then_beside_the_file),
      cmocka_unit_test(refuses_bad_text),
      cmocka_unit_test(refuses_bad_data),
      cmocka_unit_test(refuses_what_the_method_cannot_do),
  };
  return cmocka_run_group_tests(tests, cp_scratch_enter, cp_scratch_leave);
}
