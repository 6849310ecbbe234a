// A player on a MIDI keyboard, live and from a file.
#include "base/midi.h"
#include "tests/cli/run.h"
#include "tests/jack_client/fixture.h"
#include "tests/jack_client/take.h"

#include <jack/midiport.h>

enum {
  RATE = 32000,
  N_NOTES = 12,
  NOTE_FRAMES = RATE / 4,
};

static const uint8_t TUNE[N_NOTES] = {60, 64, 67, 65, 62, 71, 69, 61, 68, 70, 63, 72};

static jack_port_t* keyboard;
static _Atomic int64_t frame = -1; // Of the tune; it waits while this is negative

/// Plays the tune, with clock bytes and pressure among the notes, and then the soft pedal.
static int play(jack_nframes_t n_frames, void* data) {
  (void)data;
  void* const port = jack_port_get_buffer(keyboard, n_frames);
  jack_midi_clear_buffer(port);
  for (jack_nframes_t i = 0; i < n_frames && frame >= 0; ++i, ++frame) {
    const int64_t note = frame / NOTE_FRAMES;
    const int64_t within = frame % NOTE_FRAMES;
    if (note < N_NOTES && (within == 0 || within == NOTE_FRAMES - 100)) {
      jack_midi_event_write(port, i, (uint8_t[]){CP_MIDI_NOTE_ON, TUNE[note], within ? 0 : 80}, 3);
      jack_midi_event_write(port, i, (uint8_t[]){CP_MIDI_TICK}, 1);
      jack_midi_event_write(port, i, (uint8_t[]){CP_MIDI_PRESSURE, 9}, 2);
    } else if (note == N_NOTES + 4 && within < 3) {
      jack_midi_event_write(port, i,
                            (uint8_t[]){CP_MESSAGE_CONTROLLER, 67, (uint8_t)(100 + within)}, 3);
    }
  }
  return 0;
}

static int write_tune(void** state) {
  const int failure = cp_scratch_enter(state);
  for (int is_take = 0; is_take < 2; ++is_take) {
    CpSketch sketch = {.bpm = is_take ? 100 : 120, .beats = 2};
    for (int i = 0; i < N_NOTES; ++i) {
      cp_sketch_note(&sketch, is_take + i / 2.0, 0.45, TUNE[i]);
    }
    cp_sketch_write(&sketch, is_take ? "take.MID" : "tune.mid");
    cp_sketch_clear(&sketch);
  }
  return failure;
}

static void a_keyboard_is_followed_recorded_and_obeyed(void** state) {
  (void)state;
  cp_fixture_open(RATE, 1024);
  jack_client_t* const client = cp_join_apart("Stage Piano");
  assert_false(cp_graph_add_port(client, "keys", JACK_DEFAULT_MIDI_TYPE, JackPortIsOutput,
                                 &keyboard, NULL) ||
               cp_graph_activate(client, play, NULL, NULL));
  cp_rig_launch(&cp_rig, CP_LIVE("tune.mid", "--connect", "piano", "--hold-with", "soft",
                                 "--record", "keys"));
  cp_fixture_await_saying("in MIDI");
  frame = 0;
  cp_fixture_await_saying("held");
  cp_rig_rest(&cp_rig, 0.2);
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  jack_client_close(client);

  CP_ASSERT_CONTAINS(cp_fixture_said(), "following  bar   3");
  const char* const journal = cp_take_read("keys", "journal");
  CP_ASSERT_CONTAINS(journal, " played 144 72 80\n");
  CP_ASSERT_CONTAINS(journal, " hold\n");
  assert_false(strstr(journal, "resume") || strstr(journal, "played 176"));
  assert_true(cp_take_check_replay("keys") > 300);
}

static void a_midi_file_is_a_performance(void** state) {
  (void)state;
  const CpRun replay = cp_run("replay tune.mid take.MID");
  assert_int_equal(replay.status, 0);
  CP_ASSERT_CONTAINS(replay.out, "\n3.0000,3.9"); // Its ninth note is at 3 s
  CP_ASSERT_CONTAINS(replay.out, "\n3.0200,4.0");
  const CpRun align = cp_run("align tune.mid take.MID");
  assert_int_equal(align.status, 0);
  CP_ASSERT_CONTAINS(align.out, "\n2.9800,3.9");
  CP_ASSERT_CONTAINS(align.out, "\n3.0200,4.0");
  cp_assert_fails("align tune.mid take.MID --clicks clicks.wav", 2, "need a recording");
  cp_assert_fails("replay tune.mid take.MID --hold-with cc128", 2, "'cc128' is no key or pedal");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_FIXTURE_TEST(a_keyboard_is_followed_recorded_and_obeyed),
      cmocka_unit_test(a_midi_file_is_a_performance),
  };
  return cmocka_run_group_tests(tests, write_tune, cp_scratch_leave);
}
