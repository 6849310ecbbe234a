// No output replaces an input, by whichever name either goes, or anything else that would be
// missed.
#include "tests/cli/takes.h"
#include "tests/follow/remas/case.h"
#include "tests/inputs/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

static const char IMAGE[] = "2 cols 2 rows\n0 0 0 1\n";

/// Runs `arguments`, in which $out is `output`, and expects a refusal that leaves `input` alone.
static void assert_kept(const char* input, const char* output, const char* arguments) {
  struct stat before;
  struct stat after;
  assert_int_equal(stat(input, &before) || setenv("out", output, true), 0);
  const CpRun run = cp_run(arguments);
  CP_ASSERT_CONTAINS(run.err, "would replace");
  assert_int_not_equal(run.status, 0);
  assert_int_equal(stat(input, &after), 0);
  assert_true(after.st_ino == before.st_ino && after.st_size == before.st_size);
}

/// Tries an output called `name` that is a link to the input, and one that the input is a link to.
/// `output` is how the command asks for that name.
static void try_aliases(const char* input, const char* name, const char* output,
                        const char* arguments) {
  assert_int_equal(symlink(input, name), 0);
  assert_kept(input, output, arguments);
  assert_int_equal(unlink(name) || link(input, name), 0);
  assert_kept(input, output, arguments);
  assert_int_equal(unlink(input) || symlink(name, input), 0);
  assert_kept(input, output, arguments);
  assert_int_equal(rename(name, input), 0);
}

