#include "cli/live/live.h"

#include "base/error.h"
#include "cli/live/cast.h"
#include "cli/live/console.h"
#include "cli/live/signals.h"
#include "cli/scores/following.h"
#include "cli/terminal/message.h"
#include "jack_client/player.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  RETRY_US = 20000,
  MAX_ATTEMPTS = 100,
  SERVER_PATIENCE_S = 6,
};

typedef struct {
  const CpOptions* options;

  // What needs no server.
  CpRepertoire repertoire;
  double from_quarter;
  CpCueSheet cues;
  CpOsc* osc;
  CpOscControl* control;
  CpAudioFile* recording;
  int signals;

  CpStage* stage;
  CpCast cast;
  CpFilePlayer* player;
  double speakers_s; ///< The follower hears a recording this long before the audience does
} Show;

static CpStatus open_recording(Show* show, CpError* error) {
  const CpOptions* const options = show->options;
  const CpRemasFile* const file = show->repertoire.scores[0]->remas;
  const char* path = options->audio_path;
  if (file && !path && options->connect.count == 0) {
    cp_message("playing the parameter file's recording; --connect names a microphone in its place");
    path = file->audio_path;
  }
  return path ? cp_audio_file_open(path, options->channel, &show->recording, error) : CP_OK;
}

/// These come first, so that a mistake in them is reported even with no server.
static CpStatus read_inputs(Show* show, CpError* error) {
  const CpOptions* const options = show->options;
  CpStatus status = cp_following_load(options, options->score_paths, options->n_scores,
                                      cp_message_left_out, &show->repertoire, error);
  if (status == CP_OK) {
    status = cp_following_find_start(options, &show->repertoire, &show->from_quarter, error);
  }
  if (status == CP_OK) {
    status = cp_following_load_cues(options, &show->repertoire, &show->cues, error);
  }
  if (status == CP_OK) {
    status = cp_following_new_osc(options, &show->repertoire, &show->osc, error);
  }
  if (status == CP_OK && options->control) {
    status = cp_osc_control_new(options->control, &show->control, error);
  }
  return status == CP_OK ? open_recording(show, error) : status;
}

static CpStatus open_stage(Show* show, CpError* error) {
  const CpOptions* const options = show->options;
  CpStatus status = cp_stage_new(options->client_name, &show->stage, error);
  if (status == CP_OK) {
    status = cp_cast_make(options, &show->repertoire, &show->cues,
                          cp_stage_sample_rate(show->stage), &show->cast, error);
  }
  if (status != CP_OK) {
    return status;
  }
  const CpStageOptions settings = {.repertoire = &show->repertoire,
                                   .osc = show->osc,
                                   .has_cue_port = show->cues.n_midi || options->cues_to.count,
                                   .is_timebase_master = options->timebase,
                                   .bpm_unit = (CpBpmUnit)options->timebase_bpm,
                                   .from_quarter = show->from_quarter};
  return cp_stage_open(show->stage, &show->cast, &settings, error);
}

/// Under PipeWire, one client sees another's new port only after a moment.
static CpStatus listen_to_player(const Show* show, CpError* error) {
  for (int attempt = 1;; ++attempt) {
    const CpStatus status =
        cp_stage_listen_to(show->stage, cp_file_player_port(show->player), error);
    if (status == CP_OK || attempt == MAX_ATTEMPTS) {
      return status;
    }
    usleep(RETRY_US);
  }
}

static CpStatus join_player(Show* show, CpError* error) {
  char name[256];
  (void)snprintf(name, sizeof name, "%s-input", show->options->client_name);
  const CpStatus status = cp_file_player_join(show->player, name, error);
  if (status == CP_OK) {
    show->speakers_s = cp_file_player_use_speakers(show->player);
  }
  return status;
}

static CpStatus add_player(Show* show, CpError* error) {
  CpStatus status = cp_file_player_new(show->recording, &show->player, error);
  if (status == CP_OK) {
    status = join_player(show, error);
  }
  return status == CP_OK ? listen_to_player(show, error) : status;
}

static CpStatus connect_ports(Show* show, CpError* error) {
  const CpOptions* const options = show->options;
  CpStatus status = show->recording ? add_player(show, error) : CP_OK;
  for (size_t i = 0; status == CP_OK && i < options->connect.count; ++i) {
    status = cp_stage_listen_to(show->stage, options->connect.items[i], error);
  }
  const CpTextList* const receivers[CP_N_OUTLETS] = {&options->clock_to, &options->accompany_to,
                                                     &options->cues_to};
  for (CpOutletKind outlet = 0; outlet < CP_N_OUTLETS; ++outlet) {
    for (size_t i = 0; status == CP_OK && i < receivers[outlet]->count; ++i) {
      status = cp_stage_send_to(show->stage, outlet, receivers[outlet]->items[i], error);
    }
  }
  return status;
}

