#include "cli/live/live.h"

#include "base/error.h"
#include "cli/live/console.h"
#include "cli/live/cue_watch.h"
#include "cli/live/learning.h"
#include "cli/live/run_reports.h"
#include "cli/live/settings.h"
#include "cli/live/signals.h"
#include "cli/scores/following.h"
#include "cli/scores/sound.h"
#include "cli/terminal/message.h"
#include "cli/terminal/qr_code.h"
#include "io/takes/recorder_thread.h"
#include "jack_client/file_player.h"
#include "remote/link/subscriber.h"
#include "remote/web/stand.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
  CpCueWatch cues;
  CpEngineOptions settings;
  CpBacking backing;
  CpOsc* osc;
  CpOscControl* control;
  CpStand* stand;
  CpAudioFile* recording;
  int signals;

  CpHost* host;
  CpEngine* engine;
  CpOscSubscriber subscriber;
  CpLinkSubscriber link;
  CpRecorder* recorder; ///< May be NULL
  CpRecorderThread recorder_thread;
  CpSubscription* events; ///< For the status line
  CpLearning learning;
  CpRunReports* run_reports; ///< May be NULL
  CpFilePlayer* player;
  double speakers_s; ///< The follower hears a recording this long before the audience does
} Live;

static CpStatus open_recording(Live* live, CpError* error) {
  const CpOptions* const options = live->options;
  const CpRemasFile* const file = live->repertoire.scores[0]->remas;
  const char* path = options->audio_path;
  if (file && !path && options->connect.count == 0) {
    cp_message("playing the parameter file's recording; --connect names a microphone in its place");
    path = file->audio_path;
  }
  return path ? cp_audio_file_open(path, options->channel, &live->recording, error) : CP_OK;
}

/// These come first, so that a mistake in them is reported even with no server.
static CpStatus read_inputs(Live* live, CpError* error) {
  const CpOptions* const options = live->options;
  CpStatus status = cp_following_load(options, options->score_paths, options->n_scores,
                                      cp_message_left_out, &live->repertoire, error);
  if (status == CP_OK) {
    status = cp_cue_watch_init(&live->cues, options, &live->repertoire, error);
  }
  if (status == CP_OK) {
    status = cp_following_engine_options(options, &live->repertoire, &live->cues.sheet,
                                         &live->settings, error);
  }
  // Whoever names a synth of their own need not wait for ours to load.
  const bool asks_for_sound = cp_sound_is_asked_for(options);
  if (status == CP_OK && live->repertoire.followed &&
      (asks_for_sound || options->accompany_to.count == 0)) {
    status = cp_sound_load(options, &live->repertoire, asks_for_sound, &live->backing,
                           &live->settings, error);
  }
  if (status == CP_OK) {
    status = cp_following_new_osc(options, &live->repertoire, &live->osc, error);
  }
  if (status == CP_OK && options->control) {
    status = cp_osc_control_new(options->control, &live->control, error);
  }
  if (status == CP_OK && options->web) {
    status = cp_stand_new(options->web, &live->stand, error);
  }
  return status == CP_OK ? open_recording(live, error) : status;
}

static bool has_sound(const Live* live) {
  return live->settings.soundfont || live->settings.backing;
}

static CpStatus start_recorder(Live* live, CpDevice device, CpError* error) {
  char* const settings = cp_settings_for_replay(live->options, device);
  if (!settings) {
    return CP_OUT_OF_MEMORY(error);
  }
  const CpRecorderOptions options = {live->options->record_path, &live->repertoire,
                                     live->settings.follower.sample_rate, settings,
                                     has_sound(live)};
  const CpStatus status = cp_recorder_new(&options, &live->recorder, error);
  free(settings);
  return status ? status
                : cp_recorder_thread_start(&live->recorder_thread, live->recorder, live->engine,
                                           error);
}

