// `collaparte replay` with a folder of scores, or several.
#include "tests/cli/run.h"
#include "tests/cli/takes.h"
#include "tests/scratch.h"

static int set_up(void** state) {
  if (cp_scratch_enter(state) || mkdir("set", S_IRWXU) || mkdir("set/sub", S_IRWXU) ||
      mkdir("set/.git", S_IRWXU) || mkdir("bare", S_IRWXU) || mkfifo("set/pipe.mid", S_IRWXU) ||
      symlink("..", "set/sub/loop")) {
    return -1;
  }
  cp_write_tune("set/a.mid", 1);
  cp_write_tune("set/sub/a.mid", 2);
  cp_write_tune("set/\"Air\", I.MIDI", 3);
  cp_write_tune("set/.git/hidden.mid", 4);
  cp_write_text("set/._a.mid", "junk");
  cp_write_text("set/notes.txt", "junk");
  cp_write_text("set/cut.mid", "MThd");
  cp_write_take("take.wav", (const char*[]){"set/sub/a.mid", "set/\"Air\", I.MIDI", NULL}, 20);
  return 0;
}

/// Checks how the row at a time ends, and that the clock is near `quarter`.
static void assert_row(const char* csv, const char* time, double quarter, const char* ending) {
  CP_ASSERT_CONTAINS(csv, time);
  const char* const row = strstr(csv, time);
  char* rest = strstr(row, "following,") + strlen("following,");
  assert_true(rest < strchr(row + 1, '\n'));
  CP_ASSERT_NEAR(strtod(rest, &rest), quarter, 0.3);
  assert_memory_equal(rest, ending, strlen(ending));
}

static void a_folder_names_the_piece_and_notices_a_change(void** state) {
  (void)state;
  const CpRun run = cp_run("replay set/ take.wav");
  assert_int_equal(run.status, 0);
  CP_ASSERT_CONTAINS(run.err, "left out set/pipe.mid: not an ordinary file\n");
  CP_ASSERT_CONTAINS(run.err, "left out set/cut.mid: ");
  CP_ASSERT_CONTAINS(run.err, "following 3 pieces on the cpu\n");
  assert_null(strstr(run.err, "._a.mid"));
  assert_null(strstr(run.err, "notes.txt"));
  CP_ASSERT_CONTAINS(run.out, "state,clock,piece\n0.0100,");
  CP_ASSERT_CONTAINS(run.out, "waiting,,\n0.0200,");
  assert_row(run.out, "\n9.5000,", 18, ",sub/a.mid\n");
  assert_row(run.out, "\n20.0000,", 18, ",\"\"\"Air\"\", I.MIDI\"\n");
}

static void several_scores_go_by_their_paths(void** state) {
  (void)state;
  const CpRun run = cp_run("replay set/a.mid set/sub/a.mid set/a.mid take.wav");
  CP_ASSERT_CONTAINS(run.err, "collaparte: following 2 pieces on the cpu\n");
  assert_row(run.out, "\n9.5000,", 18, ",set/sub/a.mid\n");
}

static void a_name_stays_text(void** state) {
  (void)state;
  assert_int_equal(mkdir("odd", S_IRWXU), 0);
  cp_write_tune("odd/=\033[2J\xE9\xC3\xA9\n.mid", 2);
  assert_row(cp_run("replay odd take.wav").out, "\n9.5000,", 18,
             ",./=\\x1B[2J\\xE9\xC3\xA9\\x0A.mid\n");
}

static void failures_name_their_cause(void** state) {
  (void)state;
  cp_assert_fails("replay set/a.mid set/cut.mid take.wav", 1, "collaparte: set/cut.mid: ");
  cp_assert_fails("replay bare take.wav", 1, "bare: the folder holds no MIDI files");
  cp_write_text("bare/cut.mid", "MThd");
  cp_assert_fails("replay bare take.wav", 1, "bare: none of its scores can be read");
  cp_assert_fails("replay set take.wav --realtime --osc-style musescore", 2, "a single score");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_folder_names_the_piece_and_notices_a_change),
      cmocka_unit_test(several_scores_go_by_their_paths),
      cmocka_unit_test(a_name_stays_text),
      cmocka_unit_test(failures_name_their_cause),
  };
  return cmocka_run_group_tests(tests, set_up, cp_scratch_leave);
}
