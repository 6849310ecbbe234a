#include "cli/terminal/interrupt.h"

#include "io/whole_file.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum {
  GRACE_S = 5 // In case a pipe blocks for ever
};

static atomic_int pending;

static void on_signal(int number) {
  if (atomic_exchange(&pending, number) == 0) {
    alarm(GRACE_S);
  }
}

static void end_tidily(int number) {
  cp_whole_file_remove_drafts();
  signal(number, SIG_DFL);
  raise(number);
}

static void handle_with(void (*handler)(int)) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; ++i) {
    struct sigaction before;
    if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN) { // Under nohup
      const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
      sigaction(numbers[i], &action, NULL);
    }
  }
}

void cp_interrupt_defer(void) {
  handle_with(on_signal);
}

void cp_interrupt_remove_drafts(void) {
  handle_with(end_tidily);
  signal(SIGXFSZ, SIG_IGN); // A write past `ulimit -f` then fails like any other
}

bool cp_interrupt_is_pending(void) {
  return pending != 0;
}

void cp_interrupt_resume(void) {
  if (pending) {
    fflush(stdout);
    signal(pending, SIG_DFL);
    raise(pending);
  }
}
