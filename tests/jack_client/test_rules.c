// The callbacks' rules, as preload/realtime_checker.c enforces them.
#include "tests/jack_client/fixture.h"

#include <err.h>
#include <lo/lo.h>
#include <sys/prctl.h>

static void run_rule_breaker(const char* callback, const char* foul) {
  cp_write_text("said.txt", "");
  cp_rig.command =
      cp_spawn((const char*[]){CP_TOOLS "/rule_breaker", callback, foul, NULL}, cp_fixture_prepare);
  assert_int_equal(cp_rig_end(&cp_rig, 0), 0);
}

static void the_realtime_checker_catches_each_foul_in_each_callback(void** state) {
  (void)state;
  static const char* const callbacks[] = {"process", "timebase"};
  static const char* const fouls[][2] = {{"malloc", "allocates"},
                                         {"mutex", "locks"},
                                         {"printf", "prints"},
                                         {"write", "makes a system call"},
                                         {"sleep", "makes a system call"},
                                         {"syscall", "makes a system call"}};
  cp_fixture_open(48000, 512);
  cp_fixture_preload("realtime_checker");
  for (size_t i = 0; i < CP_COUNT(callbacks); ++i) {
    run_rule_breaker(callbacks[i], "none");
    CP_ASSERT_CONTAINS(cp_fixture_said(), "no foul");
    for (size_t k = 0; k < CP_COUNT(fouls); ++k) {
      char verdict[64];
      snprintf(verdict, sizeof verdict, "the %s callback %s", callbacks[i], fouls[k][1]);
      run_rule_breaker(callbacks[i], fouls[k][0]);
      CP_ASSERT_CONTAINS(cp_fixture_said(), verdict);
      assert_null(strstr(cp_fixture_said(), "no foul"));
    }
  }
}

/// Gives a command, and waits for what it leads to.
static void command(const char* address, const char* message) {
  const int count = cp_log_count(cp_log, message);
  cp_fixture_send(address, "", LO_ARGS_END);
  cp_rig_await(&cp_rig, message, count + 1);
}

static void live_keeps_the_rules_with_every_feature_and_fault(void** state) {
  (void)state;
  cp_write_text("duet.cues", "1:2 osc /lights 7\n1:3 note C4 length 4 bars\n2 program 5\n");
  cp_fixture_write_take("long.wav", "waltz.mid", 0, 12, (CpPace){.bpm = 100}, 20);
  cp_fixture_write_take("bass.wav", "duet.mid", 0, 12, (CpPace){.bpm = 130}, 1);
  cp_fixture_open(48000, 512);
  cp_fixture_preload("realtime_checker");
  cp_rig_launch(&cp_rig, CP_DUET("--input", "long.wav", "--timebase", "--record", "take", "--cues",
                                 "duet.cues", "--cues-to", jack_port_name(cp_rig.listener.notes),
                                 "--control", cp_fixture_control_port(), "--count-in", "--offset",
                                 "5", "--backing", "bass.wav", "--soundfont",
                                 "/usr/share/sounds/sf2/TimGM6mb.sf2", "--guide"));
  cp_rig_await(&cp_rig, "/lights", 1);
  cp_rig_await(&cp_rig, "tick", 80);
  cp_write_text("duet.cues", "1 osc /reverb 2 state\n2 oops\n");
  cp_fixture_await_saying("the cues stay as they were");
  cp_write_text("duet.cues", "1 osc /reverb 2 state\n1:2 osc /lights 7\n");
  cp_rig_await(&cp_rig, "/reverb", 1);
  assert_int_equal(cp_log_count(cp_log, "/lights"), 1);
  command("/collaparte/hold", "stop");
  command("/collaparte/resume", "continue");
  assert_int_equal(jack_set_buffer_size(cp_rig.listener.client, 1024), 0);
  assert_int_equal(jack_set_freewheel(cp_rig.listener.client, true), 0);
  cp_fixture_await_saying("JACK is freewheeling");
  assert_int_equal(jack_set_freewheel(cp_rig.listener.client, false), 0);
  cp_fixture_await_saying("JACK is running again");
  cp_rig_stop_server(&cp_rig, SIGTERM);
  cp_fixture_await_saying("the JACK server has stopped");
  cp_rig_start_server(&cp_rig, 44100, 256);
  cp_rig_await(&cp_rig, "continue", cp_log_count(cp_log, "continue") + 1);
  cp_rig_await(&cp_rig, "tick", cp_log_count(cp_log, "tick") + 48);
  command("/collaparte/restart", "stop");
  command("/collaparte/note", "midi");
  command("/collaparte/start", "midi");
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);

  CP_ASSERT_CONTAINS(cp_fixture_said(), "realtime_checker: no foul in ");
  char* rest = NULL;
  assert_true(strtol(strstr(cp_fixture_said(), "foul in ") + strlen("foul in "), &rest, 10) > 500);
  assert_true(strtol(rest + strlen(" process and "), NULL, 10) > 20);
  assert_non_null(cp_fixture_find_midi(NULL, 0x90, 60)); // The cue's
  assert_non_null(cp_fixture_find_midi(NULL, 0x91, 29)); // The accompanist's
}

int main(void) {
  if (prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0, 0, 0) != 0) {
    errx(77, "skipped: this kernel cannot report system calls; that needs Linux 5.11 on x86");
  }
  const struct CMUnitTest tests[] = {
      CP_FIXTURE_TEST(the_realtime_checker_catches_each_foul_in_each_callback),
      CP_FIXTURE_TEST(live_keeps_the_rules_with_every_feature_and_fault),
  };
  return cmocka_run_group_tests(tests, cp_fixture_write_waltz, cp_scratch_leave);
}
