// `live --control`: commands by OSC, from a real socket to a real server.
#include "tests/cli/run.h"
#include "tests/jack_client/fixture.h"

#include <arpa/inet.h>
#include <lo/lo.h>

#define ERROR "/collaparte/error"

static int make_files(void** state) {
  if (cp_fixture_write_waltz(state)) {
    return -1;
  }
  // Its second bar opens as the waltz does, so only a command can tell them apart at once.
  cp_fixture_write_score("Étude 2.mid", 4, "F#4:1 C#5 Bb4 Eb4  C3+E4 G4 C5 Bb3");
  cp_fixture_write_score("unnamed.mid", 4, "C4 D4");
  cp_fixture_write_take("last-bar.wav", "waltz.mid", 9, 12, (CpPace){.bpm = 120}, 0);
  cp_fixture_write_take("etude.wav", "Étude 2.mid", 4, 6, (CpPace){.bpm = 120}, 0);
  return 0;
}

static void launch(void) {
  cp_fixture_open(48000, 512);
  cp_rig_launch(&cp_rig,
                CP_LIVE("waltz.mid", "Étude 2.mid", "--control", cp_fixture_control_port()));
}

static void expect_refusal(const char* reason) {
  cp_rig_await(&cp_rig, ERROR, cp_log_count(cp_log, ERROR) + 1);
  CP_ASSERT_CONTAINS(cp_log_last(cp_log, ERROR)->text, reason);
  cp_fixture_await_saying(reason);
}

/// Plays a take's first note, and checks where the clock joins.
static void expect_entry(const char* path, double quarter) {
  const int n_joins = cp_log_count(cp_log, "continue");
  cp_rig_play(&cp_rig, path, 0.7);
  cp_rig_await(&cp_rig, "continue", n_joins + 1);
  CP_ASSERT_NEAR(cp_log_last(cp_log, "song-position")->numbers[0] / 4, quarter + 0.25, 0.25);
  cp_rig_play(&cp_rig, NULL, 0);
}

static void goes_to_a_bar_and_to_another_score(void** state) {
  (void)state;
  launch();
  cp_fixture_send("/collaparte/goto", "f", 4.0,
                  LO_ARGS_END); // The last bar opens as the first does
  cp_fixture_await_saying("waiting at bar 4 of waltz.mid");
  expect_entry("last-bar.wav", 9);

  cp_fixture_send("/collaparte/load", "s", "Étude 2", LO_ARGS_END);
  cp_fixture_send("/collaparte/goto", "s", "2", LO_ARGS_END);
  cp_fixture_await_saying("waiting at bar 2 of Étude 2.mid");
  expect_entry("etude.wav", 4);
  assert_string_equal(cp_log_last(cp_log, "/collaparte/piece")->text, "Étude 2.mid");
  assert_int_equal(cp_log_count(cp_log, "start") + cp_log_count(cp_log, ERROR), 0);
}

static void holds_resumes_and_restarts(void** state) {
  (void)state;
  launch();
  cp_rig_play(&cp_rig, "waltz.wav", 1);
  cp_rig_await(&cp_rig, "start", 1);
  cp_fixture_send("/collaparte/hold", "f", 1.0, LO_ARGS_END);
  cp_fixture_send("/collaparte/resume", "f", 0.0, LO_ARGS_END); // A button that is let go
  cp_rig_await(&cp_rig, "stop", 1);
  cp_rig_rest(&cp_rig, 0.7);
  assert_true(cp_log_last(cp_log, "tick") < cp_log_last(cp_log, "stop"));

  cp_fixture_send("/collaparte/resume", "", LO_ARGS_END);
  cp_rig_await(&cp_rig, "continue", 1);
  assert_true(cp_log_last(cp_log, "song-position")->numbers[0] >= 8);

  cp_fixture_send("/collaparte/restart", "T", LO_ARGS_END);
  cp_rig_play(&cp_rig, "waltz.wav", 1);
  cp_rig_await(&cp_rig, "start", 2);
}

