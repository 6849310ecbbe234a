// The engine as a host sees it, on a synthetic duet.
#include "base/midi.h"
#include "tests/support/engine.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"
#include "tests/support/testing.h"

#include <string.h>
#include <sys/param.h>

enum {
  RATE = 16000,
  HOP = RATE / CP_HOPS_PER_S,
  MAX_MESSAGES = 1024,
  MAX_HOPS = 1024,
};

static const CpScore* score;
static CpRepertoire duet = {&score, .count = 1};
static const CpRepertoire alone = {&score, .count = 1};
static CpSound sound;

static int set_up(void** state) {
  (void)state;
  CpSketch sketch = {.bpm = 120, .beats = 4};
  cp_sketch_enter(&sketch, 0, "C5:1 E5 G5 F5 D5 B4 A4 C#5 E5 G#4 Bb4 C5");
  sketch.channel = 1;
  cp_sketch_enter(&sketch, 0, "C3:1 G3 E3 F3 G2 D3 F3 A2 C3 E3 G3 C3");
  score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  assert_int_equal(cp_repertoire_follow(&duet, &(const char*){"1"}, 1, NULL), CP_OK);
  CpPerformance take = {.score = duet.solos[0], .random = cp_random(1)};
  cp_perform_rest(&take, 0.5);
  cp_perform(&take, 0, 12, (CpPace){.bpm = 125});
  cp_perform_rest(&take, 1);
  sound = cp_sound_render(&take, (CpTone){.sample_rate = RATE});
  cp_performance_clear(&take);
  return 0;
}

static int tear_down(void** state) {
  (void)state;
  free(sound.samples);
  cp_repertoire_unfollow(&duet);
  cp_score_free((CpScore*)score);
  return 0;
}

/// All that one output sent, with the engine's frames, and every estimate.
typedef struct {
  CpMidiMessage messages[MAX_MESSAGES];
  size_t n_messages;
  double quarters[MAX_HOPS];
  size_t n_hops;
  size_t frame;
} Log;

static void run_until(CpEngine* engine, CpOutput output, size_t period, size_t end, Log* log) {
  while (log->frame < end) {
    CpMidiBuffer buffer = {log->messages + log->n_messages,
                           .capacity = MAX_MESSAGES - log->n_messages};
    CpBlock block = {sizeof block, (uint32_t)MIN(period, end - log->frame),
                     .audio_in = sound.samples + log->frame};
    block.midi_out[output] = &buffer;
    if (cp_engine_process(engine, &block)) {
      assert_int_equal(cp_engine_work(engine, NULL), CP_OK);
    }
    for (size_t i = 0; i < buffer.count; ++i) {
      assert_true(buffer.messages[i].frame < block.n_frames);
      log->messages[log->n_messages++].frame += log->frame;
    }
    log->frame += block.n_frames;
  }
}

static void run(CpEngine* engine, CpOutput output, size_t period, Log* log) {
  CpSubscription* const hops = cp_test_subscribe(engine, CP_EVENT_HOP, MAX_HOPS);
  run_until(engine, output, period, sound.n_frames, log);
  for (const CpEvent* hop = NULL; (hop = cp_subscription_next(hops));) {
    log->quarters[log->n_hops++] = hop->estimate.quarter;
  }
  cp_engine_free(engine);
}

static size_t count(const Log* log, uint8_t status) {
  size_t n_found = 0;
  for (size_t i = 0; i < log->n_messages; ++i) {
    n_found += log->messages[i].midi[0] == status;
  }
  return n_found;
}

static void expect_same(const Log* got, const Log* expected) {
  assert_int_equal(got->n_hops, sound.n_frames / HOP);
  assert_memory_equal(got->quarters, expected->quarters, sizeof got->quarters);
  assert_int_equal(got->n_messages, expected->n_messages);
  for (size_t i = 0; i < got->n_messages; ++i) {
    assert_int_equal(got->messages[i].frame, expected->messages[i].frame);
    assert_memory_equal(got->messages[i].midi, expected->messages[i].midi, got->messages[i].n_midi);
  }
}

static void offline_it_plays_what_it_would_live_at_any_block_size(void** state) {
  (void)state;
  Log live = {0};
  run(cp_test_engine(&duet, cp_test_options(CP_WORK_HOST, RATE)), CP_OUTPUT_ACCOMPANIMENT, HOP,
      &live);
  assert_in_range(count(&live, 0x91), 11, 12);
  for (size_t period = 37; period < 20000; period *= 14) {
    Log offline = {0};
    run(cp_test_engine(&duet, cp_test_options(CP_WORK_OFFLINE, RATE)), CP_OUTPUT_ACCOMPANIMENT,
        period, &offline);
    expect_same(&offline, &live);
  }
}