static CpStatus start_engine(Live* live, CpError* error) {
  cp_host_fit(live->host, &live->settings);
  CpStatus status = cp_engine_new(&live->repertoire, &live->settings, &live->engine, error);
  if (status != CP_OK) {
    return status;
  }
  const CpDevice device = cp_follower_device(cp_engine_follower(live->engine));
  cp_following_announce(device, &live->repertoire);
  status = cp_report_subscribe(live->engine, &live->events, error);
  if (status == CP_OK && live->options->learns) {
    live->learning = (CpLearning){live->repertoire.rehearsals[0],
                                  .sample_rate = live->settings.follower.sample_rate};
    status = cp_learning_start(&live->learning, live->engine, error);
  }
  if (status == CP_OK) {
    status =
        cp_osc_subscriber_start(&live->subscriber, live->osc, live->engine, &live->settings, error);
  }
  if (status == CP_OK && live->stand && live->options->reports_runs) {
    status = cp_run_reports_new(live->options, &live->repertoire, live->engine,
                                live->settings.follower.sample_rate, &live->run_reports, error);
  }
  if (status == CP_OK && live->options->link) {
    status = cp_link_subscriber_start(&live->link, live->engine, &live->repertoire,
                                      live->settings.follower.sample_rate, error);
  }
  return status == CP_OK && live->options->record_path ? start_recorder(live, device, error)
                                                       : status;
}

static CpStatus open_host(Live* live, CpError* error) {
  const CpOptions* const options = live->options;
  CpStatus status = cp_host_new(options->client_name, &live->host, error);
  if (status == CP_OK) {
    status = start_engine(live, error);
  }
  const CpHostOptions settings = {.repertoire = &live->repertoire,
                                  .has_cue_port = live->cues.has_port,
                                  .has_sound_ports = has_sound(live),
                                  .is_timebase_master = options->timebase,
                                  .bpm_unit = (CpBpmUnit)options->timebase_bpm,
                                  .from_quarter = live->settings.follower.from_quarter};
  return status ? status : cp_host_open(live->host, live->engine, &settings, error);
}

/// Under PipeWire, one client sees another's new port only after a moment.
static CpStatus listen_to_player(const Live* live, CpError* error) {
  for (int attempt = 1;; ++attempt) {
    const CpStatus status = cp_host_listen_to(live->host, cp_file_player_port(live->player), error);
    if (status == CP_OK || attempt == MAX_ATTEMPTS) {
      return status;
    }
    usleep(RETRY_US);
  }
}

static CpStatus join_player(Live* live, CpError* error) {
  char name[256];
  (void)snprintf(name, sizeof name, "%s-input", live->options->client_name);
  const CpStatus status = cp_file_player_join(live->player, name, error);
  if (status == CP_OK) {
    live->speakers_s = cp_file_player_use_speakers(live->player);
  }
  return status;
}

static CpStatus add_player(Live* live, CpError* error) {
  CpStatus status = cp_file_player_new(live->recording, &live->player, error);
  if (status == CP_OK) {
    status = join_player(live, error);
  }
  return status == CP_OK ? listen_to_player(live, error) : status;
}

