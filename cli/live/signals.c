#include "cli/live/signals.h"

#include "base/error.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

CpStatus cp_signals_hold(int* descriptor, CpError* error) {
  static const int held[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1,
                             SIGUSR2, SIGALRM, SIGXCPU, SIGTSTP};
  // These would halt the program for touching the terminal from the background, or end it for a
  // recording that grew too large or a word to a server that has died. Ignored, they only make a
  // call fail.
  static const int ignored[] = {SIGTTIN, SIGTTOU, SIGXFSZ, SIGPIPE};

  sigset_t signals;
  sigemptyset(&signals);
  for (size_t i = 0; i < sizeof held / sizeof *held; ++i) {
    sigaddset(&signals, held[i]);
  }
  for (size_t i = 0; i < sizeof ignored / sizeof *ignored; ++i) {
    signal(ignored[i], SIG_IGN);
  }
  struct sigaction hangup;
  if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN) { // Under nohup
    sigdelset(&signals, SIGHUP);
  }
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
  *descriptor = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
  return *descriptor < 0 ? CP_FAIL(error, CP_ERR_IO, "cannot watch for signals: %m") : CP_OK;
}

int cp_signals_take(int descriptor) {
  struct signalfd_siginfo info;
  return read(descriptor, &info, sizeof info) == sizeof info ? (int)info.ssi_signo : SIGTERM;
}

void cp_signals_suspend(void) {
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTSTP);
  raise(SIGTSTP);
  pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
  pthread_sigmask(SIG_BLOCK, &stop, NULL);
}

void cp_signals_let_through(int descriptor, bool is_on) {
  for (struct signalfd_siginfo old; read(descriptor, &old, sizeof old) > 0;) {
  }
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGINT);
  sigaddset(&endings, SIGTERM);
  pthread_sigmask(is_on ? SIG_UNBLOCK : SIG_BLOCK, &endings, NULL);
}

static void give_up(int signal) {
  (void)signal;
  static const char message[] = "collaparte: the JACK server does not answer\n";
  (void)!write(STDERR_FILENO, message, sizeof message - 1);
  _exit(EXIT_FAILURE);
}

void cp_signals_set_deadline(unsigned seconds) {
  sigset_t alarms;
  sigemptyset(&alarms);
  sigaddset(&alarms, SIGALRM);
  signal(SIGALRM, give_up);
  pthread_sigmask(seconds ? SIG_UNBLOCK : SIG_BLOCK, &alarms, NULL);
  alarm(seconds);
}
