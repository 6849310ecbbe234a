#include "cli/live/ports.h"

#include "cli/live/status_line.h"
#include "cli/scores/sound.h"

#include <stdio.h>
#include <unistd.h>

enum {
  RETRY_US = 20000,
  MAX_ATTEMPTS = 100,
};

/// Under PipeWire, one client sees another's new port only after a moment.
static CpStatus listen_to_player(const CpLive* live, CpError* error) {
  for (int attempt = 1;; ++attempt) {
    const CpStatus status = cp_host_listen_to(live->host, cp_file_player_port(live->player), error);
    if (status == CP_OK || attempt == MAX_ATTEMPTS) {
      return status;
    }
    usleep(RETRY_US);
  }
}

static CpStatus join_player(CpLive* live, CpError* error) {
  char name[256];
  (void)snprintf(name, sizeof name, "%s-input", live->options.client_name);
  const CpStatus status = cp_file_player_join(live->player, name, error);
  if (status == CP_OK) {
    live->speakers_s = cp_file_player_use_speakers(live->player);
  }
  return status;
}

static CpStatus add_player(CpLive* live, CpError* error) {
  CpStatus status = cp_file_player_new(live->recording, &live->player, error);
  if (status == CP_OK) {
    status = join_player(live, error);
  }
  return status == CP_OK ? listen_to_player(live, error) : status;
}

CpStatus cp_ports_connect(CpLive* live, CpError* error) {
  const CpOptions* const options = &live->options;
  CpStatus status = live->recording ? add_player(live, error) : CP_OK;
  for (size_t i = 0; status == CP_OK && i < options->connect.count; ++i) {
    status = cp_host_listen_to(live->host, options->connect.items[i], error);
  }
  const CpTextList* const receivers[CP_N_OUTPUTS] = {&options->clock_to, &options->accompany_to,
                                                     &options->cues_to};
  for (CpOutput output = 0; output < CP_N_OUTPUTS; ++output) {
    for (size_t i = 0; status == CP_OK && i < receivers[output]->count; ++i) {
      status = cp_host_send_to(live->host, output, receivers[output]->items[i], error);
    }
  }
  return status
             ? status
             : cp_host_play_on(live->host, options->sound_to.items, options->sound_to.count, error);
}

void cp_ports_say_loose(const CpLive* live) {
  const CpOptions* const options = &live->options;
  const char* const name = options->client_name;
  if (!live->recording && options->connect.count == 0) {
    cp_status_line_say("connect a microphone to %s:in, or name one with --connect", name);
  }
  if (cp_live_has_sound(live) && options->sound_to.count == 0) {
    cp_status_line_say(
        "connect speakers to %s:out_left and out_right, or name them with --sound-to", name);
  }
  if (live->repertoire.followed && options->accompany_to.count == 0 &&
      !cp_sound_is_asked_for(options)) {
    cp_status_line_say("connect a synth to %s:accompaniment, or name one with --accompany-to",
                       name);
  }
  if (live->cues.has_port && options->cues_to.count == 0) {
    cp_status_line_say("connect %s:cues, or name a port with --cues-to", name);
  }
}

void cp_ports_rejoin(CpLive* live, CpServerState server) {
  if (server == CP_SERVER_IS_GONE) {
    if (live->player) {
      cp_file_player_leave(live->player);
    }
    if (!cp_host_rejoin(live->host)) {
      return;
    }
  }
  if (live->player && !cp_file_player_has_joined(live->player)) {
    (void)join_player(live, NULL);
  }
}
