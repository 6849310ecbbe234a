#include "tests/jack_client/rig.h"

#include "tests/support/require.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MAX_WORDS = 64,
  RETRY_US = 20000,
  MAX_MOMENTS = 6000, // Half a minute or more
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

static bool has_exited(pid_t child, int* exit_status) {
  int status = 0;
  if (waitpid(child, &status, WNOHANG) != child) {
    return false;
  }
  *exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return true;
}

/// JACK has room for eight servers, and one that dies keeps its place until its name is used again.
/// So this takes the first free name of a few, and holds it by a socket that the server inherits.
static int claim_name(char* name, size_t size) {
  const int claim = socket(AF_UNIX, SOCK_DGRAM, 0);
  cp_require(claim >= 0, "cannot open a socket");
  for (int i = 0;; ++i) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(name, size, "collaparte-rig-%d", i);
    memcpy(address.sun_path + 1, name, strlen(name));
    if (bind(claim, (struct sockaddr*)&address, sizeof address) == 0) {
      return claim;
    }
    cp_require(errno == EADDRINUSE, "cannot claim a name for the server");
  }
}

static void outlive_clients(void) {
  signal(SIGPIPE, SIG_IGN);
}

/// A synchronous server waits for slow clients, so no cycle is missed however busy the machine is.
/// It gives up after ten timeouts, which a client that hangs as it starts can need.
static pid_t start_server(int sample_rate, int period_frames) {
  char name[64];
  char rate[16];
  char period[16];
  const int claim = claim_name(name, sizeof name);
  (void)snprintf(rate, sizeof rate, "%d", sample_rate);
  (void)snprintf(period, sizeof period, "%d", period_frames);
  setenv("JACK_DEFAULT_SERVER", name, 1);
  setenv("JACK_NO_AUDIO_RESERVATION", "1", 1);
  setenv("JACK_NO_START_SERVER", "1", 1);
  const pid_t server =
      cp_spawn((const char*[]){"jackd", "--name", name, "--no-realtime", "--sync", "--timeout",
                               "200", "-d", "dummy", "--rate", rate, "--period", period, NULL},
               outlive_clients);
  close(claim);
  jack_client_t* probe = NULL;
  for (int status = 0; !(probe = cp_join_apart("probe")); usleep(RETRY_US)) {
    cp_require(!has_exited(server, &status), "jackd did not start");
  }
  jack_client_close(probe);
  return server;
}

void cp_rig_open(CpRig* rig, int sample_rate, int period_frames) {
  *rig = (CpRig){.sample_rate = sample_rate, .server = start_server(sample_rate, period_frames)};
  (void)snprintf(rig->name, sizeof rig->name, "collaparte-%d", getpid());
  cp_listener_open(&rig->listener);
}

static void remove_player(CpRig* rig) {
  cp_player_free(rig->player);
  cp_audio_file_free(rig->audio);
  rig->player = NULL;
  rig->audio = NULL;
}

void cp_rig_close(CpRig* rig) {
  if (rig->command) {
    kill(rig->command, SIGTERM);
    kill(rig->command, SIGCONT);
    waitpid(rig->command, NULL, 0);
  }
  if (rig->server) {
    remove_player(rig);
    cp_listener_close(&rig->listener);
    free(rig->listener.log.messages);
    kill(rig->server, SIGTERM);
    waitpid(rig->server, NULL, 0);
  }
  *rig = (CpRig){0};
}

static void pass_moment(CpRig* rig) {
  cp_listener_collect(&rig->listener);
  if (rig->command && has_exited(rig->command, &rig->exit_status)) {
    rig->command = 0;
  }
}

void cp_rig_idle(CpRig* rig, int* n_moments, const char* awaited) {
  if (++*n_moments > MAX_MOMENTS) {
    errx(EXIT_FAILURE, "waited in vain for %s", awaited);
  }
  pass_moment(rig);
}

void cp_rig_launch(CpRig* rig, const char* const* command) {
  const char* words[MAX_WORDS] = {0};
  size_t n = 0;
  for (; command[n]; ++n) {
    cp_require(n + 7 < MAX_WORDS, "the command is too long");
    words[n] = command[n];
  }
  words[n++] = "--name";
  words[n++] = rig->name;
  words[n++] = "--osc";
  words[n++] = rig->listener.osc_destination;
  words[n++] = "--clock-to";
  words[n] = jack_port_name(rig->listener.clock);
  rig->command = cp_spawn(words, rig->prepare);
  for (int moments = 0; rig->command && !jack_port_connected(rig->listener.clock);) {
    cp_rig_idle(rig, &moments, "the clock's connection");
  }
}

static void add_player(CpRig* rig, const char* path) {
  remove_player(rig);
  char name[64];
  CpError error;
  (void)snprintf(name, sizeof name, "player-%d", getpid());
  cp_require(!cp_audio_file_open(path, 0, &rig->audio, &error) &&
                 !cp_player_new(name, rig->audio, &rig->player, &error),
             error.message);
  (void)snprintf(name, sizeof name, "%s:in", rig->name);
  cp_require(!rig->command ||
                 !jack_connect(rig->listener.client, cp_player_port(rig->player), name),
             "cannot connect the player");
}

void cp_rig_play(CpRig* rig, const char* path, double seconds) {
  if (path) {
    add_player(rig, path);
  }
  for (bool is_done = false; rig->command && !is_done; pass_moment(rig)) {
    CpError error;
    cp_require(cp_player_feed(rig->player, &error) == CP_OK, error.message);
    rig->origin = cp_player_start_time(rig->player);
    const double played_s = (double)(rig->listener.now - rig->origin) / rig->sample_rate;
    is_done = cp_player_is_done(rig->player) || (seconds > 0 && rig->origin && played_s >= seconds);
  }
}

void cp_rig_await(CpRig* rig, const char* name, int count) {
  for (int moments = 0; cp_log_count(&rig->listener.log, name) < count;) {
    cp_rig_idle(rig, &moments, name);
  }
}

void cp_rig_rest(CpRig* rig, double seconds) {
  const double end = rig->listener.now + seconds * rig->sample_rate;
  for (int moments = 0; rig->listener.now < end;) {
    cp_rig_idle(rig, &moments, "the server's clock");
  }
}

void cp_rig_connect(CpRig* rig, const jack_port_t* port, const char* other) {
  for (int moments = 0; cp_graph_connect(rig->listener.client, port, other, NULL) != CP_OK;) {
    cp_rig_idle(rig, &moments, other);
  }
}

int cp_rig_end(CpRig* rig, int signal) {
  rig->signal_frame = rig->listener.now - rig->origin;
  if (rig->command) {
    kill(rig->command, signal);
  }
  for (int moments = 0; rig->command;) {
    cp_rig_idle(rig, &moments, "the command's exit");
  }
  cp_listener_collect(&rig->listener);
  for (size_t i = 0; i < rig->listener.log.n_messages; ++i) {
    rig->listener.log.messages[i].frame -= rig->origin;
  }
  return rig->exit_status;
}
