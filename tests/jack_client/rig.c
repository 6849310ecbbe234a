#include "tests/jack_client/rig.h"

#include "jack_client/player.h"
#include "tests/support/require.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MAX_WORDS = 64,
  RETRY_US = 20000,
};

/// Starts a program that cannot outlive this one, with its stdout discarded.
static pid_t spawn(const char* const* command) {
  const pid_t child = fork();
  cp_require(child >= 0, "cannot start a process");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere >= 0 && dup2(nowhere, STDOUT_FILENO) >= 0) {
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

/// A synchronous server waits for slow clients, so no cycle is missed however busy the machine is.
static pid_t start_server(const CpRig* rig) {
  char name[64];
  char rate[16];
  char period[16];
  (void)snprintf(name, sizeof name, "collaparte-rig-%d", getpid());
  (void)snprintf(rate, sizeof rate, "%d", rig->sample_rate);
  (void)snprintf(period, sizeof period, "%d", rig->period_frames);
  setenv("JACK_DEFAULT_SERVER", name, 1);
  setenv("JACK_NO_AUDIO_RESERVATION", "1", 1);
  const pid_t server =
      spawn((const char*[]){"jackd", "--name", name, "--no-realtime", "--sync", "--timeout", "5000",
                            "-d", "dummy", "--rate", rate, "--period", period, NULL});
  jack_client_t* probe = NULL;
  for (int status = 0; cp_graph_join("probe", &probe, NULL) != CP_OK; usleep(RETRY_US)) {
    cp_require(!has_exited(server, &status), "jackd did not start");
  }
  jack_client_close(probe);
  return server;
}

static pid_t start_command(const CpRig* rig, const CpListener* listener, const CpPlayer* player) {
  const char* words[MAX_WORDS] = {0};
  size_t n = 0;
  for (; rig->command[n]; ++n) {
    cp_require(n + 7 < MAX_WORDS, "the command is too long");
    words[n] = rig->command[n];
  }
  words[n++] = "--osc";
  words[n++] = listener->osc_destination;
  words[n++] = "--clock-to";
  words[n++] = jack_port_name(listener->port);
  if (player) {
    words[n++] = "--connect";
    words[n] = cp_player_port(player);
  }
  return spawn(words);
}

/// Plays on, and says whether enough has been played.
static bool play(const CpRig* rig, CpPlayer* player, jack_nframes_t now) {
  CpError error;
  cp_require(cp_player_feed(player, &error) == CP_OK, error.message);
  const jack_nframes_t start = cp_player_start_time(player);
  return cp_player_is_done(player) ||
         (rig->seconds > 0 && start && (int32_t)(now - start) >= rig->seconds * rig->sample_rate);
}

static CpRigLog run_command(const CpRig* rig, CpPlayer* player) {
  CpListener listener;
  cp_listener_open(&listener);
  const pid_t command = start_command(rig, &listener, player);

  CpRigLog log = {0};
  jack_nframes_t origin = 0;
  while (!has_exited(command, &log.exit_status)) {
    cp_listener_collect(&listener);
    if (!origin && jack_port_connected(listener.port)) { // The last thing that it connects
      origin = listener.now;
    }
    if (origin && player && !log.signal_frame && play(rig, player, listener.now)) {
      log.signal_frame = listener.now;
      kill(command, rig->signal);
    }
  }
  cp_listener_close(&listener);

  origin = player ? cp_player_start_time(player) : origin;
  log.signal_frame -= origin;
  log.messages = listener.messages;
  log.n_messages = listener.n_messages;
  for (size_t i = 0; i < log.n_messages; ++i) {
    log.messages[i].frame -= origin;
  }
  return log;
}

CpRigLog cp_rig_run(const CpRig* rig) {
  CpError error;
  CpAudioFile* audio = NULL;
  CpPlayer* player = NULL;
  cp_require(!rig->audio_path || !cp_audio_file_open(rig->audio_path, 0, &audio, &error),
             error.message);
  const pid_t server = start_server(rig);
  cp_require(!audio || !cp_player_new("player", audio, &player, &error), error.message);

  const CpRigLog log = run_command(rig, player);

  cp_player_free(player);
  cp_audio_file_free(audio);
  kill(server, SIGTERM);
  waitpid(server, NULL, 0);
  return log;
}
