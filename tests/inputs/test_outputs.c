// No output replaces an input, by whichever name either goes.
#include "tests/follow/remas/case.h"
#include "tests/inputs/files.h"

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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(exports),
      cmocka_unit_test(the_data_of_a_parameter_file),
      cmocka_unit_test(the_results_of_a_list),
      cmocka_unit_test(the_array_tools),
  };
  return cmocka_run_group_tests(tests, cp_enter_with_take, cp_scratch_leave);
}
