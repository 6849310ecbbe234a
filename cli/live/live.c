#include "cli/live/live.h"

#include "base/error.h"
#include "cli/live/console.h"
#include "cli/live/notices.h"
#include "cli/live/ports.h"
#include "cli/live/settings.h"
#include "cli/live/signals.h"
#include "cli/scores/following.h"
#include "cli/scores/sound.h"
#include "cli/terminal/message.h"
#include "cli/terminal/qr_code.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  SERVER_PATIENCE_S = 6
};

static CpStatus open_recording(CpLive* live, CpError* error) {
  const CpOptions* const options = &live->options;
  const CpRemasFile* const file = live->repertoire.scores[0]->remas;
  const char* path = options->audio_path;
  if (file && !path && options->connect.count == 0) {
    cp_message("playing the parameter file's recording; --connect names a microphone in its place");
    path = file->audio_path;
  }
  return path ? cp_audio_file_open(path, options->channel, &live->recording, error) : CP_OK;
}

/// These come first, so that a mistake in them is reported even with no server.
static CpStatus read_inputs(CpLive* live, CpError* error) {
  const CpOptions* const options = &live->options;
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

static CpStatus start_recorder(CpLive* live, CpDevice device, CpError* error) {
  char* const settings = cp_settings_for_replay(&live->options, device);
  if (!settings) {
    return CP_OUT_OF_MEMORY(error);
  }
  const CpRecorderOptions options = {live->options.record_path, &live->repertoire,
                                     live->settings.follower.sample_rate, settings,
                                     cp_live_has_sound(live)};
  const CpStatus status = cp_recorder_new(&options, &live->recorder, error);
  free(settings);
  return status ? status
                : cp_recorder_thread_start(&live->recorder_thread, live->recorder, live->engine,
                                           error);
}

static CpStatus start_engine(CpLive* live, CpError* error) {
  if (live->options.learns && live->options.rehearsals_path) {
    live->learning.path = live->options.rehearsals_path;
  } else if (live->options.learns) {
    cp_learning_recall(&live->learning, &live->repertoire);
  }
  const CpCueSheet* const cues = &live->cues.sheet; // They may have been reloaded
  live->settings.cues = cues->cues;
  live->settings.cue_states = cues->states;
  live->settings.n_cues = cues->count;
  CpStatus status = cp_engine_new(&live->repertoire, &live->settings, &live->engine, error);
  if (status != CP_OK) {
    return status;
  }
  const CpDevice device = cp_follower_device(cp_engine_follower(live->engine));
  cp_following_announce(device, &live->repertoire);
  status = cp_report_subscribe(live->engine, &live->events, error);
  if (status == CP_OK) {
    status = cp_learning_start(&live->learning, &live->repertoire, live->engine,
                               live->settings.follower.sample_rate, error);
  }
  if (status == CP_OK) {
    status =
        cp_osc_subscriber_start(&live->subscriber, live->osc, live->engine, &live->settings, error);
  }
  if (status == CP_OK && live->stand && live->options.reports_runs) {
    status = cp_run_reports_new(&live->options, &live->repertoire, live->engine,
                                live->settings.follower.sample_rate, &live->run_reports, error);
  }
  if (status == CP_OK && live->options.link) {
    status = cp_link_subscriber_start(&live->link, live->engine, &live->repertoire,
                                      live->settings.follower.sample_rate, error);
  }
  return status == CP_OK && live->options.record_path ? start_recorder(live, device, error)
                                                      : status;
}

static CpHostOptions host_options(const CpLive* live) {
  const CpOptions* const options = &live->options;
  return (CpHostOptions){.repertoire = &live->repertoire,
                         .has_cue_port = live->cues.has_port,
                         .has_sound_ports = cp_live_has_sound(live),
                         .is_timebase_master = options->timebase,
                         .bpm_unit = (CpBpmUnit)options->timebase_bpm,
                         .from_quarter = live->settings.follower.from_quarter};
}

static CpStatus open_host(CpLive* live, CpError* error) {
  CpStatus status = cp_host_new(live->options.client_name, &live->host, error);
  if (status == CP_OK) {
    cp_host_fit(live->host, &live->settings);
    status = start_engine(live, error);
  }
  const CpHostOptions settings = host_options(live);
  return status ? status : cp_host_open(live->host, live->engine, &settings, error);
}

/// A recording, like a player, lets the starting note and the count go first.
static bool awaits_count(const CpLive* live, const CpReport* report) {
  const CpFollowerOptions* const hints = &live->settings.follower;
  const CpScore* const score = live->repertoire.scores[0];
  const CpBar* const bar = cp_score_bar_at(score, hints->from_quarter);
  const double bpm = report->engine.tempo_scale * cp_score_bpm(score, hints->from_quarter);
  const double count_s = live->options.count_in_bars * bar->beats * 4.0 / bar->beat_type * 60 / bpm;
  return live->options.gives_note && !live->part &&
         (double)report->estimate.frame / hints->sample_rate < CP_STARTING_NOTE_S + count_s;
}

/// An accompaniment plays its ending first.
static bool has_played_out(const CpLive* live, const CpReport* report) {
  return live->player && cp_file_player_is_done(live->player) &&
         !(live->repertoire.followed && report->phase.rolling);
}

static void poll_host(const CpLive* live) {
  cp_host_poll(live->host, live->options.offset_ms / 1000 - live->speakers_s);
}

static CpStatus update(CpLive* live, CpReport* report, CpError* error) {
  cp_report_read(report, live->events);
  cp_learning_poll(&live->learning);
  cp_run_reports_poll(live->run_reports, live->stand);
  report->host = cp_host_status(live->host);
  if (live->stand) {
    cp_stand_expect_keyboard(live->stand, report->host.has_midi_input && !report->host.has_input);
  }
  report->recording_fault = cp_recorder_thread_fault(&live->recorder_thread);
  return cp_engine_status(live->engine, &report->engine, error);
}

static CpStatus open_stand(const CpLive* live, const CpCommandHandler* handler, CpError* error) {
  const CpStatus status =
      cp_stand_start(live->stand, handler, live->settings.follower.sample_rate, error);
  if (status == CP_OK && !live->part) {
    cp_status_line_say("the music stand is at %s", cp_stand_address(live->stand));
    if (cp_stand_is_on_network(live->stand)) {
      cp_qr_code_print(cp_stand_address(live->stand), stderr);
    }
  }
  return status;
}

/// Goes on until the end, or until it `changes_part`.
static CpStatus run(CpLive* live, bool* changes_part, CpError* error) {
  const CpOptions* const options = &live->options;
  CpConsole console = {
      .handler = {live->engine, &live->repertoire, basename(options->score_paths[0]),
                  options->count_in_bars, options->gives_note,
                  live->settings.backing ? NULL : &live->wanted_part},
      .host = live->host,
      .line = {.repertoire = &live->repertoire, .sample_rate = live->settings.follower.sample_rate},
      .signals = live->signals,
      .control = live->control};
  if (live->recorder) {
    cp_status_line_say("recording to %s.wav", cp_recorder_stem(live->recorder));
  }
  poll_host(live);
  if (!live->part) {
    cp_following_begin(options, &live->repertoire, live->engine);
  }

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
    *changes_part = goes_on && live->wanted_part && report.host.server == CP_SERVER_RUNS;
    goes_on &= !*changes_part;
    if (goes_on) {
      cp_cue_watch_poll(&live->cues, live->engine);
      cp_ports_rejoin(live, report.host.server);
      poll_host(live);
    }
  }
  cp_console_finish(&console);
  if (cp_live_has_sound(live) && !live->settings.backing && report.estimate.state != CP_WAITING) {
    cp_notices_suggest_tuning(&report.findings, options->tuning_hz);
  }
  return status;
}

