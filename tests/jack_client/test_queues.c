// The ring, the capture queue and the worker, with no server.
#include "jack_client/worker.h"
#include "tests/support/sketch.h"
#include "tests/support/testing.h"

#include <sched.h>

enum {
  N_NUMBERS = 200000,
  MAX_BATCH = 7,
};

static void ring_writes_all_or_nothing(void** state) {
  (void)state;
  CpRing ring;
  assert_true(cp_ring_init(&ring, 1, 7));
  char text[16] = "";
  assert_true(cp_ring_write(&ring, "abcdef", 6));
  assert_false(cp_ring_write(&ring, "XYZ", 3));
  assert_int_equal(cp_ring_read(&ring, text, 4), 4);
  assert_true(cp_ring_write(&ring, "ghijkl", 6));
  assert_int_equal(cp_ring_space(&ring), 0);
  assert_int_equal(cp_ring_read(&ring, text + 4, 11), 8);
  assert_string_equal(text, "abcdefghijkl");
  assert_int_equal(cp_ring_read(&ring, text, 1), 0);
  cp_ring_clear(&ring);
}

static void* write_numbers(void* ring) {
  for (size_t next = 0; next < N_NUMBERS;) {
    const size_t batch[] = {next, next + 1, next + 2, next + 3, next + 4};
    if (cp_ring_write(ring, batch, 5)) {
      next += 5;
    } else {
      sched_yield();
    }
  }
  return NULL;
}

static void ring_keeps_order_between_threads_as_its_counts_wrap(void** state) {
  (void)state;
  CpRing ring;
  assert_true(cp_ring_init(&ring, sizeof(size_t), 1024));
  ring.read = ring.written = SIZE_MAX - N_NUMBERS / 2;
  pthread_t writer = 0;
  assert_int_equal(pthread_create(&writer, NULL, write_numbers, &ring), 0);
  for (size_t expected = 0; expected < N_NUMBERS;) {
    size_t batch[MAX_BATCH];
    const size_t count = cp_ring_read(&ring, batch, MAX_BATCH);
    for (size_t i = 0; i < count; ++i) {
      assert_int_equal(batch[i], expected++);
    }
  }
  pthread_join(writer, NULL);
  cp_ring_clear(&ring);
}

/// Writes a period of 64 samples, each of which is its own frame number, as the phase is.
static bool write_period(CpCapture* capture, uint64_t frame) {
  float samples[64];
  for (size_t i = 0; i < 64; ++i) {
    samples[i] = (float)(frame + i);
  }
  return cp_capture_write(
      capture, &(CpPeriod){frame, 64, {.rolling = true, .quarter = (double)frame + 64}}, samples);
}

static void expect_hop(CpCapture* capture, uint64_t frame) {
  uint64_t n_lost = 0;
  const float* const hop = cp_capture_read(capture, 100, &n_lost);
  assert_non_null(hop);
  for (size_t i = 0; i < 100; ++i) {
    CP_ASSERT_NEAR(hop[i], frame + i, 0);
  }
  CP_ASSERT_NEAR(cp_capture_phase(capture).quarter, frame + 100, 0);
}

static void expect_no_hop(CpCapture* capture, uint64_t expected_lost) {
  uint64_t n_lost = 0;
  assert_null(cp_capture_read(capture, 100, &n_lost));
  assert_int_equal(n_lost, expected_lost);
}

static void capture_accounts_for_every_frame_when_it_overflows(void** state) {
  (void)state;
  CpCapture capture;
  assert_true(cp_capture_init(&capture, 256));
  for (uint64_t frame = 0; frame < 640; frame += 64) {
    write_period(&capture, frame);
  }
  expect_hop(&capture, 0);
  expect_hop(&capture, 100);
  expect_no_hop(&capture, 0);
  write_period(&capture, 640);
  expect_no_hop(&capture, 440);
  expect_no_hop(&capture, 0);
  write_period(&capture, 704);
  expect_hop(&capture, 640);
  cp_capture_clear(&capture);
}

static void capture_wakes_its_reader_only_for_a_whole_hop(void** state) {
  (void)state;
  CpCapture capture;
  assert_true(cp_capture_init(&capture, 256));
  expect_no_hop(&capture, 0);
  assert_false(write_period(&capture, 0));
  assert_true(write_period(&capture, 64));
  expect_hop(&capture, 0);
  expect_no_hop(&capture, 0);
  assert_false(write_period(&capture, 128));
  assert_true(write_period(&capture, 192));
  cp_capture_clear(&capture);
}

static void worker_tells_the_follower_of_lost_time(void** state) {
  (void)state;
  CpSketch sketch = {0};
  cp_sketch_enter(&sketch, 0, "C4 D4 E4");
  CpScore* const score = cp_sketch_load(&sketch);
  const CpFollowerOptions options = {.sample_rate = 48000, .device = {.kind = CP_DEVICE_CPU}};
  CpFollower* follower = NULL;
  const CpRepertoire repertoire = {.scores = (const CpScore*[]){score}, .count = 1};
  CpRelay* relay = NULL;
  CpOsc* osc = NULL;
  CpReporter reporter;
  CpScribe scribe = {0};
  CpWorker worker;
  assert_int_equal(cp_follower_new(score, &options, &follower, NULL), CP_OK);
  assert_int_equal(cp_relay_new(follower, NULL, &relay, NULL), CP_OK);
  assert_int_equal(cp_osc_new(&(CpOscOptions){.repertoire = &repertoire}, &osc, NULL), CP_OK);
  assert_int_equal(cp_reporter_start(&reporter, osc, options.sample_rate, NULL), CP_OK);
  assert_int_equal(cp_worker_start(&worker, relay, options.sample_rate, &reporter, &scribe, NULL),
                   CP_OK);

  static const float silence[1000];
  cp_worker_add_audio(&worker, &(CpPeriod){.frame = 0, .n_frames = 1000}, silence);
  cp_worker_add_audio(&worker, &(CpPeriod){.frame = 5000, .n_frames = 1000}, silence);
  cp_worker_stop(&worker);

  CpProgress progress;
  assert_int_equal(cp_worker_look(&worker, &progress, NULL), CP_OK);
  assert_int_equal(progress.lost_frames, 5000 - 2 * 480);
  assert_int_equal(progress.estimate.frame, 5000 + 2 * 480);

  cp_reporter_stop(&reporter);
  cp_osc_free(osc);
  cp_relay_free(relay);
  cp_score_free(score);
  cp_sketch_clear(&sketch);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ring_writes_all_or_nothing),
      cmocka_unit_test(ring_keeps_order_between_threads_as_its_counts_wrap),
      cmocka_unit_test(capture_accounts_for_every_frame_when_it_overflows),
      cmocka_unit_test(capture_wakes_its_reader_only_for_a_whole_hop),
      cmocka_unit_test(worker_tells_the_follower_of_lost_time),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