/// Says what is left for the user to connect, and where the recording goes.
static void introduce(const Show* show) {
  const CpOptions* const options = show->options;
  const char* const name = options->client_name;
  if (!show->recording && options->connect.count == 0) {
    cp_status_line_say("connect a microphone to %s:in, or name one with --connect", name);
  }
  if (show->cast.accompanist && options->accompany_to.count == 0) {
    cp_status_line_say("connect a synth to %s:accompaniment, or name one with --accompany-to",
                       name);
  }
  if (show->cues.n_midi && options->cues_to.count == 0) {
    cp_status_line_say("connect %s:cues, or name a port with --cues-to", name);
  }
  if (show->cast.recorder) {
    cp_status_line_say("recording to %s.wav", cp_recorder_stem(show->cast.recorder));
  }
}

/// An accompaniment plays its ending first.
static bool has_played_out(const Show* show, const CpStageReport* report) {
  return show->player && cp_file_player_is_done(show->player) &&
         !(show->cast.accompanist && report->progress.phase.rolling);
}

static void tend(const Show* show) {
  cp_stage_tend(show->stage, show->options->offset_ms / 1000 - show->speakers_s);
}

/// What fails is tried again the next time. The stage restores the connections.
static void rejoin(Show* show, CpServerState server) {
  if (server == CP_SERVER_IS_GONE) {
    if (show->player) {
      cp_file_player_leave(show->player);
    }
    if (!cp_stage_rejoin(show->stage)) {
      return;
    }
  }
  if (show->player && !cp_file_player_has_joined(show->player)) {
    (void)join_player(show, NULL);
  }
}

static CpStatus perform(Show* show, CpError* error) {
  CpConsole console = {
      .director = {.options = show->options,
                   .repertoire = &show->repertoire,
                   .stage = show->stage,
                   .from_quarter = show->from_quarter},
      .line = {.repertoire = &show->repertoire, .sample_rate = cp_stage_sample_rate(show->stage)},
      .signals = show->signals,
      .control = show->control};
  tend(show);
  cp_director_begin(&console.director);

  CpStatus status = CP_OK;
  for (bool goes_on = true; goes_on;) {
    CpStageReport report;
    status = cp_stage_look(show->stage, &report, error);
    if (status == CP_OK) {
      cp_console_show(&console, &report);
      status = show->player ? cp_file_player_feed(show->player, error) : CP_OK;
    }
    goes_on = status == CP_OK && !has_played_out(show, &report) && cp_console_serve(&console);
    if (goes_on) {
      rejoin(show, report.server);
      tend(show);
    }
  }
  cp_console_finish(&console);
  return status;
}

/// A slow disk gets all the time that it needs, but one that hangs must not trap the user.
static void close_stage(const Show* show) {
  cp_signals_set_deadline(SERVER_PATIENCE_S);
  cp_stage_leave(show->stage);
  cp_file_player_free(show->player);
  cp_signals_set_deadline(0);
  cp_signals_let_through(show->signals, true);
  cp_stage_free(show->stage);
  cp_signals_let_through(show->signals, false);
}

/// A thread that is stuck in the GPU's driver may yet read the scores, and CUDA's exit handlers
/// would wait for it.
static _Noreturn void leave_at_once(CpStatus status, const CpError* error) {
  if (status != CP_OK) {
    cp_message(error->message);
  }
  _exit(status == CP_OK ? EXIT_SUCCESS : EXIT_FAILURE);
}

CpStatus cp_live_command(const CpOptions* options, CpError* error) {
  Show show = {.options = options, .signals = -1};
  CpStatus status = read_inputs(&show, error);
  if (status == CP_OK) {
    status = cp_signals_hold(&show.signals, error);
  }
  if (status == CP_OK) {
    status = open_stage(&show, error);
  }
  if (status == CP_OK) {
    status = connect_ports(&show, error);
  }
  const bool begins = status == CP_OK;
  if (begins) {
    introduce(&show);
    status = perform(&show, error);
  }
  close_stage(&show);
  const bool has_lost_gpu = show.cast.relay && cp_relay_fault(show.cast.relay);
  cp_cast_clear(&show.cast, begins);

  if (show.signals >= 0) {
    close(show.signals);
  }
  cp_audio_file_free(show.recording);
  cp_osc_control_free(show.control);
  cp_osc_free(show.osc);
  if (has_lost_gpu) {
    leave_at_once(status, error);
  }
  cp_cue_sheet_clear(&show.cues);
  cp_repertoire_clear(&show.repertoire);
  return status;
}
