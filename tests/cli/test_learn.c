// `collaparte learn` and --rehearsals, on synthetic performances.
#include "tests/cli/run.h"
#include "tests/cli/takes.h"
#include "tests/scratch.h"

static char text[1 << 14];
static char before[1 << 14];

/// The tune at 120, with a breath of 0.6 s before its fifth bar.
static void write_breathing_take(const char* path) {
  CpScore* score = NULL;
  assert_int_equal(cp_score_load("tune.mid", &score, NULL), CP_OK);
  CpPerformance take = {.score = score, .random = cp_random(1), .seconds = 0.5};
  cp_perform(&take, 0, 16, (CpPace){.bpm = 120});
  cp_perform_rest(&take, 0.6);
  cp_perform(&take, 16, 24, (CpPace){.bpm = 120});
  const CpSound sound = cp_sound_render(&take, (CpTone){.sample_rate = CP_TAKE_RATE});
  cp_sound_write(&sound, path);
  free(sound.samples);
  cp_performance_clear(&take);
  cp_score_free(score);
}

static int set_up(void** state) {
  if (cp_scratch_enter(state) != 0) {
    return -1;
  }
  cp_write_tune("tune.mid", 5);
  cp_write_tune("other.mid", 6);
  write_breathing_take("take.wav");
  cp_write_take("silent.wav", (const char*[]){"tune.mid", NULL}, 0);
  cp_assert_runs("learn tune.mid take.wav --rehearsals learnt.txt", "take.wav: timed");
  cp_read_text("learnt.txt", before, sizeof before);
  return 0;
}

/// When the clock column first reaches a place.
static double clock_s(const char* options, double quarter) {
  const CpRun run = cp_run(cp_format("replay tune.mid take.wav %s", options));
  assert_int_equal(run.status, 0);
  for (const char* end = strchr(run.out, '\n'); end[1];) {
    const char* const row = end + 1;
    end = strchr(row, '\n');
    const char* const clock = (const char*)memrchr(row, ',', (size_t)(end - row)) + 1;
    if (clock < end && strtod(clock, NULL) >= quarter) {
      return strtod(row, NULL);
    }
  }
  return -1;
}

static void the_clock_allows_for_a_breath_that_was_learnt(void** state) {
  (void)state;
  assert_true(clock_s("", 16) < 8.7);
  CP_ASSERT_NEAR(clock_s("--rehearsals learnt.txt", 16), 9.1, 0.2);
}

static void adds_takes_to_those_that_are_there(void** state) {
  (void)state;
  cp_write_text("more.txt", before);
  cp_assert_runs("learn tune.mid take.wav take.wav --rehearsals more.txt", "timed");
  int paces[3];
  // NOLINTNEXTLINE(cert-err34-c): the count of fields is checked
  assert_int_equal(sscanf(cp_read_text("more.txt", text, sizeof text),
                          "collaparte rehearsals 1\n0 %*d %d %d %d", paces, paces + 1, paces + 2),
                   3);
  for (int i = 0; i < 3; ++i) {
    assert_in_range(paces[i], 460, 540);
  }
}

static void a_failure_leaves_the_file_as_it_was(void** state) {
  (void)state;
  cp_assert_fails("learn other.mid take.wav --rehearsals learnt.txt", 1, "of another score");
  cp_assert_fails("replay other.mid take.wav --rehearsals learnt.txt", 1, "of another score");
  cp_assert_fails("learn tune.mid take.wav none.wav --rehearsals learnt.txt", 1, "none.wav");
  cp_assert_fails("learn tune.mid silent.wav --rehearsals learnt.txt", 1, "was not heard");
  assert_int_not_equal(
      cp_run_under("prlimit --fsize=100", "learn tune.mid take.wav --rehearsals learnt.txt").status,
      0);
  assert_string_equal(cp_read_text("learnt.txt", text, sizeof text), before);
}

static void refuses_files_that_it_did_not_write(void** state) {
  (void)state;
  const char* const cases[][2] = {
      {"my notes\n", "not a rehearsals file"},
      {"collaparte rehearsals 2\nend\n", "version 2"},
      {"collaparte rehearsals 1\n0 60 500\n", "cut short"},
      {"collaparte rehearsals 1\n0 60 -5\nend\n", "bad.txt:2"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i) {
    cp_write_text("bad.txt", cases[i][0]);
    cp_assert_fails("learn tune.mid take.wav --rehearsals bad.txt", 1, cases[i][1]);
    assert_string_equal(cp_read_text("bad.txt", text, sizeof text), cases[i][0]);
  }
  cp_assert_fails("replay tune.mid take.wav --rehearsals none.txt", 1, "none.txt");
  cp_assert_fails("learn tune.mid take.wav", 2, "--rehearsals is missing");
  cp_assert_fails("learn tune.mid --rehearsals new.txt", 2, "TAKE is missing");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_clock_allows_for_a_breath_that_was_learnt),
      cmocka_unit_test(adds_takes_to_those_that_are_there),
      cmocka_unit_test(a_failure_leaves_the_file_as_it_was),
      cmocka_unit_test(refuses_files_that_it_did_not_write),
  };
  return cmocka_run_group_tests(tests, set_up, cp_scratch_leave);
}