/// Ends the engine and all that reads it. Each feeds those after it, so they end in this order. A
/// slow disk gets all the time that it needs, but one that hangs must not trap the user.
static CpStatus end_engine(CpLive* live, bool keeps_take, CpEngineStatus* last, CpError* error) {
  cp_signals_set_deadline(SERVER_PATIENCE_S);
  cp_run_reports_free(live->run_reports);
  cp_stand_stop(live->stand);
  cp_host_leave(live->host);
  cp_signals_set_deadline(0);
  cp_signals_let_through(live->signals, true);
  cp_engine_stop(live->engine);
  cp_osc_subscriber_stop(&live->subscriber);
  cp_link_subscriber_stop(&live->link);
  cp_recorder_thread_stop(&live->recorder_thread);
  cp_signals_let_through(live->signals, false);
  const CpStatus status = cp_learning_finish(&live->learning, error);
  if (live->engine) {
    (void)cp_engine_status(live->engine, last, NULL);
  }
  cp_recorder_free(live->recorder, keeps_take);
  cp_engine_free(live->engine);
  cp_osc_free(live->osc);
  memset(&live->engine, 0, sizeof *live - offsetof(CpLive, engine));
  return status;
}

/// The rehearsals of --rehearsals are of the old part, so they are dropped.
static CpStatus follow_wanted_part(CpLive* live, CpError* error) {
  CpOptions* const options = &live->options;
  free(live->part);
  live->part = atomic_exchange(&live->wanted_part, NULL);
  options->follow = (CpTextList){{live->part}, 1};
  options->learns &= !options->rehearsals_path;
  options->rehearsals_path = NULL;
  cp_repertoire_drop_rehearsals(&live->repertoire);
  cp_repertoire_unfollow(&live->repertoire);
  const CpStatus status = cp_repertoire_follow(&live->repertoire, options->follow.items, 1, error);
  return status ? status : cp_following_new_osc(options, &live->repertoire, &live->osc, error);
}