static void exports(void** state) {
  (void)state;
  cp_write_text("show.ini", "score = tune.mid\n");
  cp_write_text("show.cues", "1 cc 1 1\n");
  cp_write_text("take.journal", "0 hold\n");
  static const char* const cases[][3] = {
      {"take.wav", "./a.wav", "align tune.mid take.wav --clicks $out"},
      {"tune.mid", "a.mid", "replay . take.wav --midi $out"},
      {"tune.mid", "a.csv", "align tune.mid take.wav --onsets $out"},
      {"take.wav", "a.png", "replay tune.mid take.wav --picture $out"},
      {"take.wav", "a.npy", "replay tune.mid take.wav --probabilities $out"},
      {"show.ini", "a.npy", "align --config show.ini take.wav --features $out"},
      {"show.cues", "a.txt", "replay tune.mid take.wav --realtime --cues show.cues --bars $out"},
      {"take.journal", "a.txt", "replay tune.mid take.wav --journal take.journal --beats $out"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    try_aliases(cases[i][0], cases[i][1], cases[i][1], cases[i][2]);
  }
}

static void the_data_of_a_parameter_file(void** state) {
  (void)state;
  CpCase* const data = cp_case_new(4);
  cp_case_write(data, ".", true);
  free(data);
  try_aliases("ends.bin", "a.txt", "a.txt", "replay params.dat --bars $out");
  cp_write_text("pairs", "params.dat,take.wav\n");
  try_aliases("ends.bin", "take.csv", ".", "replay --list pairs --out $out");
}

static void the_results_of_a_list(void** state) {
  (void)state;
  cp_write_text("pairs", "tune.mid,take.wav\n");
  cp_write_text("list.ini", "tempo = 100\n");
  static const char* const inputs[] = {"pairs", "tune.mid", "take.wav", "list.ini"};
  for (size_t i = 0; i < CP_COUNT(inputs); ++i) {
    try_aliases(inputs[i], "take.csv", "./", "replay --config list.ini --list pairs --out $out");
  }
}

static void the_array_tools(void** state) {
  (void)state;
  cp_write_text("dirty.txt", IMAGE);
  cp_write_text("psf.txt", IMAGE);
  cp_write_text("mask.txt", IMAGE);
  static const char clean[] = "clean dirty.txt psf.txt $out --mask mask.txt";
  try_aliases("dirty.txt", "a-model.txt", "a", clean);
  try_aliases("psf.txt", "a-residual.txt", "a", clean);
  try_aliases("mask.txt", "a-restored.txt", "a", clean);
  try_aliases("dirty.txt", "a.npy", "a.npy", "haar dirty.txt $out");
  try_aliases("take.wav", "a.png", "a.png", "spectrogram take.wav $out");
  try_aliases("take.wav", "a.npy", "a.npy", "spectrogram take.wav b.npy --times $out");
  cp_assert_fails("spectrogram take.wav b.npy --frequencies ./b.npy", 2, "two outputs");
}

static void a_list_replaces_only_its_own_results(void** state) {
  (void)state;
  cp_write_tune("air.mid", 7);
  cp_write_take("air.wav", (const char*[]){"air.mid", NULL}, 4);
  cp_write_text("pairs", "air.mid,air.wav\n");
  static const char run[] = "replay --list pairs --out $out";
  static const char* const others[] = {
      "bar,remark\n3,breathe\n",
      "seconds,quarter,bar,beat,bpm,confidence,state,clock,remark\n",
  };
  for (size_t i = 0; i < CP_COUNT(others); ++i) {
    cp_write_text("air.csv", others[i]);
    assert_kept("air.csv", ".", run);
  }
  cp_write_text("air.csv", "seconds,quarter,bar,beat,bpm,confidence,state,clock,piece\n");
  assert_int_equal(cp_run(run).status, 0);
  assert_int_equal(cp_run(run).status, 0);
  cp_write_text("air.journal", ""); // Now they are the rows of a recorded take
  assert_kept("air.csv", ".", run);
}

static void a_run_in_which_nothing_fits_leaves_earlier_files(void** state) {
  (void)state;
  cp_write_tune("gigue.mid", 8);
  static const char* const runs[][2] = {
      {"align gigue.mid gigue.wav --beats beats.txt", "beats.txt"},
      {"replay gigue.mid gigue.wav --onsets onsets.csv", "onsets.csv"},
      {"replay --list gigues --out results", "results/gigue.csv"},
  };
  cp_write_text("gigues", "gigue.mid,gigue.wav\n");
  for (size_t i = 0; i < CP_COUNT(runs); ++i) {
    static char texts[2][1 << 15];
    cp_write_take("gigue.wav", (const char*[]){"gigue.mid", NULL}, 4);
    assert_int_equal(cp_run(runs[i][0]).status, 0);
    assert_true(cp_count_lines(cp_read_text(runs[i][1], texts[0], sizeof texts[0])) > 2);
    cp_write_wav("gigue.wav", 32000, 32000);
    const CpRun run = cp_run(runs[i][0]);
    CP_ASSERT_CONTAINS(run.err, cp_format("%s: left as it was", runs[i][1]));
    assert_int_equal(run.status, 1);
    assert_string_equal(cp_read_text(runs[i][1], texts[1], sizeof texts[1]), texts[0]);
  }
}

static void rows_do_not_scroll_past_an_export(void** state) {
  (void)state;
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  assert_int_equal(grantpt(terminal) || unlockpt(terminal), 0);
  const int screen = open(ptsname(terminal), O_WRONLY | O_NOCTTY | O_CLOEXEC);
  static const char* const cases[][2] = {{"--bars fresh.txt", "."}, {"", "seconds,"}};
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    const char* const run =
        cp_format("align tune.mid take.wav %s >%s", cases[i][0], ptsname(terminal));
    assert_int_equal(cp_run(run).status, 0);
    assert_int_equal(write(screen, ".", 1), 1);
    assert_int_equal(poll(&(struct pollfd){terminal, POLLIN, 0}, 1, -1), 1);
    char shown[sizeof "seconds,"] = "";
    assert_true(read(terminal, shown, sizeof shown - 1) > 0);
    assert_string_equal(shown, cases[i][1]);
  }
  close(screen);
  close(terminal);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(exports),
      cmocka_unit_test(the_data_of_a_parameter_file),
      cmocka_unit_test(the_results_of_a_list),
      cmocka_unit_test(the_array_tools),
      cmocka_unit_test(a_list_replaces_only_its_own_results),
      cmocka_unit_test(a_run_in_which_nothing_fits_leaves_earlier_files),
      cmocka_unit_test(rows_do_not_scroll_past_an_export),
  };
  return cmocka_run_group_tests(tests, cp_enter_with_take, cp_scratch_leave);
}
