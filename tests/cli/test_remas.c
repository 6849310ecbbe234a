// The program with ReMAS's method, its parameter files and its OSC messages.
#include "tests/cli/run.h"
#include "tests/cli/takes.h"
#include "tests/scratch.h"
#include "tests/support/loopback.h"

#include <arpa/inet.h>

enum {
  WINDOW = 5700,
  BANDS = 114,
  BAND_BINS = 8,
  NOTE_FRAMES = 39, // Half a second
  N_STATES = 5,     // Silence, and four notes
};

static const int PITCHES[N_STATES] = {0, 69, 72, 76, 74};

static int listener;

/// Makes a model in which each note is its fundamental, in bands of equal width.
static void write_model(void) {
  static float window[WINDOW];
  for (int i = 0; i < WINDOW; ++i) {
    window[i] = (float)(1 - cos(2 * M_PI * i / WINDOW)) / 2;
  }
  int64_t edges[2][BANDS];
  float bases[N_STATES][BANDS];
  int64_t states[4][N_STATES];
  for (int64_t i = 0; i < N_STATES; ++i) {
    const double bin = 440 * exp2((PITCHES[i] - 69) / 12.0) * 16384 / 44100;
    for (int64_t band = 0; band < BANDS; ++band) {
      edges[0][band] = band * BAND_BINS;
      edges[1][band] = edges[0][band] + BAND_BINS - 1;
      bases[i][band] = i > 0 && band == (int64_t)bin / BAND_BINS ? 1 : 0.01F;
    }
    states[0][i] = i * NOTE_FRAMES;
    states[1][i] = i ? states[0][i - 1] + 1 : 0;
    states[2][i] = i;
    states[3][i] = i > 0;
  }
  cp_scratch_write("window", window, sizeof window);
  cp_scratch_write("bases", bases, sizeof bases);
  cp_scratch_write("low", edges[0], sizeof *edges);
  cp_scratch_write("high", edges[1], sizeof *edges);
  static const char* const names[] = {"ends", "starts", "units", "anchors"};
  for (size_t i = 0; i < CP_COUNT(names); ++i) {
    cp_scratch_write(names[i], states[i], sizeof *states);
  }
}

static int set_up(void** state) {
  if (cp_scratch_enter(state) != 0) {
    return -1;
  }
  CpSketch sketch = {.bpm = 120};
  for (int i = 1; i < N_STATES; ++i) {
    cp_sketch_note(&sketch, i - 1, 1, PITCHES[i]);
  }
  cp_sketch_write(&sketch, "tune.mid");
  cp_sketch_clear(&sketch);
  cp_write_take("take.wav", (const char*[]){"tune.mid", NULL}, 3);
  cp_write_take("short.wav", (const char*[]){"tune.mid", NULL}, 1);
  write_model();

  int port = 0;
  listener = cp_open_loopback(&port);
  char text[256];
  snprintf(text, sizeof text,
           "%d %d 0.15 11.5129 window take.wav bases high low ends starts units anchors 0 none 30\n"
           "1 127.0.0.1 %d\n",
           N_STATES, N_STATES, port);
  cp_write_text("params.dat", text);
  return 0;
}

/// What has come, with "play" for the toggle and a number for a tempo.
static const char* received(int from) {
  static char text[1 << 14];
  size_t size = 0;
  text[0] = '\0';
  for (uint32_t packet[64] = {0}; recv(from, packet, sizeof packet - 1, 0) > 0;) {
    const char* const address = (const char*)packet;
    assert_true(size + sizeof packet < sizeof text);
    if (memcmp(address, "/tempo\0\0,i\0", 12) == 0) {
      size += (size_t)sprintf(text + size, "%u ", ntohl(packet[3]));
    } else {
      const bool is_play = memcmp(address, "/actions/play\0\0\0,\0\0", 20) == 0;
      size += (size_t)sprintf(text + size, "%s ", is_play ? "play" : address);
    }
  }
  return text;
}

