#include "tests/jack_client/server.h"

#include "tests/jack_client/listener.h"
#include "tests/support/require.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  RETRY_US = 20000,
  N_NAMES = 7,
};

pid_t cp_spawn(const char* const* command, void (*prepare)(void)) {
  const pid_t child = fork();
  cp_require(child >= 0, "cannot start a process");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nowhere >= 0 && dup2(nowhere, STDIN_FILENO) >= 0 && dup2(nowhere, STDOUT_FILENO) >= 0) {
      if (prepare) {
        prepare();
      }
      execvp(command[0], (char* const*)command);
    }
    warn("%s", command[0]);
    _exit(EXIT_FAILURE);
  }
  return child;
}

bool cp_has_exited(pid_t child, int* exit_status) {
  int status = 0;
  if (waitpid(child, &status, WNOHANG) != child) {
    return false;
  }
  *exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return true;
}

bool cp_server_is_pipewire(void) {
  return strstr(jack_get_version_string(), "PipeWire") != NULL;
}

/// JACK has room for eight servers, and one that dies keeps its place until its name is used again.
/// So this waits for one of a few names, and holds it by a socket that the server inherits.
static void claim_name(CpServer* server, int first) {
  server->claim = socket(AF_UNIX, SOCK_DGRAM, 0);
  cp_require(server->claim >= 0, "cannot open a socket");
  for (int i = first;; ++i) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(server->name, sizeof server->name, "collaparte-rig-%d", i % N_NAMES);
    memcpy(address.sun_path + 1, server->name, strlen(server->name));
    if (bind(server->claim, (struct sockaddr*)&address, sizeof address) == 0) {
      return;
    }
    cp_require(errno == EADDRINUSE, "cannot claim a name for the server");
    usleep(i < N_NAMES ? 0 : RETRY_US);
  }
}

static void outlive_clients(void) {
  signal(SIGPIPE, SIG_IGN);
}

/// A synchronous server waits for slow clients, so no cycle is missed however busy the machine is.
/// It gives up after ten timeouts, which a client that hangs as it starts can need.
static pid_t start_jackd(const char* name, int sample_rate, int period_frames) {
  char rate[16];
  char period[16];
  (void)snprintf(rate, sizeof rate, "%d", sample_rate);
  (void)snprintf(period, sizeof period, "%d", period_frames);
  setenv("JACK_DEFAULT_SERVER", name, 1);
  setenv("JACK_NO_AUDIO_RESERVATION", "1", 1);
  setenv("JACK_NO_START_SERVER", "1", 1);
  return cp_spawn((const char*[]){"jackd", "--name", name, "--no-realtime", "--sync", "--timeout",
                                  "200", "-d", "dummy", "--rate", rate, "--period", period, NULL},
                  outlive_clients);
}

static pid_t start_pipewire(int sample_rate, int period_frames) {
  char text[PATH_MAX];
  cp_require(getcwd(text, sizeof text) != NULL, "cannot name the present folder");
  setenv("PIPEWIRE_RUNTIME_DIR", text, 1);
  setenv("PIPEWIRE_CONFIG_DIR", CP_PIPEWIRE_SETTINGS, 1);
  setenv("PIPEWIRE_REMOTE", "collaparte-rig", 1);
  unsetenv("JACK_DEFAULT_SERVER");
  (void)snprintf(text, sizeof text, "%d/%d", period_frames, sample_rate);
  setenv("PIPEWIRE_QUANTUM", text, 1);
  return cp_spawn((const char*[]){"pipewire", NULL}, NULL);
}

static bool try_to_start(CpServer* server, int sample_rate, int period_frames) {
  server->pid = cp_server_is_pipewire() ? start_pipewire(sample_rate, period_frames)
                                        : start_jackd(server->name, sample_rate, period_frames);
  jack_client_t* probe = NULL;
  for (int status = 0; !(probe = cp_join_apart("probe")); usleep(RETRY_US)) {
    if (cp_has_exited(server->pid, &status)) {
      server->pid = 0;
      return false;
    }
  }
  jack_client_close(probe);
  return true;
}

void cp_server_start(CpServer* server, int sample_rate, int period_frames) {
  signal(SIGPIPE, SIG_IGN); // For closing a client of a server that has died
  if (*server->name) {
    cp_require(try_to_start(server, sample_rate, period_frames), "the server did not restart");
    return;
  }
  for (int i = 0; i < N_NAMES; ++i) { // An orphan keeps its name until it is reaped
    claim_name(server, i);
    if (try_to_start(server, sample_rate, period_frames)) {
      return;
    }
    cp_server_close(server);
  }
  errx(EXIT_FAILURE, "the server did not start");
}

void cp_server_stop(CpServer* server, int signal) {
  if (server->pid) {
    kill(server->pid, signal);
    waitpid(server->pid, NULL, 0);
    server->pid = 0;
  }
}

void cp_server_close(CpServer* server) {
  cp_server_stop(server, SIGTERM);
  if (*server->name) {
    close(server->claim);
  }
  *server = (CpServer){0};
}
