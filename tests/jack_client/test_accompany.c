// The accompaniment and the cues, as they come out of a real server.
#include "collaparte/conductor.h"
#include "tests/jack_client/fixture.h"

#include <lo/lo.h>

enum {
  RATE = 48000,
  BEATS = 3,
  ENTRY_QUARTER = 3, // After a bar of introduction
  N_QUARTERS = 15,
  NOTE_ON = 0x90,
  BASS_CHANNEL = 1,
  CELLO = 42,
};

static int make_files(void** state) {
  if (cp_scratch_enter(state)) {
    return -1;
  }
  CpSketch sketch = {.bpm = 120, .beats = BEATS};
  cp_sketch_enter(&sketch, ENTRY_QUARTER, CP_WALTZ);
  cp_sketch_write(&sketch, "solo.mid");
  sketch.channel = BASS_CHANNEL;
  cp_sketch_message(&sketch, 0, CP_MESSAGE_PROGRAM, CELLO, 0);
  for (int quarter = 0; quarter < N_QUARTERS; ++quarter) {
    cp_sketch_note(&sketch, quarter, 1, 30 + quarter);
  }
  cp_sketch_write(&sketch, "duet.mid");
  cp_sketch_clear(&sketch);
  cp_fixture_write_take("solo.wav", "solo.mid", ENTRY_QUARTER, N_QUARTERS, (CpPace){.bpm = 110}, 0);
  cp_write_text("solo.cues", "2 osc /lights 7\n2:3 note C4 length 4 bars\n3 osc /page 2\n"
                             "4 osc /page 3\n5:2 program 5\n");
  cp_fixture_write_take("bar-4.wav", "solo.mid", 9, 15, (CpPace){.bpm = 120}, 0);
  return 0;
}

/// The last tick that a receiver has counted as a quarter.
static const CpMessage* tick_at(int quarter) {
  const CpMessage* found = NULL;
  int count = 0;
  for (size_t i = 0; i < cp_log->n_messages; ++i) {
    const CpMessage* const message = &cp_log->messages[i];
    if (strcmp(message->name, "song-position") == 0) {
      count = (int)message->numbers[0] * CP_TICKS_PER_QUARTER / 4;
    } else if (strcmp(message->name, "tick") == 0 && count++ == quarter * CP_TICKS_PER_QUARTER) {
      found = message;
    }
  }
  assert_non_null(found);
  return found;
}

static const CpMessage* bass_at(int quarter) {
  return cp_fixture_find_midi(NULL, NOTE_ON + BASS_CHANNEL, 30 + quarter);
}

static void counts_in_waits_for_the_entry_and_leaves_nothing_sounding(void** state) {
  (void)state;
  const int latency_frames = 4000;
  cp_fixture_open(RATE, 256);
  cp_rig.listener.notes_latency_frames = latency_frames;
  cp_rig_launch(&cp_rig, CP_LIVE("duet.mid", "--follow", "1", "--count-in", "--accompany-to",
                                 jack_port_name(cp_rig.listener.notes)));
  cp_rig_await(&cp_rig, "stop", 1);
  assert_true(cp_fixture_find_midi(NULL, CP_MESSAGE_PROGRAM + BASS_CHANNEL, CELLO) < bass_at(0));
  assert_non_null(bass_at(ENTRY_QUARTER - 1));
  assert_null(bass_at(ENTRY_QUARTER + 1));
  CP_ASSERT_CONTAINS(cp_fixture_said(), "leading ");

  cp_rig_play(&cp_rig, "solo.wav", 3.5);
  assert_int_equal(cp_rig_end(&cp_rig, SIGINT), 0);
  // The slow synth is sent its notes early, and the clock's receiver is not.
  for (int quarter = 1; quarter < ENTRY_QUARTER; ++quarter) {
    CP_ASSERT_NEAR(tick_at(quarter)->frame - bass_at(quarter)->frame, latency_frames, 1);
  }
  for (int quarter = ENTRY_QUARTER + 1; quarter <= ENTRY_QUARTER + 5; ++quarter) {
    const double played_s = 0.5 + (quarter - ENTRY_QUARTER) * 60.0 / 110;
    CP_ASSERT_NEAR((double)tick_at(quarter)->frame / RATE, played_s, 0.2);
    CP_ASSERT_NEAR((double)(bass_at(quarter)->frame + latency_frames) / RATE, played_s, 0.2);
  }
  assert_true(cp_fixture_check_that_no_note_hangs() >= BEATS + ENTRY_QUARTER + 6);
  assert_true(cp_log_last(cp_log, "midi")->frame >= cp_rig.signal_frame);
  assert_null(cp_fixture_find_midi(NULL, NOTE_ON, 67)); // The soloist's
  assert_int_equal(cp_log_next(cp_log, NULL, "/collaparte/beat")->numbers[0], 1);
}

static void sends_cues_but_none_for_a_bar_that_is_left_out(void** state) {
  (void)state;
  cp_fixture_open(RATE, 256);
  cp_rig_launch(&cp_rig, CP_LIVE("solo.mid", "--cues", "solo.cues", "--cues-to",
                                 jack_port_name(cp_rig.listener.notes), "--control",
                                 cp_fixture_control_port()));
  cp_rig_play(&cp_rig, "solo.wav", 1);
  cp_rig_await(&cp_rig, "midi", 1);
  cp_fixture_send("/collaparte/goto", "i", 4, LO_ARGS_END);
  cp_rig_play(&cp_rig, "bar-4.wav", 2.8);
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);

  assert_int_equal(cp_log_count(cp_log, "/lights"), 1);
  assert_int_equal(cp_log_last(cp_log, "/lights")->numbers[0], 7);
  assert_int_equal(cp_log_count(cp_log, "/page"), 1);
  assert_int_equal(cp_log_last(cp_log, "/page")->numbers[0], 3);
  // While the start is provisional, a cue waits until its note is heard.
  CP_ASSERT_NEAR(cp_fixture_find_midi(NULL, NOTE_ON, 60)->frame - tick_at(5)->frame, RATE / 10.0,
                 RATE / 10.0 + 1);
  CP_ASSERT_NEAR(cp_fixture_find_midi(NULL, CP_MESSAGE_PROGRAM, 4)->frame, tick_at(13)->frame, 1);
  assert_int_equal(cp_fixture_check_that_no_note_hangs(), 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_FIXTURE_TEST(counts_in_waits_for_the_entry_and_leaves_nothing_sounding),
      CP_FIXTURE_TEST(sends_cues_but_none_for_a_bar_that_is_left_out),
  };
  return cmocka_run_group_tests(tests, make_files, cp_scratch_leave);
}
