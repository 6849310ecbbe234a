#include "tests/jack_client/rig.h"

#include "tests/support/require.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
  MAX_WORDS = 64,
  MAX_WAIT_S = 30,
  RETRY_US = 20000,
  MAX_ATTEMPTS = 500,
};

void cp_rig_open(CpRig* rig, int sample_rate, int period_frames) {
  *rig = (CpRig){0};
  (void)snprintf(rig->name, sizeof rig->name, "collaparte-%d", getpid());
  cp_listener_open(&rig->listener);
  cp_rig_start_server(rig, sample_rate, period_frames);
}

static void join_player(const CpRig* rig) {
  char name[32];
  CpError error;
  (void)snprintf(name, sizeof name, "player-%d", getpid());
  cp_require(cp_file_player_join(rig->player, name, &error) == CP_OK, error.message);
}

static void signal_command(const CpRig* rig, int signal) {
  if (rig->command) {
    kill(rig->command, signal);
  }
}

/// The command waits its turn, since jack2's graph can stall if one client opens as another closes.
void cp_rig_start_server(CpRig* rig, int sample_rate, int period_frames) {
  signal_command(rig, SIGSTOP);
  rig->sample_rate = sample_rate;
  cp_server_start(&rig->server, sample_rate, period_frames);
  cp_listener_join(&rig->listener);
  if (rig->player) {
    join_player(rig);
  }
  signal_command(rig, SIGCONT);
}

void cp_rig_stop_server(CpRig* rig, int signal) {
  cp_server_stop(&rig->server, signal);
  cp_listener_leave(&rig->listener);
  if (rig->player) {
    cp_file_player_leave(rig->player);
  }
}

static void remove_player(CpRig* rig) {
  cp_file_player_free(rig->player);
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
  if (*rig->name) {
    remove_player(rig);
    cp_listener_close(&rig->listener);
    cp_server_close(&rig->server);
  }
  *rig = (CpRig){0};
}

static void pass_moment(CpRig* rig) {
  cp_listener_collect(&rig->listener);
  if (rig->command && cp_has_exited(rig->command, &rig->exit_status)) {
    rig->command = 0;
  }
  CpError error;
  cp_require(!rig->player || cp_file_player_feed(rig->player, &error) == CP_OK, error.message);
}

void cp_rig_idle(CpRig* rig, time_t* since, const char* awaited) {
  *since = *since ? *since : time(NULL);
  if (time(NULL) - *since > MAX_WAIT_S) {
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
  for (time_t since = 0; rig->command && !jack_port_connected(rig->listener.clock);) {
    cp_rig_idle(rig, &since, "the clock's connection");
  }
}

static void add_player(CpRig* rig, const char* path) {
  remove_player(rig);
  CpError error;
  cp_require(!cp_audio_file_open(path, 0, &rig->audio, &error) &&
                 !cp_file_player_new(rig->audio, &rig->player, &error),
             error.message);
  join_player(rig);
  char input[64];
  (void)snprintf(input, sizeof input, "%s:in", rig->name);
  for (int attempt = 1; rig->command; ++attempt, usleep(RETRY_US)) { // PipeWire needs a moment
    const int failure = jack_connect(rig->listener.client, cp_file_player_port(rig->player), input);
    if (failure == 0 || failure == EEXIST) {
      break;
    }
    cp_require(attempt < MAX_ATTEMPTS, "cannot connect the player");
  }
}

void cp_rig_play(CpRig* rig, const char* path, double seconds) {
  if (path) {
    add_player(rig, path);
  }
  for (bool is_done = false; rig->command && !is_done;) {
    pass_moment(rig);
    rig->origin = cp_file_player_start_time(rig->player);
    const double played_s = (double)(rig->listener.now - rig->origin) / rig->sample_rate;
    is_done =
        cp_file_player_is_done(rig->player) || (seconds > 0 && rig->origin && played_s >= seconds);
  }
}

void cp_rig_await(CpRig* rig, const char* name, int count) {
  for (time_t since = 0; cp_log_count(&rig->listener.log, name) < count;) {
    cp_rig_idle(rig, &since, name);
  }
}

void cp_rig_rest(CpRig* rig, double seconds) {
  const double end = rig->listener.now + seconds * rig->sample_rate;
  for (time_t since = 0; rig->listener.now < end;) {
    cp_rig_idle(rig, &since, "the server's clock");
  }
}

void cp_rig_connect(CpRig* rig, const jack_port_t* port, const char* other) {
  for (time_t since = 0; cp_graph_connect(rig->listener.client, port, other, NULL) != CP_OK;) {
    usleep(RETRY_US);
    cp_rig_idle(rig, &since, other);
  }
}

int cp_rig_end(CpRig* rig, int signal) {
  rig->signal_frame = rig->listener.now - rig->origin;
  signal_command(rig, signal);
  for (time_t since = 0; rig->command;) {
    cp_rig_idle(rig, &since, "the command's exit");
  }
  cp_listener_collect(&rig->listener);
  for (size_t i = 0; i < rig->listener.log.n_messages; ++i) {
    rig->listener.log.messages[i].frame -= rig->origin;
  }
  return rig->exit_status;
}
