// `collaparte rehearse` under a private server, with a data folder of its own.
#include "collaparte/engine.h"
#include "jack_client/graph.h"
#include "tests/cli/run.h"
#include "tests/jack_client/fixture.h"

#include <glob.h>
#include <lo/lo.h>
#include <sndfile.h>

#define REHEARSE(...)                                                                              \
  ((const char*[]){CP_PROGRAM, "rehearse", "duet.mid", "--device", "cpu", "--soundfont",           \
                   "/usr/share/sounds/sf2/TimGM6mb.sf2", ##__VA_ARGS__, NULL})

enum {
  RATE = 16000,
  PERIOD = 256,
  ECHO_FRAMES = 1344, // With the period that a loop in the graph takes, 100 ms
};

/// Stands for a room, from the speakers to the microphone.
typedef struct {
  jack_client_t* client;
  jack_port_t *speaker, *microphone;
  float air[ECHO_FRAMES];
  size_t at;
} Room;

static int echo(jack_nframes_t n_frames, void* data) {
  Room* const room = data;
  const float* const played = jack_port_get_buffer(room->speaker, n_frames);
  float* const heard = jack_port_get_buffer(room->microphone, n_frames);
  for (jack_nframes_t i = 0; i < n_frames; ++i, room->at = (room->at + 1) % ECHO_FRAMES) {
    const float sample = played[i];
    heard[i] = -0.1F * room->air[room->at];
    room->air[room->at] = sample;
  }
  return 0;
}

static int set_up(void** state) {
  const int failure = cp_fixture_write_waltz(state);
  return failure ? failure : setenv("XDG_DATA_HOME", *state, true);
}

static bool is_connected(const char* own, const char* other) {
  const jack_port_t* const port =
      jack_port_by_name(cp_rig.listener.client, cp_format("%s:%s", cp_rig.name, own));
  const char** const names = jack_port_get_all_connections(cp_rig.listener.client, port);
  const bool is_it = names && strcmp(names[0], other) == 0 && !names[1];
  jack_free((void*)names);
  return is_it;
}

static void it_takes_the_sound_card_and_says_the_part(void** state) {
  (void)state;
  cp_fixture_open(RATE, PERIOD);
  cp_rig_launch(&cp_rig, REHEARSE());
  cp_fixture_await_saying("waiting");
  assert_true(is_connected("in", "system:capture_1"));
  assert_true(is_connected("out_left", "system:playback_1"));
  assert_true(is_connected("out_right", "system:playback_2"));
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  CP_ASSERT_CONTAINS(cp_fixture_said(), "you play part 2");
  CP_ASSERT_CONTAINS(cp_fixture_said(), "the music stand is at http://");
  CP_ASSERT_CONTAINS(cp_fixture_said(), "the microphone did not hear it");
}

static void it_measures_the_latency_once(void** state) {
  (void)state;
  static Room room;
  cp_fixture_open(RATE, PERIOD);
  assert_int_equal(cp_graph_join("room", &room.client, NULL), CP_OK);
  cp_graph_add_port(room.client, "speaker", JACK_DEFAULT_AUDIO_TYPE, JackPortIsInput, &room.speaker,
                    NULL);
  cp_graph_add_port(room.client, "microphone", JACK_DEFAULT_AUDIO_TYPE, JackPortIsOutput,
                    &room.microphone, NULL);
  assert_int_equal(cp_graph_activate(room.client, echo, &room, NULL), CP_OK);
  for (int run = 0; run < 2; ++run) {
    cp_write_text("said.txt", "");
    cp_rig_launch(&cp_rig, REHEARSE("--connect", "room:microphone", "--sound-to", "room:speaker"));
    assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
    const char* const said = strstr(cp_fixture_said(), "the latency is ");
    assert_true(!said == (run == 1));
    CP_ASSERT_NEAR(said ? strtod(said + strlen("the latency is "), NULL) : 100, 100, 1);
  }
  jack_client_close(room.client);
}

static void a_keyboard_needs_no_measuring(void** state) {
  (void)state;
  cp_fixture_open(RATE, PERIOD);
  jack_port_t* keys = NULL;
  cp_graph_add_port(cp_rig.listener.client, "keys", JACK_DEFAULT_MIDI_TYPE,
                    JackPortIsOutput | JackPortIsPhysical, &keys, NULL);
  cp_rig_launch(&cp_rig, REHEARSE("--connect", jack_port_name(keys)));
  assert_true(is_connected("midi_in", jack_port_name(keys)));
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  assert_null(strstr(cp_fixture_said(), "latency"));
  cp_rig_launch(&cp_rig, REHEARSE("--offset", "0"));
  assert_true(is_connected("midi_in", jack_port_name(keys))); // It is found by itself too
  cp_fixture_await_saying("dB + MIDI"); // The microphone's level stays in sight
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
}

/// The largest difference between the left of a take's duet and its input, within some seconds.
static double accompaniment_peak(double from_s, double to_s) {
  glob_t paths;
  assert_int_equal(glob("takes/*.wav", 0, NULL, &paths), 0);
  assert_int_equal(paths.gl_pathc, 2);
  SNDFILE* const duet = sf_open(paths.gl_pathv[0], SFM_READ, &(SF_INFO){0});
  SNDFILE* const alone = sf_open(paths.gl_pathv[1], SFM_READ, &(SF_INFO){0});
  double peak = 0;
  float both[2];
  float input = 0;
  for (int i = 0; i < to_s * RATE; ++i) {
    assert_true(sf_readf_float(duet, both, 1) == 1 && sf_readf_float(alone, &input, 1) == 1);
    peak = i < from_s * RATE ? 0 : fmax(peak, fabsf(both[0] - input));
  }
  sf_close(duet);
  sf_close(alone);
  globfree(&paths);
  return peak;
}

static void it_gives_the_note_plays_along_and_remembers(void** state) {
  (void)state;
  cp_fixture_open(RATE, PERIOD);
  cp_assert_runs("rehearse duet.mid --follow 1 --history", "nothing is remembered");
  cp_rig_launch(&cp_rig, REHEARSE("--follow", "1", "--input", "waltz.wav", "--record", "takes",
                                  "--tuning", "449"));
  assert_int_equal(cp_rig_end(&cp_rig, 0), 0);
  CP_ASSERT_CONTAINS(cp_fixture_said(), "followed to the end");
  CP_ASSERT_CONTAINS(cp_fixture_said(), "below the accompaniment; if your instrument is tuned so");
  assert_true(accompaniment_peak(0, 1.5) > 0.01); // Before the recording has begun
  assert_true(accompaniment_peak(6, 8) > 0.01);

  CP_ASSERT_CONTAINS(cp_run("rehearse duet.mid --follow 1 --history").out, "bar   2  1 run   1");
  cp_assert_runs("rehearse duet.mid --follow 2 --history", "nothing is remembered");
  cp_assert_runs("rehearse duet.mid --follow 1 --forget", "is forgotten");
  cp_assert_runs("rehearse duet.mid --follow 1 --history", "nothing is remembered");
}

static void a_kill_loses_no_run_and_a_take_keeps_the_rehearsals_that_it_had(void** state) {
  (void)state;
  cp_fixture_open(RATE, PERIOD);
  cp_assert_runs("learn duet.mid waltz.wav --follow 1 --rehearsals own.txt", "timed");
  cp_rig_launch(&cp_rig, REHEARSE("--follow", "1", "--rehearsals", "own.txt", "--record", "kept",
                                  "--offset", "0", "--no-count-in", "--no-web"));
  cp_rig_rest(&cp_rig, CP_STARTING_NOTE_S);
  cp_rig_play(&cp_rig, "waltz.wav", 0);
  static const char show[] = "rehearse duet.mid --follow 1 --rehearsals own.txt --history";
  for (time_t since = 0; !strstr(cp_run(show).out, "bar   3  2 runs");) {
    cp_rig_idle(&cp_rig, &since, "the history");
  }
  cp_rig_end(&cp_rig, SIGKILL);

  glob_t paths;
  assert_int_equal(glob("kept/*.ini", 0, NULL, &paths), 0);
  assert_int_equal(cp_run(cp_format("replay --config %s", paths.gl_pathv[0])).status, 0);
  const CpRun run = cp_run(cp_format("rehearse --config %s --history", paths.gl_pathv[0]));
  CP_ASSERT_CONTAINS(run.out, "bar   3  1 run ");
  globfree(&paths);
}

static void a_command_chooses_another_part_with_its_own_history(void** state) {
  (void)state;
  cp_fixture_open(RATE, PERIOD);
  cp_rig_launch(&cp_rig,
                REHEARSE("--follow", "2", "--offset", "0", "--timebase", "--control",
                         cp_fixture_control_port(), "--accompany-to",
                         jack_port_name(cp_rig.listener.notes), "--sound-to", "playback_1"));
  cp_fixture_await_saying("waiting");
  cp_fixture_send("/collaparte/follow", "i", 1, LO_ARGS_END);
  cp_fixture_await_saying("did not start");
  cp_rig_rest(&cp_rig, 1);
  cp_rig_play(&cp_rig, "waltz.wav", 0);
  cp_fixture_await_saying("finished");
  assert_true(is_connected("out_left", "system:playback_1"));
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  assert_true(cp_fixture_check_that_no_note_hangs() >= 4);
  assert_non_null(cp_fixture_find_midi(NULL, 0x91, 36)); // The bass, which was the player's
  CP_ASSERT_CONTAINS(cp_run("rehearse duet.mid --follow 1 --history").out, "1 run");
  cp_assert_runs("rehearse duet.mid --follow 2 --history", "nothing is remembered");
  cp_assert_runs("rehearse duet.mid --follow 1 --forget", "is forgotten");
}

static void a_missing_server_gets_one_line(void** state) {
  (void)state;
  static const char nowhere[] =
      "JACK_DEFAULT_SERVER=collaparte-none PIPEWIRE_REMOTE=collaparte-none";
  CpRun run = cp_run_under(nowhere, "rehearse duet.mid --follow 1");
  assert_true(run.status == 1 && cp_count_lines(run.err) == 1);
  CP_ASSERT_CONTAINS(run.err, "start PipeWire, or JACK");
  run = cp_run_under("JACK_DEFAULT_SERVER=collaparte-none PATH=/none", "rehearse duet.mid");
  CP_ASSERT_CONTAINS(run.err, "install the package pipewire-jack");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_FIXTURE_TEST(it_takes_the_sound_card_and_says_the_part),
      CP_FIXTURE_TEST(it_measures_the_latency_once),
      CP_FIXTURE_TEST(a_keyboard_needs_no_measuring),
      CP_FIXTURE_TEST(it_gives_the_note_plays_along_and_remembers),
      CP_FIXTURE_TEST(a_kill_loses_no_run_and_a_take_keeps_the_rehearsals_that_it_had),
      CP_FIXTURE_TEST(a_command_chooses_another_part_with_its_own_history),
      cmocka_unit_test(a_missing_server_gets_one_line),
  };
  return cmocka_run_group_tests(tests, set_up, cp_scratch_leave);
}