static void a_batch_gives_what_single_hops_do(void** state) {
  (void)state;
  Log logs[2] = {0};
  for (size_t i = 0; i < 2; ++i) {
    run(cp_test_engine(&alone, cp_test_options(CP_WORK_OFFLINE, RATE)), CP_OUTPUT_CLOCK,
        i ? 8000 : HOP, &logs[i]);
  }
  assert_true(count(&logs[0], CP_MIDI_TICK) > 100);
  expect_same(&logs[1], &logs[0]);
}

static void it_discounts_its_own_notes_unless_they_are_unheard(void** state) {
  (void)state;
  for (int is_unheard = 0; is_unheard < 2; ++is_unheard) {
    CpEngineOptions options = cp_test_options(CP_WORK_OFFLINE, RATE);
    options.is_unheard = is_unheard;
    CpEngine* const engine = cp_test_engine(&duet, options);
    CpSubscription* const journal = cp_test_subscribe(engine, CP_EVENT_JOURNAL, MAX_MESSAGES);
    Log log = {0};
    run_until(engine, CP_OUTPUT_ACCOMPANIMENT, 1000, sound.n_frames, &log);
    size_t n_discounted = 0;
    for (const CpEvent* event = NULL; (event = cp_subscription_next(journal));) {
      n_discounted += event->command.kind == CP_COMMAND_DISCOUNT && event->command.midi[0] == 0x91;
    }
    assert_true(count(&log, 0x91) > 0);
    assert_int_equal(n_discounted, is_unheard ? 0 : count(&log, 0x91));
    cp_engine_free(engine);
  }
}

static void its_thread_tells_the_follower_of_lost_time(void** state) {
  (void)state;
  CpEngine* const engine = cp_test_engine(&alone, cp_test_options(CP_WORK_THREAD, 48000));
  CpSubscription* const hops = cp_test_subscribe(engine, CP_EVENT_HOP, 8);
  cp_test_process(engine, NULL, 1000);
  cp_engine_process(engine, &(CpBlock){sizeof(CpBlock), 1000, .n_missed_frames = 4000});
  cp_engine_stop(engine);

  CpEngineStatus status = {.size = sizeof status};
  assert_int_equal(cp_engine_status(engine, &status, NULL), CP_OK);
  assert_int_equal(status.n_lost_frames, 5000 - 2 * 480);
  const uint64_t ends[] = {480, 960, 5480, 5960};
  for (size_t i = 0; i < 4; ++i) {
    assert_int_equal(cp_subscription_next(hops)->frame, ends[i]);
  }
  cp_engine_free(engine);
}

static void a_slow_subscriber_loses_only_its_own_events(void** state) {
  (void)state;
  CpEngine* const engine = cp_test_engine(&alone, cp_test_options(CP_WORK_OFFLINE, RATE));
  CpSubscription* const slow = cp_test_subscribe(engine, CP_EVENT_HOP, 4);
  CpSubscription* const quick = cp_test_subscribe(engine, CP_EVENT_HOP, 16);
  cp_test_process(engine, NULL, 10ULL * HOP);
  assert_int_equal(cp_subscription_lost(slow), 6);
  assert_int_equal(cp_subscription_lost(quick), 0);
  for (int i = 0; i < 4; ++i) {
    assert_false(cp_subscription_next(slow)->is_after_loss);
  }
  cp_test_process(engine, NULL, HOP);
  assert_true(cp_subscription_next(slow)->is_after_loss);
  cp_engine_free(engine);
}

static void commands_show_in_the_status_at_once_unless_they_are_refused(void** state) {
  (void)state;
  CpEngine* const engine = cp_test_engine(&alone, cp_test_options(CP_WORK_HOST, RATE));
  assert_true(cp_test_locate(engine, 0, 4) && cp_test_command(engine, CP_COMMAND_HOLD));
  assert_false(cp_test_locate(engine, 1, 0) || cp_test_locate(engine, 0, NAN) ||
               cp_test_start(engine, 1, -1) || cp_test_command(engine, CP_COMMAND_LOST));
  int n_taken = 0;
  while (cp_test_command(engine, CP_COMMAND_HOLD)) {
    assert_true(++n_taken < 1000);
  }
  assert_false(cp_test_command(engine, CP_COMMAND_RESUME));
  CpEngineStatus status = {.size = sizeof status};
  assert_int_equal(cp_engine_status(engine, &status, NULL), CP_OK);
  assert_true(status.is_held && status.located_quarter == 4);
  cp_test_process(engine, NULL, HOP);
  assert_true(cp_test_command(engine, CP_COMMAND_RESUME));
  cp_engine_free(engine);
}

