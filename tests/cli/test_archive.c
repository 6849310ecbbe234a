// `collaparte replay --list`.
#include "tests/cli/run.h"
#include "tests/cli/takes.h"
#include "tests/scratch.h"

#include <dirent.h>
#include <signal.h>

static int set_up(void** state) {
  if (cp_scratch_enter(state) || mkdir("in", S_IRWXU) || mkdir("in/x", S_IRWXU)) {
    return -1;
  }
  cp_write_tune("in/a.mid", 1);
  cp_write_tune("in/b.mid", 2);
  cp_write_take("in/take.wav", (const char*[]){"in/a.mid", NULL}, 4);
  cp_write_take("in/x/take.wav", (const char*[]){"in/b.mid", NULL}, 24);
  cp_write_take("in/Take.ogg", (const char*[]){"in/b.mid", NULL}, 6);
  return 0;
}

/// Hidden ones too.
static int count_files(const char* path) {
  DIR* const folder = opendir(path);
  int count = -2;
  while (folder && readdir(folder)) {
    ++count;
  }
  assert_true(folder && closedir(folder) == 0);
  return count;
}

static void assert_same(const char* csv_path, const char* arguments) {
  static char text[1 << 17];
  assert_string_equal(cp_read_text(csv_path, text, sizeof text), cp_run(arguments).out);
}

static void each_result_is_that_of_a_single_replay(void** state) {
  (void)state;
  cp_write_text("in/list.csv",
                "score,recording\na.mid,take.wav\nb.mid,x/take.wav\nb.mid,Take.ogg\n");
  static const char* const calls[] = {
      "replay --list in/list.csv --out all --tempo 100",
      "replay --list in/list.csv --out all/ --tempo 100 --memory 1"};
  for (size_t i = 0; i < CP_COUNT(calls); ++i) {
    const CpRun run = cp_run(calls[i]);
    assert_string_equal(run.err, "collaparte: following on the cpu\n");
    assert_int_equal(run.status, 0);
    assert_string_equal(run.out, "score,recording,csv\n"
                                 "in/a.mid,in/take.wav,all/take~2.csv\n"
                                 "in/b.mid,in/x/take.wav,all/x_take.csv\n"
                                 "in/b.mid,in/Take.ogg,all/Take~4.csv\n");
    assert_int_equal(count_files("all"), 3);
    assert_same("all/take~2.csv", "replay in/a.mid in/take.wav --tempo 100");
    assert_same("all/x_take.csv", "replay in/b.mid in/x/take.wav --tempo 100");
    assert_same("all/Take~4.csv", "replay in/b.mid in/Take.ogg --tempo 100");
  }
}

static void a_bad_file_costs_only_itself(void** state) {
  (void)state;
  cp_write_text("in/bad.txt", "absent.mid Take.ogg\na.mid bad.txt\na.mid\na.mid take.wav\n");
  const CpRun run = cp_run("replay --list in/bad.txt --out some");
  assert_int_equal(run.status, 1);
  CP_ASSERT_CONTAINS(run.err, "in/bad.txt:1: in/absent.mid: No such file");
  CP_ASSERT_CONTAINS(run.err, "in/bad.txt:2: in/bad.txt: cannot be read as audio");
  CP_ASSERT_CONTAINS(run.err, "in/bad.txt:3: expected a score and a recording");
  CP_ASSERT_CONTAINS(run.err, "3 of 4 recordings failed");
  assert_string_equal(run.out, "score,recording,csv\nin/a.mid,in/take.wav,some/take~4.csv\n");
  assert_int_equal(count_files("some"), 1);
}

static void a_result_that_cannot_be_finished_leaves_the_old_one(void** state) {
  (void)state;
  assert_int_equal(mkdir("full", S_IRWXU), 0);
  static const char old[] = "seconds,quarter,bar,beat,bpm,confidence,state,clock\nold";
  cp_write_text("full/take.csv", old);
  cp_write_text("in/one.txt", "b.mid x/take.wav\n");
  const CpRun run =
      cp_run_under("trap '' XFSZ; ulimit -f 16;", "replay --list in/one.txt --out full");
  assert_int_equal(run.status, 1);
  CP_ASSERT_CONTAINS(run.err, "File too large");
  char text[2 * sizeof old];
  assert_string_equal(cp_read_text("full/take.csv", text, sizeof text), old);
  assert_int_equal(count_files("full"), 1);
}

static void a_signal_leaves_only_whole_results(void** state) {
  (void)state;
  FILE* const list = fopen("in/many.txt", "we");
  for (int i = 0; i < 2000; ++i) {
    fputs("b.mid x/take.wav\n", list);
  }
  fclose(list);
  // The signal comes twice, as from `timeout`, once there is a file.
  const CpRun run = cp_run_under(
      "sh -c 'mkdir cut; \"$0\" \"$@\" & until [ -n \"$(ls -A cut)\" ]; do sleep 0.01; done; "
      "kill $! $!; wait $!'",
      "replay --list in/many.txt --out cut --device cpu");
  assert_int_equal(run.status, 128 + SIGTERM);
  const size_t n_listed = cp_count_lines(run.out) - 1;
  assert_in_range(n_listed, 0, 1999);
  assert_int_equal(count_files("cut"), n_listed);
}

static void no_input_is_replaced(void** state) {
  (void)state;
  cp_write_text("in/take.csv", "a.mid,take.wav\n");
  const CpRun run = cp_run("replay --list in/take.csv --out in/x/..");
  assert_int_equal(run.status, 1);
  CP_ASSERT_CONTAINS(run.err, "take.csv: the result would replace an input");
  char text[32];
  assert_string_equal(cp_read_text("in/take.csv", text, sizeof text), "a.mid,take.wav\n");
}

static void what_would_fail_every_pair_is_said_once(void** state) {
  (void)state;
  cp_write_text("in/one.txt", "a.mid take.wav\n");
  cp_assert_fails("replay --list absent.txt --out none", 1, "absent.txt: No such file");
  cp_assert_fails("replay --list in/one.txt --out in/a.mid", 1, "in/a.mid: not a folder");
  cp_assert_fails("replay --list in/one.txt --out none --device gpu:99", 1, "GPU");
  assert_int_equal(access("none", F_OK), -1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_result_is_that_of_a_single_replay),
      cmocka_unit_test(a_bad_file_costs_only_itself),
      cmocka_unit_test(a_result_that_cannot_be_finished_leaves_the_old_one),
      cmocka_unit_test(a_signal_leaves_only_whole_results),
      cmocka_unit_test(no_input_is_replaced),
      cmocka_unit_test(what_would_fail_every_pair_is_said_once),
  };
  return cmocka_run_group_tests(tests, set_up, cp_scratch_leave);
}
