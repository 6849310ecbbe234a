// The ring, the queue of many writers, the capture queue and the standby.
#include "base/queue.h"
#include "engine/capture.h"
#include "engine/standby.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"
#include "tests/support/testing.h"

#include <pthread.h>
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

enum {
  N_WRITERS = 3
};

static CpQueue queue;

/// Writes every number that leaves its own remainder.
static void* queue_numbers(void* remainder) {
  for (size_t next = *(size_t*)remainder; next < N_NUMBERS;) {
    size_t* const slot = cp_queue_claim(&queue);
    if (slot) {
      *slot = next;
      cp_queue_commit(&queue, slot);
      next += N_WRITERS;
    } else {
      sched_yield();
    }
  }
  return NULL;
}

static void queue_keeps_each_writers_order(void** state) {
  (void)state;
  assert_true(cp_queue_init(&queue, sizeof(size_t), 4096));
  size_t remainders[N_WRITERS] = {0, 1, 2};
  size_t expected[N_WRITERS] = {0, 1, 2};
  pthread_t writers[N_WRITERS];
  for (size_t i = 0; i < N_WRITERS; ++i) {
    assert_int_equal(pthread_create(&writers[i], NULL, queue_numbers, &remainders[i]), 0);
  }
  for (size_t n_read = 0, number = 0; n_read < N_NUMBERS;) {
    if (cp_queue_read(&queue, &number)) {
      assert_int_equal(number, expected[number % N_WRITERS]);
      expected[number % N_WRITERS] += N_WRITERS;
      ++n_read;
    } else {
      sched_yield();
    }
  }
  for (size_t i = 0; i < N_WRITERS; ++i) {
    pthread_join(writers[i], NULL);
  }
  cp_queue_clear(&queue);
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
  assert_true(cp_capture_gather(capture, 100));
  for (size_t i = 0; i < 100; ++i) {
    CP_ASSERT_NEAR(capture->gathered[i], frame + i, 0);
  }
  CP_ASSERT_NEAR(cp_capture_phase(capture).quarter, frame + 100, 0);
  cp_capture_consume(capture, 100);
}

static void expect_no_hop(CpCapture* capture, uint64_t expected_lost) {
  assert_false(cp_capture_gather(capture, 100));
  assert_int_equal(cp_capture_skip_gap(capture), expected_lost);
}

static void capture_accounts_for_every_frame_when_it_overflows(void** state) {
  (void)state;
  CpCapture capture;
  assert_true(cp_capture_init(&capture, 256, 100));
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
  assert_true(cp_capture_init(&capture, 256, 100));
  expect_no_hop(&capture, 0);
  assert_false(write_period(&capture, 0));
  assert_true(write_period(&capture, 64));
  expect_hop(&capture, 0);
  expect_no_hop(&capture, 0);
  assert_false(write_period(&capture, 128));
  assert_true(write_period(&capture, 192));
  cp_capture_clear(&capture);
}

/// All that the standby has kept lies within the third note.
static void standby_takes_over_during_a_long_note(void** state) {
  (void)state;
  CpSketch sketch = {.bpm = 60};
  cp_sketch_enter(&sketch, 0, "C4:1 E4 G4:8 F4:1 D4");
  CpScore* const score = cp_sketch_load(&sketch);
  CpPerformance take = {.score = score, .random = cp_random(1)};
  cp_perform_rest(&take, 1);
  cp_perform(&take, 0, 12, (CpPace){.bpm = 60});
  const CpSound sound = cp_sound_render(&take, (CpTone){16000, .instrument = CP_SUSTAINED});
  const CpFollowerOptions options = {sound.sample_rate, .device = {.kind = CP_DEVICE_CPU}};
  CpFollower* primary = NULL;
  CpFollower* second = NULL;
  CpStandby standby;
  assert_false(cp_follower_new(score, &options, &primary, NULL) ||
               cp_follower_new(score, &options, &second, NULL));
  assert_true(cp_standby_init(&standby, second));

  const size_t hop_frames = cp_follower_hop_frames(primary);
  for (size_t hop = 0; hop < 12 * CP_HOPS_PER_S; ++hop) {
    const float* const samples = sound.samples + hop * hop_frames;
    CpEstimate expected;
    CpEstimate estimate;
    assert_int_equal(cp_follower_hear(primary, samples, &expected, NULL), CP_OK);
    if (hop < 9 * CP_HOPS_PER_S) {
      cp_standby_add_hop(&standby, samples, hop_frames, &expected);
      continue;
    }
    assert_false(hop == 9 * CP_HOPS_PER_S && cp_standby_take_over(&standby, NULL));
    assert_int_equal(cp_follower_hear(second, samples, &estimate, NULL), CP_OK);
    assert_int_equal(estimate.frame, expected.frame);
    assert_int_equal(estimate.state, CP_FOLLOWING);
    CP_ASSERT_NEAR(estimate.quarter, expected.quarter, 0.2);
  }
  cp_standby_clear(&standby);
  cp_follower_free(primary);
  cp_follower_free(second);
  free(sound.samples);
  cp_performance_clear(&take);
  cp_score_free(score);
  cp_sketch_clear(&sketch);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ring_writes_all_or_nothing),
      cmocka_unit_test(ring_keeps_order_between_threads_as_its_counts_wrap),
      cmocka_unit_test(queue_keeps_each_writers_order),
      cmocka_unit_test(capture_accounts_for_every_frame_when_it_overflows),
      cmocka_unit_test(capture_wakes_its_reader_only_for_a_whole_hop),
      cmocka_unit_test(standby_takes_over_during_a_long_note),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