static void an_interruption_ends_every_note_at_once(void** state) {
  (void)state;
  CpEngine* const engine = cp_test_engine(&duet, cp_test_options(CP_WORK_HOST, RATE));
  Log log = {0};
  run_until(engine, CP_OUTPUT_ACCOMPANIMENT, HOP, RATE * 11 / 4, &log);
  assert_int_equal(count(&log, 0x91), count(&log, 0x81) + 1);
  CpMidiBuffer buffer = {log.messages + log.n_messages, .capacity = 64};
  CpBlock block = {sizeof block, .midi_out[CP_OUTPUT_ACCOMPANIMENT] = &buffer,
                   .is_interruption = true};
  cp_engine_process(engine, &block);
  log.n_messages += buffer.count;
  assert_int_equal(count(&log, 0x91), count(&log, 0x81));
  assert_true(block.is_settled && !block.phase.rolling);
  cp_engine_free(engine);
}

static void the_first_tick_shares_a_block_with_its_start(void** state) {
  (void)state;
  for (size_t period = 7; period < 40; period += 5) { // The two are 16 frames apart
    CpEngine* const engine = cp_test_engine(&duet, cp_test_options(CP_WORK_OFFLINE, RATE));
    Log log = {0};
    run_until(engine, CP_OUTPUT_CLOCK, period, RATE, &log);
    const CpMidiMessage* const start = log.messages;
    assert_true(*start->midi == CP_MIDI_START && *start[1].midi == CP_MIDI_TICK);
    assert_int_equal(start->frame / period, start[1].frame / period);
    const size_t room = period - 1 - start->frame % period;
    assert_in_range(start[1].frame - start->frame, MIN(RATE / 1000 - 1, room), RATE / 1000 + 1);
    cp_engine_free(engine);
  }
}

static void a_late_receiver_is_told_the_place(void** state) {
  (void)state;
  CpEngine* const engine = cp_test_engine(&duet, cp_test_options(CP_WORK_OFFLINE, RATE));
  Log log = {0};
  cp_engine_connected(engine, CP_OUTPUT_CLOCK);
  run_until(engine, CP_OUTPUT_CLOCK, HOP, 3ULL * RATE, &log);
  assert_int_equal(count(&log, CP_MIDI_STOP), 0);
  cp_engine_connected(engine, CP_OUTPUT_CLOCK);
  log.n_messages = 0;
  run_until(engine, CP_OUTPUT_CLOCK, HOP, 4ULL * RATE, &log);
  const CpMidiMessage* position = log.messages;
  while (*position->midi == CP_MIDI_STOP) {
    ++position;
  }
  assert_true(*position->midi == CP_MIDI_SONG_POSITION && *position[1].midi == CP_MIDI_CONTINUE);
  CP_ASSERT_NEAR(position->midi[1] / 4.0, 2.5 * 125 / 60, 0.3);
  cp_engine_free(engine);
}

static void idle_ticks_give_the_tempo_and_leave_the_count_alone(void** state) {
  (void)state;
  size_t n_counted[2] = {0};
  for (size_t has_idle_ticks = 0; has_idle_ticks < 2; ++has_idle_ticks) {
    CpEngineOptions options = cp_test_options(CP_WORK_OFFLINE, RATE);
    options.has_idle_ticks = has_idle_ticks;
    Log log = {0};
    run(cp_test_engine(&duet, options), CP_OUTPUT_CLOCK, 500, &log);
    size_t n_early = 0;
    bool is_running = false;
    for (const CpMidiMessage* at = log.messages; at < log.messages + log.n_messages; ++at) {
      assert_true(at == log.messages || at->frame >= at[-1].frame);
      is_running = *at->midi == CP_MIDI_TICK
                       ? is_running
                       : *at->midi == CP_MIDI_START || *at->midi == CP_MIDI_CONTINUE;
      n_counted[has_idle_ticks] += is_running;
      n_early += at->frame < RATE / 2 - HOP;
    }
    assert_int_equal(n_early, has_idle_ticks * CP_TICKS_PER_QUARTER);
  }
  assert_int_equal(n_counted[0], n_counted[1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(offline_it_plays_what_it_would_live_at_any_block_size),
      cmocka_unit_test(a_batch_gives_what_single_hops_do),
      cmocka_unit_test(it_discounts_its_own_notes_unless_they_are_unheard),
      cmocka_unit_test(its_thread_tells_the_follower_of_lost_time),
      cmocka_unit_test(a_slow_subscriber_loses_only_its_own_events),
      cmocka_unit_test(commands_show_in_the_status_at_once_unless_they_are_refused),
      cmocka_unit_test(an_interruption_ends_every_note_at_once),
      cmocka_unit_test(the_first_tick_shares_a_block_with_its_start),
      cmocka_unit_test(a_late_receiver_is_told_the_place),
      cmocka_unit_test(idle_ticks_give_the_tempo_and_leave_the_count_alone),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
