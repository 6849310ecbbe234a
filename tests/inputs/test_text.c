// Titles, marks and file names stay text, wherever they are shown.
#include "tests/inputs/files.h"

/// An escape, a line separator, a right-to-left override, U+FFFF, and a code past Unicode's last.
#define ODD_BYTES "'a' 1B 'b' E2 80 A8 'c' E2 80 AE 'd' EF BF BF 'e' F4 90 80 80 C3 A9"

static void a_title_and_a_mark(void** state) {
  (void)state;
  cp_write_spelled("odd.mid",
                   ONE_TRACK("00 FF 03 15 " ODD_BYTES " 00 FF 06 15 " ODD_BYTES TWO_NOTES));
  const CpRun run = cp_run("score odd.mid");
  CP_ASSERT_CONTAINS(run.out, "Title    a b c d e é\n");
  CP_ASSERT_CONTAINS(run.out, "beat 1: a b c d e é\n");
  assert_int_equal(cp_run("align odd.mid take.wav --from 'A B C D E É' --picture a.png").status, 0);
}

static void the_name_of_a_recording(void** state) {
  (void)state;
  assert_int_equal(link("take.wav", "é \033\xEF\xBF\xBF.WAV"), 0);
  assert_int_equal(cp_run("spectrogram é*.WAV a.png").status, 0);
  cp_assert_fails("score é*.WAV", 1, "é \\x1B\\xEF\\xBF\\xBF.WAV: not a");
}

static void names_that_look_like_formulas(void** state) {
  (void)state;
  assert_int_equal(link("tune.mid", "=1+1,\"a\".mid") || link("take.wav", "@take.wav"), 0);
  cp_write_text("pairs", "=1+1,\"a\".mid\t@take.wav\n");
  assert_string_equal(cp_run("replay --list pairs --out ./").out,
                      "score,recording,csv\n\"./=1+1,\"\"a\"\".mid\",./@take.wav,./@take.csv\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_title_and_a_mark),
      cmocka_unit_test(the_name_of_a_recording),
      cmocka_unit_test(names_that_look_like_formulas),
  };
  return cmocka_run_group_tests(tests, cp_enter_with_take, cp_scratch_leave);
}
