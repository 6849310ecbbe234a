// What an interrupted recorder leaves is never taken for less than it is, by any command.
#include "tests/inputs/files.h"

enum {
  SECOND_BYTES = 32000
};

static void assert_all_refuse(const char* cause) {
  static const char* const commands[] = {
      "replay tune.mid cut.wav", "align tune.mid cut.wav",    "replay --list pairs --out results",
      "stats cut.wav",           "spectrogram cut.wav a.png", "haar cut.wav a.npy",
      "clean cut.wav cut.wav a",
  };
  cp_write_text("pairs", "tune.mid,cut.wav\n");
  for (size_t i = 0; i < CP_COUNT(commands); ++i) {
    const CpRun run = cp_run(commands[i]);
    CP_ASSERT_CONTAINS(run.err, cause);
    CP_ASSERT_CONTAINS(run.err, "sox --ignore-length");
    assert_int_equal(run.status, 1);
  }
}

static void a_header_that_states_no_audio(void** state) {
  (void)state;
  cp_write_wav("cut.wav", 0, SECOND_BYTES);
  assert_all_refuse("cut.wav: its header states no audio");
  const CpRun run = cp_run_under("cat cut.wav |", "replay tune.mid /dev/stdin");
  CP_ASSERT_CONTAINS(run.err, "sox --ignore-length");
  assert_int_equal(run.status, 1);
}

static void a_header_that_was_last_written_long_before_the_end(void** state) {
  (void)state;
  cp_write_wav("cut.wav", SECOND_BYTES, 60 * SECOND_BYTES);
  assert_all_refuse("cut.wav: its header states 1.00 s of about 60 s");
  cp_write_wav("cut.wav", SECOND_BYTES, 3 * SECOND_BYTES); // As after a crash of `live --record`
  assert_int_equal(cp_run("stats cut.wav").status, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_header_that_states_no_audio),
      cmocka_unit_test(a_header_that_was_last_written_long_before_the_end),
  };
  return cmocka_run_group_tests(tests, cp_enter_with_take, cp_scratch_leave);
}
