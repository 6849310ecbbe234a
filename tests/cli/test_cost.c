// The choice that `--device auto` makes in replay.
#include "io/cost.h"
#include "tests/harness.h"

static CpDeviceKind device_for(size_t n_recordings, double minutes, size_t n_notes, size_t n_cores,
                               bool accompanies) {
  const CpScore score = {.n_notes = n_notes};
  const CpRepertoire repertoire = {.scores = (const CpScore*[]){&score},
                                   .count = 1,
                                   .followed = accompanies ? &(bool*){NULL} : NULL};
  CpWorkload workload = {0};
  for (size_t i = 0; i < n_recordings; ++i) {
    cp_workload_add(&workload, cp_cost_of_replay(&repertoire, 60 * minutes, 44100));
  }
  return cp_workload_device(&workload, n_cores);
}

static void one_recording_must_repay_the_start(void** state) {
  (void)state;
  assert_int_equal(device_for(1, 3, 2000, 16, false), CP_DEVICE_CPU);
  assert_int_equal(device_for(1, 5, 2000, 16, false), CP_DEVICE_GPU);
  assert_int_equal(device_for(1, 1, 5000000, 16, false), CP_DEVICE_GPU);
}

static void an_archive_is_weighed_against_the_cores(void** state) {
  (void)state;
  assert_int_equal(device_for(16, 1, 2000, 2, false), CP_DEVICE_GPU);
  assert_int_equal(device_for(16, 1, 2000, 16, false), CP_DEVICE_CPU);
  assert_int_equal(device_for(1000, 1, 2000, 16, false), CP_DEVICE_GPU);
  assert_int_equal(device_for(1000, 1, 2000, 128, false), CP_DEVICE_CPU);
}

static void an_accompanist_needs_large_scores_to_repay_a_gpu(void** state) {
  (void)state;
  assert_int_equal(device_for(1, 60, 2000, 16, true), CP_DEVICE_CPU);
  assert_int_equal(device_for(1000, 1, 2000, 16, true), CP_DEVICE_CPU);
  assert_int_equal(device_for(1, 1, 5000000, 16, true), CP_DEVICE_GPU);
  assert_int_equal(device_for(1000, 1, 5000000, 16, true), CP_DEVICE_GPU);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(one_recording_must_repay_the_start),
      cmocka_unit_test(an_archive_is_weighed_against_the_cores),
      cmocka_unit_test(an_accompanist_needs_large_scores_to_repay_a_gpu),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
