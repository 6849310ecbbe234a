#include "cli/live.h"

#include "cli/following.h"
#include "cli/message.h"
#include "cli/status_line.h"
#include "jack_client/player.h"
#include "jack_client/stage.h"

#include <signal.h>
#include <stdio.h>

static const struct timespec REFRESH = {.tv_nsec = 100000000};

typedef struct {
  CpRepertoire repertoire;
  CpOsc* osc;
  CpAudioFile* recording;
  CpStage* stage;
  CpFollower* follower;
  CpConductor* conductor;
  CpPlayer* player;
  double offset_s; ///< Added to the clock's lead
} Show;

/// Holds back the signals that end the show, in every later thread too, so that Stop goes first.
static sigset_t block_signals(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGHUP);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
  return signals;
}

static CpStatus open_recording(Show* show, const CpOptions* options, CpError* error) {
  const CpRemasFile* const file = show->repertoire.scores[0]->remas;
  const char* path = options->audio_path;
  if (file && !path && options->connect.count == 0) {
    cp_message("playing the parameter file's recording; --connect names a microphone in its place");
    path = file->audio_path;
  }
  return path ? cp_audio_file_open(path, options->channel, &show->recording, error) : CP_OK;
}

/// These come first, so that a mistake in them is reported even with no server.
static CpStatus read_inputs(Show* show, const CpOptions* options, CpError* error) {
  CpStatus status = cp_repertoire_load(options->score_paths, options->n_scores, cp_message_left_out,
                                       &show->repertoire, error);
  if (status == CP_OK) {
    status = cp_following_new_osc(options, &show->repertoire, &show->osc, error);
  }
  return status == CP_OK ? open_recording(show, options, error) : status;
}

static CpStatus open_stage(Show* show, const CpOptions* options, CpError* error) {
  CpStatus status = cp_stage_new(options->client_name, &show->stage, error);
  if (status) {
    return status;
  }
  const int rate = cp_stage_sample_rate(show->stage);
  status = cp_following_new_conductor(options, &show->repertoire, rate, &show->conductor, error);
  if (status == CP_OK) {
    status = cp_following_new_follower(options, &show->repertoire, rate, options->device,
                                       &show->follower, error);
  }
  if (status == CP_OK) {
    cp_following_announce(cp_follower_device(show->follower), &show->repertoire);
    status = cp_stage_open(show->stage, show->follower, show->conductor, show->osc, error);
  }
  return status;
}

static CpStatus add_player(Show* show, const char* client_name, CpError* error) {
  char name[256];
  (void)snprintf(name, sizeof name, "%s-input", client_name);
  const CpStatus status = cp_player_new(name, show->recording, &show->player, error);
  if (status) {
    return status;
  }
  // The follower hears a recording before the audience does.
  show->offset_s -=
      (double)cp_player_use_speakers(show->player) / cp_stage_sample_rate(show->stage);
  return cp_stage_listen_to(show->stage, cp_player_port(show->player), error);
}

static CpStatus connect_ports(Show* show, const CpOptions* options, CpError* error) {
  CpStatus status = show->recording ? add_player(show, options->client_name, error) : CP_OK;
  for (size_t i = 0; status == CP_OK && i < options->connect.count; ++i) {
    status = cp_stage_listen_to(show->stage, options->connect.items[i], error);
  }
  for (size_t i = 0; status == CP_OK && i < options->clock_to.count; ++i) {
    status = cp_stage_clock_to(show->stage, options->clock_to.items[i], error);
  }
  if (status == CP_OK && !show->recording && options->connect.count == 0) {
    fprintf(stderr, "collaparte: connect a microphone to %s:in, or name one with --connect\n",
            options->client_name);
  }
  return status;
}

static CpStatus perform(Show* show, const sigset_t* signals, CpError* error) {
  CpStatusLine line = cp_status_line_start(&show->repertoire, cp_stage_sample_rate(show->stage));
  CpStageReport report;
  CpStatus status = CP_OK;
  while ((status = cp_stage_look(show->stage, &report, error)) == CP_OK) {
    cp_stage_update_lead(show->stage, show->offset_s);
    cp_status_line_show(&line, &report);
    if (show->player) {
      status = cp_player_feed(show->player, error);
      if (status || cp_player_is_done(show->player)) {
        break;
      }
    }
    if (sigtimedwait(signals, NULL, &REFRESH) > 0) {
      break;
    }
  }
  cp_status_line_finish(&line, &report);
  return status;
}

CpStatus cp_live_command(const CpOptions* options, CpError* error) {
  Show show = {.offset_s = options->offset_ms / 1000};
  CpStatus status = read_inputs(&show, options, error);
  const sigset_t signals = block_signals();
  if (status == CP_OK) {
    status = open_stage(&show, options, error);
  }
  if (status == CP_OK) {
    status = connect_ports(&show, options, error);
  }
  if (status == CP_OK) {
    status = perform(&show, &signals, error);
  }
  cp_stage_free(show.stage);
  cp_player_free(show.player);
  cp_conductor_free(show.conductor);
  cp_follower_free(show.follower);
  cp_audio_file_free(show.recording);
  cp_osc_free(show.osc);
  cp_repertoire_clear(&show.repertoire);
  return status;
}
