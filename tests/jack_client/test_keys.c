// The keys of `live`, on a pseudo-terminal with job control, and what it leaves of that terminal.
#include "tests/jack_client/fixture.h"

#include <fcntl.h>
#include <pty.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

static int keyboard, terminal;
static struct termios found;
static bool starts_in_background;
static pid_t job;

static int make_files(void** state) {
  if (cp_fixture_write_waltz(state)) {
    return -1;
  }
  cp_fixture_write_score("other.mid", 4, "F#4:1 C#5 Bb4 Eb4 Ab4");
  return 0;
}

static void bring_to_foreground(int signal) {
  (void)signal;
  tcsetpgrp(STDIN_FILENO, job);
  kill(job, SIGCONT);
}

/// Stays behind as a shell would, and returns in its job. SIGUSR1 stands for `fg`.
static void be_a_shell(void) {
  cp_fixture_prepare();
  setsid();
  ioctl(terminal, TIOCSCTTY, 0);
  dup2(terminal, STDIN_FILENO);
  signal(SIGTTOU, SIG_IGN);
  job = fork();
  if (job == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    setpgid(0, 0);
    if (!starts_in_background) {
      tcsetpgrp(STDIN_FILENO, getpid());
    }
    signal(SIGTTOU, SIG_DFL);
    return;
  }
  signal(SIGUSR1, bring_to_foreground);
  int status = 0;
  while (waitpid(job, &status, WUNTRACED) == job && WIFSTOPPED(status)) {
    tcsetpgrp(STDIN_FILENO, getpid());
    fputs("[1]+ Stopped\n", stderr);
  }
  _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

static void launch(bool in_background) {
  cp_fixture_open(48000, 512);
  assert_int_equal(openpty(&keyboard, &terminal, NULL, NULL, NULL), 0);
  assert_int_equal(tcgetattr(keyboard, &found), 0);
  starts_in_background = in_background;
  cp_rig.prepare = be_a_shell;
  cp_rig_launch(&cp_rig, CP_LIVE("waltz.mid", "./other.mid"));
  cp_fixture_await_saying(in_background ? "waiting " : "q quit");
}

static int close_all(void** state) {
  return cp_fixture_close(state) || close(keyboard) || close(terminal);
}

static bool is_as_found(void) {
  struct termios modes;
  assert_int_equal(tcgetattr(keyboard, &modes), 0);
  return modes.c_lflag == found.c_lflag && modes.c_iflag == found.c_iflag &&
         memcmp(modes.c_cc, found.c_cc, VEOL2) == 0;
}

static void type(const char* keys, const char* answer) {
  assert_int_equal(write(keyboard, keys, strlen(keys)), strlen(keys));
  cp_fixture_await_saying(answer);
}

static void keys_give_commands(void** state) {
  (void)state;
  launch(false);
  assert_false(is_as_found());
  type("\033[6~3\n", "waiting at bar 3 of waltz"); // Page Down is not a 6
  type("g9é\177\1772 \n", "waiting at bar 2 of waltz");
  type("g17\n", "its bars are 1 to 4");
  type("mq\n", "no mark");
  type("lOTHER\n", "waiting at bar 1 of ./other");
  type(" ", "holding");
  type("r", "still held");
  type(" ", "resuming");
  type("s", "starting");
  type("q", "ticks");
  assert_int_equal(cp_rig_end(&cp_rig, 0), 0);
  assert_true(is_as_found());
}

static void check_ending(int signal, int exit_status) {
  launch(false);
  kill(tcgetpgrp(keyboard), signal);
  assert_int_equal(cp_rig_end(&cp_rig, 0), exit_status);
  assert_true(is_as_found());
}

static void a_signal_restores_the_terminal(void** state) {
  (void)state;
  check_ending(SIGQUIT, 0);
}

static void a_crash_restores_the_terminal(void** state) {
  (void)state;
  check_ending(SIGABRT, 128 + SIGABRT);
}

static void suspending_stops_the_clock_and_restores_the_terminal(void** state) {
  (void)state;
  launch(false);
  cp_rig_play(&cp_rig, "waltz.wav", 1);
  cp_rig_await(&cp_rig, "start", 1);
  type("\032", "Stopped");
  assert_true(is_as_found());
  cp_rig_await(&cp_rig, "stop", 1);

  kill(cp_rig.command, SIGUSR1);
  cp_rig_await(&cp_rig, "continue", 1);
  type(" ", "holding");
  type("\003", "ticks");
  assert_int_equal(cp_rig_end(&cp_rig, 0), 0);
  assert_true(is_as_found());
}

static void a_background_job_leaves_the_terminal_alone(void** state) {
  (void)state;
  launch(true);
  assert_int_equal(write(keyboard, "quit\n", 5), 5);
  cp_rig_rest(&cp_rig, 0.3);
  assert_true(is_as_found());
  char line[8];
  assert_int_equal(read(terminal, line, sizeof line), 5); // It is still there for the shell

  kill(cp_rig.command, SIGUSR1);
  cp_fixture_await_saying("q quit");
  type("q", "ticks");
  assert_int_equal(cp_rig_end(&cp_rig, 0), 0);
  assert_null(strstr(cp_fixture_said(), "Stopped"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(keys_give_commands, close_all),
      cmocka_unit_test_teardown(a_signal_restores_the_terminal, close_all),
      cmocka_unit_test_teardown(a_crash_restores_the_terminal, close_all),
      cmocka_unit_test_teardown(suspending_stops_the_clock_and_restores_the_terminal, close_all),
      cmocka_unit_test_teardown(a_background_job_leaves_the_terminal_alone, close_all),
  };
  return cmocka_run_group_tests(tests, make_files, cp_scratch_leave);
}