static void assert_played_and_stopped(const char* messages) {
  assert_memory_equal(messages, "play ", strlen("play "));
  messages += strlen("play ");
  assert_true(strlen(messages) > strlen("100 play "));
  assert_string_equal(messages + strspn(messages, "0123456789 ") - strlen("100 "), "100 play ");
}

static void a_parameter_file_names_its_audio_and_adds_the_frame(void** state) {
  (void)state;
  const CpRun run = cp_run("replay params.dat");
  assert_int_equal(run.status, 0);
  CP_ASSERT_CONTAINS(run.out, "state,clock,frame\n0.0129,");
  CP_ASSERT_CONTAINS(run.out, "waiting,,\n");
  const long frame = strtol(strrchr(run.out, ',') + 1, NULL, 10);
  assert_in_range(frame, 2 * NOTE_FRAMES + 1, 3 * NOTE_FRAMES);
  CP_ASSERT_CONTAINS(run.err, "get nothing without --realtime");
  assert_string_equal(received(listener), "");
}

static void beta_reaches_the_follower(void** state) {
  (void)state;
  static char by_default[1 << 15];
  snprintf(by_default, sizeof by_default, "%s",
           cp_run("replay tune.mid take.wav --method remas").out);
  CP_ASSERT_CONTAINS(by_default, "state,clock\n0.0129,");
  assert_string_equal(cp_run("replay tune.mid take.wav --method remas --beta 1.5").out, by_default);
  const CpRun run = cp_run("replay tune.mid take.wav --method remas --beta 0");
  assert_int_equal(run.status, 0);
  assert_string_not_equal(run.out, by_default);
}

static void its_destinations_get_musescore_s_messages(void** state) {
  (void)state;
  assert_int_equal(cp_run("replay params.dat --realtime --osc-style musescore").status, 0);
  assert_played_and_stopped(received(listener));
}

static void the_command_line_overrides_it(void** state) {
  (void)state;
  int port = 0;
  const int other = cp_open_loopback(&port);
  assert_null(strstr(
      cp_run(cp_format("replay params.dat short.wav --realtime --osc 127.0.0.1:%d", port)).out,
      "\n1.0"));
  CP_ASSERT_CONTAINS(received(other), "/collaparte/position");
  assert_string_equal(received(listener), "");
  close(other);
}

static void a_reader_that_leaves_does_not_leave_musescore_playing(void** state) {
  (void)state;
  const CpRun run = cp_run_under("sh -c '\"$0\" \"$@\" | head -n 70'",
                                 "replay params.dat --realtime --osc-style musescore");
  assert_null(strstr(run.out, "\n1.0"));
  assert_played_and_stopped(received(listener));
}

static void score_summarises_it(void** state) {
  (void)state;
  CP_ASSERT_CONTAINS(cp_run("score params.dat").out,
                     "0:02 as written\nAudio    take.wav\nOSC      127.0.0.1, port ");
  cp_assert_fails("score params.dat --notes", 1, "has no notes");
}

static void wrong_calls_are_explained(void** state) {
  (void)state;
  cp_assert_fails("replay params.dat --method lattice", 2, "remas");
  cp_assert_fails("replay tune.mid take.wav --realtime --osc-style musescore", 2, "needs --osc");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_parameter_file_names_its_audio_and_adds_the_frame),
      cmocka_unit_test(beta_reaches_the_follower),
      cmocka_unit_test(its_destinations_get_musescore_s_messages),
      cmocka_unit_test(the_command_line_overrides_it),
      cmocka_unit_test(a_reader_that_leaves_does_not_leave_musescore_playing),
      cmocka_unit_test(score_summarises_it),
      cmocka_unit_test(wrong_calls_are_explained),
  };
  return cmocka_run_group_tests(tests, set_up, cp_scratch_leave);
}