static CpStatus connect_ports(Live* live, CpError* error) {
  const CpOptions* const options = live->options;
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

/// Says what is left for the user to connect, and where the recording goes.
static void introduce(const Live* live) {
  const CpOptions* const options = live->options;
  const char* const name = options->client_name;
  if (!live->recording && options->connect.count == 0) {
    cp_status_line_say("connect a microphone to %s:in, or name one with --connect", name);
  }
  if (has_sound(live) && options->sound_to.count == 0) {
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
  if (live->recorder) {
    cp_status_line_say("recording to %s.wav", cp_recorder_stem(live->recorder));
  }
}

/// A recording, like a player, lets the starting note and the count go first.
static bool awaits_count(const Live* live, const CpReport* report) {
  const CpFollowerOptions* const hints = &live->settings.follower;
  const CpScore* const score = live->repertoire.scores[0];
  const CpBar* const bar = cp_score_bar_at(score, hints->from_quarter);
  const double bpm = hints->bpm > 0 ? hints->bpm : cp_score_bpm(score, hints->from_quarter);
  const double count_s =
      live->options->count_in_bars * bar->beats * 4.0 / bar->beat_type * 60 / bpm;
  return live->options->gives_note &&
         (double)report->estimate.frame / hints->sample_rate < CP_STARTING_NOTE_S + count_s;
}

/// An accompaniment plays its ending first.
static bool has_played_out(const Live* live, const CpReport* report) {
  return live->player && cp_file_player_is_done(live->player) &&
         !(live->repertoire.followed && report->phase.rolling);
}

static void poll_host(const Live* live) {
  cp_host_poll(live->host, live->options->offset_ms / 1000 - live->speakers_s);
}

/// What fails is tried again the next time. The host restores the connections.
static void rejoin(Live* live, CpServerState server) {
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

static CpStatus update(const Live* live, CpReport* report, CpError* error) {
  cp_report_read(report, live->events);
  cp_learning_poll(&live->learning);
  cp_run_reports_poll(live->run_reports, live->stand);
  report->host = cp_host_status(live->host);
  report->recording_fault = cp_recorder_thread_fault(&live->recorder_thread);
  return cp_engine_status(live->engine, &report->engine, error);
}

static CpStatus open_stand(const Live* live, const CpCommandHandler* handler, CpError* error) {
  const CpStatus status =
      cp_stand_start(live->stand, handler, live->settings.follower.sample_rate, error);
  if (status == CP_OK) {
    cp_status_line_say("the music stand is at %s", cp_stand_address(live->stand));
    if (cp_stand_is_on_network(live->stand)) {
      cp_qr_code_print(cp_stand_address(live->stand), stderr);
    }
  }
  return status;
}

static CpStatus run(Live* live, CpError* error) {
  const CpOptions* const options = live->options;
  CpConsole console = {
      .handler = {live->engine, &live->repertoire, basename(options->score_paths[0]),
                  options->count_in_bars, options->gives_note},
      .host = live->host,
      .line = {.repertoire = &live->repertoire, .sample_rate = live->settings.follower.sample_rate},
      .signals = live->signals,
      .control = live->control};
  poll_host(live);
  cp_following_begin(options, &live->repertoire, live->engine);

  CpReport report = {.engine.size = sizeof report.engine, .peak_db = -INFINITY};
  CpStatus status = live->stand ? open_stand(live, &console.handler, error) : CP_OK;
  for (bool goes_on = status == CP_OK; goes_on;) {
    status = update(live, &report, error);
    if (status == CP_OK) {
      cp_console_show(&console, &report);
      status = live->player && !awaits_count(live, &report)
                   ? cp_file_player_feed(live->player, error)
                   : CP_OK;
    }
    goes_on = status == CP_OK && !has_played_out(live, &report) && cp_console_serve(&console);
    if (goes_on) {
      cp_cue_watch_poll(&live->cues, live->engine);
      rejoin(live, report.host.server);
      poll_host(live);
    }
  }
  cp_console_finish(&console);
  return status;
}

/// Each feeds those after it, so they end in this order. A slow disk gets all the time that it
/// needs, but one that hangs must not trap the user.
static void stop(Live* live) {
  cp_signals_set_deadline(SERVER_PATIENCE_S);
  cp_run_reports_free(live->run_reports);
  cp_stand_free(live->stand);
  cp_host_free(live->host);
  cp_file_player_free(live->player);
  cp_signals_set_deadline(0);
  cp_signals_let_through(live->signals, true);
  cp_engine_stop(live->engine);
  cp_osc_subscriber_stop(&live->subscriber);
  cp_link_subscriber_stop(&live->link);
  cp_recorder_thread_stop(&live->recorder_thread);
  cp_signals_let_through(live->signals, false);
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
  Live live = {.options = options, .signals = -1};
  CpStatus status = read_inputs(&live, error);
  if (status == CP_OK) {
    status = cp_signals_hold(&live.signals, error);
  }
  if (status == CP_OK) {
    status = open_host(&live, error);
  }
  if (status == CP_OK) {
    status = connect_ports(&live, error);
  }
  const bool begins = status == CP_OK;
  if (begins) {
    introduce(&live);
    status = run(&live, error);
  }
  stop(&live);
  status = status ? status : cp_learning_finish(&live.learning, options->rehearsals_path, error);
  CpEngineStatus last = {.size = sizeof last};
  if (live.engine) {
    (void)cp_engine_status(live.engine, &last, NULL);
  }
  const bool has_lost_gpu = last.gpu_fault != NULL;
  cp_recorder_free(live.recorder, begins);
  cp_engine_free(live.engine);
  cp_backing_clear(&live.backing);

  if (live.signals >= 0) {
    close(live.signals);
  }
  cp_audio_file_free(live.recording);
  cp_osc_control_free(live.control);
  cp_osc_free(live.osc);
  if (has_lost_gpu) {
    leave_at_once(status, error);
  }
  cp_cue_sheet_clear(&live.cues.sheet);
  cp_repertoire_clear(&live.repertoire);
  return status;
}