static void takes_commands_as_controllers_send_them(void** state) {
  (void)state;
  launch();
  cp_fixture_send("/collaparte/goto", "h", (int64_t)2, LO_ARGS_END);
  cp_fixture_await_saying("bar 2 of waltz");
  cp_fixture_send("/collaparte/goto/3", "f", 1.0, LO_ARGS_END);
  cp_fixture_send("/collaparte/goto/4", "f", 0.0, LO_ARGS_END);
  static const char nested[] = "#bundle\0\0\0\0\0\0\0\0\1"
                               "\0\0\0\x30#bundle\0\0\0\0\0\0\0\0\1"
                               "\0\0\0\x1c/collaparte/load\0\0\0\0,i\0\0\0\0\0\2"
                               "\0\0\0\x14/collaparte/hold\0\0\0"; // With no list of types
  cp_fixture_send_bytes(nested, sizeof nested);
  cp_fixture_await_saying("holding");
  CP_ASSERT_CONTAINS(cp_fixture_said(), "bar 3 of waltz");
  CP_ASSERT_CONTAINS(cp_fixture_said(), "bar 1 of Étude");
  assert_null(strstr(cp_fixture_said(), "at bar 4"));
}

static void answers_a_wrong_command_with_what_exists(void** state) {
  (void)state;
  launch();
  cp_fixture_send("/collaparte/goto", "i", 99, LO_ARGS_END);
  expect_refusal("its bars are 1 to 4");
  cp_fixture_send("/collaparte/mark", "s", "Coda", LO_ARGS_END);
  expect_refusal("Coda");
  cp_fixture_send("/collaparte/load", "s", "unnamed.mid", LO_ARGS_END);
  expect_refusal("the scores are: 1 waltz.mid, 2 Étude 2.mid");
  cp_fixture_send("/collaparte/\033[2J", "", LO_ARGS_END);
  expect_refusal("is no OSC command");
  assert_null(strchr(cp_fixture_said(), '\033'));
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
}

/// Sends a command with some bytes changed and a random length.
static void send_rubbish(CpRandom* random) {
  char packet[] = "#bundle\0\0\0\0\0\0\0\0\1\0\0\0\x20/collaparte/mark\0\0\0\0,ss\0abc\0def";
  for (int i = 0; i < 3; ++i) {
    packet[cp_random_below(random, sizeof packet)] = (char)cp_random_below(random, 256);
  }
  const size_t start = cp_random_below(random, 2) ? 0 : 20;
  const size_t cut = cp_random_below(random, 2) ? 0 : (size_t)cp_random_below(random, 30);
  cp_fixture_send_bytes(packet + start, sizeof packet - start - cut);
}

static void plays_on_through_a_flood_of_rubbish(void** state) {
  (void)state;
  launch();
  CpRandom random = cp_random(1);
  cp_rig_play(&cp_rig, "waltz.wav", 0.1);
  for (int burst = 10; burst < 250; ++burst) {
    for (int i = 0; i < 100; ++i) {
      send_rubbish(&random);
    }
    cp_rig_play(&cp_rig, NULL, burst / 100.0);
  }
  assert_int_equal(cp_log_count(cp_log, "start"), 1);
  assert_int_equal(cp_log_count(cp_log, "stop"), 0);
  assert_in_range(cp_log_count(cp_log, ERROR), 1, 400);
  for (time_t since = 0; cp_log_count(cp_log, "stop") == 0;) { // A full socket drops what comes
    cp_fixture_send("/collaparte/hold", "", LO_ARGS_END);
    cp_rig_idle(&cp_rig, &since, "a command after the flood");
  }
  assert_true(cp_log_count(cp_log, "tick") < 11 * 24);
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
}

static void listens_on_loopback_alone(void** state) {
  (void)state;
  cp_fixture_open(48000, 512);
  const char* const port = cp_fixture_control_port();
  cp_rig_launch(&cp_rig, CP_LIVE("waltz.mid", "--control", port));
  char bound[32];
  snprintf(bound, sizeof bound, ": %08X:%04lX ", htonl(INADDR_LOOPBACK), strtoul(port, NULL, 10));
  static char sockets[1 << 20];
  CP_ASSERT_CONTAINS(cp_read_text("/proc/net/udp", sockets, sizeof sockets), bound);

  char arguments[64];
  snprintf(arguments, sizeof arguments, "live waltz.mid --control localhost:%s", port);
  cp_assert_fails(arguments, 1, "Address already in use");
  cp_assert_fails("live waltz.mid --control 65536", 2, "a number from 1 to 65535");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_FIXTURE_TEST(goes_to_a_bar_and_to_another_score),
      CP_FIXTURE_TEST(holds_resumes_and_restarts),
      CP_FIXTURE_TEST(takes_commands_as_controllers_send_them),
      CP_FIXTURE_TEST(answers_a_wrong_command_with_what_exists),
      CP_FIXTURE_TEST(plays_on_through_a_flood_of_rubbish),
      CP_FIXTURE_TEST(listens_on_loopback_alone),
  };
  return cmocka_run_group_tests(tests, make_files, cp_scratch_leave);
}