/// Waits at the last place that was gone to, with the settings that the old engine had.
static void carry_over(const CpLive* live, const CpEngineStatus* old) {
  const bool stays = old->located_piece == old->piece;
  const CpCommand commands[] = {
      {CP_COMMAND_LOCATE, .piece = old->piece, .quarter = stays ? old->located_quarter : 0},
      {CP_COMMAND_VOLUME, .volume_db = old->volume_db},
      {CP_COMMAND_TEMPO, .tempo_scale = old->tempo_scale == 1 ? 0 : old->tempo_scale},
      {CP_COMMAND_LOOP,
       .loop = {old->loop_from_quarter, old->loop_to_quarter, live->options.count_in_bars}},
      {CP_COMMAND_GUIDE, .has_guide = old->has_guide},
      {CP_COMMAND_LEAD_IN, .lead_in_bars = old->lead_in_bars},
      {.kind = old->is_held ? CP_COMMAND_HOLD : CP_COMMAND_RESUME}};
  for (size_t i = 0; i < sizeof commands / sizeof *commands; ++i) {
    cp_engine_command(live->engine, &commands[i]);
  }
}

static CpStatus change_part(CpLive* live, CpError* error) {
  CpEngineStatus old = {.size = sizeof old};
  CpStatus status = end_engine(live, true, &old, error);
  status = status ? status : follow_wanted_part(live, error);
  status = status ? status : start_engine(live, error);
  if (status != CP_OK) {
    return status;
  }
  carry_over(live, &old);
  const CpHostOptions settings = host_options(live);
  return cp_host_return(live->host, live->engine, &settings, error);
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
  CpLive live = {.options = *options, .signals = -1};
  CpStatus status = read_inputs(&live, error);
  status = status ? status : cp_signals_hold(&live.signals, error);
  status = status ? status : open_host(&live, error);
  status = status ? status : cp_ports_connect(&live, error);
  const bool begins = status == CP_OK;
  if (begins) {
    cp_ports_say_loose(&live);
  }
  for (bool changes_part = true; status == CP_OK && changes_part;) {
    status = run(&live, &changes_part, error);
    status = status == CP_OK && changes_part ? change_part(&live, error) : status;
  }
  CpEngineStatus last = {.size = sizeof last};
  const CpStatus ending = end_engine(&live, begins, &last, status ? NULL : error);
  status = status ? status : ending;

  cp_signals_set_deadline(SERVER_PATIENCE_S);
  cp_stand_free(live.stand);
  cp_host_free(live.host);
  cp_file_player_free(live.player);
  cp_signals_set_deadline(0);
  if (live.signals >= 0) {
    close(live.signals);
  }
  cp_backing_clear(&live.backing);
  cp_audio_file_free(live.recording);
  cp_osc_control_free(live.control);
  if (last.gpu_fault) {
    leave_at_once(status, error);
  }
  free(live.part);
  free(live.wanted_part);
  cp_cue_sheet_clear(&live.cues.sheet);
  cp_repertoire_clear(&live.repertoire);
  return status;
}
