#include "cli/live/keys_terminal.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <termios.h>
#include <unistd.h>

// Without IXON, a stray Ctrl-S cannot freeze the status line, and the commands with it.
static const tcflag_t LOCAL_MODES_OFF = ICANON | ECHO;
static const tcflag_t INPUT_MODES_OFF = IXON;

// Shared with the handler of crashes.
static struct termios found;
static atomic_bool is_taken;

bool cp_terminal_is_ours(int descriptor) {
  const pid_t foreground = tcgetpgrp(descriptor); // It fails where there is no job control
  return foreground < 0 ? isatty(descriptor) : foreground == getpgrp();
}

void cp_terminal_restore(void) {
  // Keys that were not read are discarded, or the shell would take them for a command.
  if (atomic_exchange(&is_taken, false) && cp_terminal_is_ours(STDIN_FILENO)) {
    tcflush(STDIN_FILENO, TCIFLUSH);
    tcsetattr(STDIN_FILENO, TCSANOW, &found);
  }
}

static void on_crash(int number) {
  cp_terminal_restore();
  raise(number);
}

static void watch_crashes(void) {
  static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
  const struct sigaction action = {.sa_handler = on_crash, .sa_flags = (int)SA_RESETHAND};
  for (size_t i = 0; i < sizeof crashes / sizeof *crashes; ++i) {
    sigaction(crashes[i], &action, NULL);
  }
}

bool cp_terminal_take(void) {
  struct termios modes;
  if (!cp_terminal_is_ours(STDIN_FILENO) || tcgetattr(STDIN_FILENO, &modes) != 0) {
    return false;
  }
  if (is_taken && !(modes.c_lflag & LOCAL_MODES_OFF)) {
    return true;
  }
  if (!is_taken) {
    found = modes;
    is_taken = true;
    watch_crashes();
  }
  modes.c_lflag &= ~LOCAL_MODES_OFF;
  modes.c_iflag &= ~INPUT_MODES_OFF;
  modes.c_cc[VMIN] = modes.c_cc[VTIME] = 0; // Reading never waits
  return tcsetattr(STDIN_FILENO, TCSANOW, &modes) == 0;
}
