// Lists of scores and recordings, as people save them.
#include "io/scores/pair_list.h"
#include "tests/scratch.h"

static CpPairList list;
static CpError error;
static char problem[sizeof error.message];

static void note(const char* message) {
  snprintf(problem, sizeof problem, "%s", message);
}

static CpStatus read_list(const char* text) {
  cp_pair_list_clear(&list);
  cp_write_text("list", text);
  return cp_pair_list_read("./list", note, &list, &error);
}

static void assert_pair(size_t index, const char* score_path, const char* audio_path) {
  assert_true(index < list.count);
  assert_string_equal(list.pairs[index].score_path, score_path);
  assert_string_equal(list.pairs[index].audio_path, audio_path);
}

static void every_spelling_gives_the_same_pairs(void** state) {
  (void)state;
  static const char* const texts[] = {
      "a.mid,a.wav\nb.mid,/b.wav\n",
      "a.mid\ta.wav\rb.mid\t/b.wav",
      "  a.mid    a.wav  \n\n# c.mid c.wav\nb.mid /b.wav\n",
      "\xEF\xBB\xBF\"a.mid\",\"a.wav\"\r\n\"b.mid\" , \"/b.wav\"\r\n",
      "Take,Audio file,Notes,Score\n1,a.wav,,a.mid\n2,/b.wav,\"slow; good\",b.mid\n",
      "Takes of 3.4.2026\nNo.,Score,Recording\n1,a.mid,a.wav\n2,b.mid,~/b.wav\n",
      "sep=;\r\nSpring takes;;\r\n;;\r\nScore;Recording;\r\n;a.mid;a.wav;\r\nb.mid;/b.wav;\r\n",
  };
  assert_int_equal(setenv("HOME", "", 1), 0);
  for (size_t i = 0; i < CP_COUNT(texts); ++i) {
    assert_int_equal(read_list(texts[i]), CP_OK);
    assert_int_equal(list.count, 2);
    assert_int_equal(list.n_bad_lines, 0);
    assert_pair(0, "./a.mid", "./a.wav");
    assert_pair(1, "./b.mid", "/b.wav");
  }
}

static void names_keep_their_punctuation(void** state) {
  (void)state;
  assert_int_equal(read_list("Sonata, op. 2.mid\ttake; 1.wav\n"
                             "\"\"\"Moon\"\", I.mid\",my take.wav\n"
                             "\"a; b.mid\",\"c; d.wav\"\n"
                             "\"e f.mid\" \"g, h.wav\"\n"),
                   CP_OK);
  assert_pair(0, "./Sonata, op. 2.mid", "./take; 1.wav");
  assert_pair(1, "./\"Moon\", I.mid", "./my take.wav");
  assert_pair(2, "./a; b.mid", "./c; d.wav");
  assert_pair(3, "./e f.mid", "./g, h.wav");
}

static void a_file_with_no_extension_is_not_a_heading(void** state) {
  (void)state;
  cp_write_text("take", "");
  assert_int_equal(read_list("tune,take\n"), CP_OK);
  assert_pair(0, "./tune", "./take");
}

static void a_bad_line_costs_only_itself(void** state) {
  (void)state;
  assert_int_equal(read_list("a.mid\r\n\r\nb.mid,b.wav\r\nc.mid,c.wav,d.wav\r\n"), CP_OK);
  assert_int_equal(list.count, 1);
  assert_int_equal(list.pairs[0].line, 3);
  assert_int_equal(list.n_bad_lines, 2);
  CP_ASSERT_CONTAINS(problem, "list:4: expected a score and a recording");
}

static void what_is_not_a_list_is_refused(void** state) {
  (void)state;
  assert_int_equal(read_list("score,recording\n"), CP_ERR_FORMAT);
  CP_ASSERT_CONTAINS(error.message, "list: no line gives");
  cp_scratch_write("wide", u"\uFEFFa.mid,a.wav", 24);
  assert_int_equal(cp_pair_list_read("wide", note, &list, &error), CP_OK);
  assert_string_equal(list.pairs[0].audio_path, "a.wav");
  cp_pair_list_clear(&list);
  cp_scratch_write("wide", u"a.mid,a.wav", 22);
  assert_int_equal(cp_pair_list_read("wide", note, &list, &error), CP_ERR_FORMAT);
  CP_ASSERT_CONTAINS(error.message, "save it as UTF-8");
  assert_int_equal(cp_pair_list_read(".", note, &list, &error), CP_ERR_IO);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_spelling_gives_the_same_pairs),
      cmocka_unit_test(names_keep_their_punctuation),
      cmocka_unit_test(a_file_with_no_extension_is_not_a_heading),
      cmocka_unit_test(a_bad_line_costs_only_itself),
      cmocka_unit_test(what_is_not_a_list_is_refused),
  };
  return cmocka_run_group_tests(tests, cp_scratch_enter, cp_scratch_leave);
}
