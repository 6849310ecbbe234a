#include "cli/scores/following.h"

#include "base/error.h"
#include "cli/options/advice.h"
#include "cli/options/trigger.h"
#include "cli/scores/sound.h"
#include "cli/terminal/message.h"
#include "io/takes/rehearsals_file.h"
#include "remote/practice.h"

#include <math.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>

CpStatus cp_following_load(const CpOptions* options, const char* const* paths, size_t n_paths,
                           CpOnProblem* on_problem, CpRepertoire* repertoire, CpError* error) {
  CpStatus status = cp_repertoire_load(paths, n_paths, on_problem, repertoire, error);
  if (status == CP_ERR_FORMAT) {
    cp_advise_on_scores(options, paths, n_paths, error);
  }
  if (status == CP_OK) {
    status = cp_repertoire_follow(repertoire, options->follow.items, options->follow.count, error);
  }
  if (status == CP_OK && options->rehearsals_path) {
    status = cp_rehearsals_file_load(options->rehearsals_path, options->learns, repertoire, error);
  }
  if (status == CP_OK && !options->list_path) {
    cp_advise_on_parts(options, repertoire);
  }
  return status;
}

CpStatus cp_following_find_start(const CpOptions* options, const CpRepertoire* repertoire,
                                 double* quarter, CpError* error) {
  const CpScore* const score = repertoire->scores[0];
  CpLoop loop = {0};
  const CpStatus status = options->loop ? cp_find_loop(score, options->loop, &loop, error) : CP_OK;
  *quarter = loop.from_quarter;
  return status == CP_OK && options->from
             ? cp_score_find_place(score, options->from, quarter, error)
             : status;
}

CpStatus cp_following_engine_options(const CpOptions* options, const CpRepertoire* repertoire,
                                     const CpCueSheet* cues, CpEngineOptions* engine,
                                     CpError* error) {
  *engine = (CpEngineOptions){
      .size = sizeof *engine,
      .smoothness = options->smoothness,
      .cues = cues->cues,
      .n_cues = cues->count,
      .cue_states = cues->states,
      .count_in_bars = options->count_in_bars,
      .has_idle_ticks = options->idle_ticks,
      .follower = {.device = options->device,
                   .tuning_hz = options->tuning_hz,
                   .transpose = options->transpose,
                   .method = options->method >= 0 ? (CpMethod)options->method
                                                  : cp_default_method(repertoire),
                   .beta = isnan(options->beta) ? CP_DEFAULT_BETA : options->beta},
  };
  if (cp_trigger_parse(options->start_with, &engine->start_trigger, error) != CP_OK ||
      cp_trigger_parse(options->hold_with, &engine->hold_trigger, error) != CP_OK) {
    return CP_ERR_ARGUMENT;
  }
  if (!isnan(options->beta) && engine->follower.method != CP_METHOD_REMAS) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "--beta needs --method remas");
  }
  CpFollowerOptions* const hints = &engine->follower;
  const CpStatus status = cp_following_find_start(options, repertoire, &hints->from_quarter, error);
  hints->bpm = options->tempo.bpm + options->tempo.percent / 100 *
                                        cp_score_bpm(repertoire->scores[0], hints->from_quarter);
  return status;
}

static void set_accompaniment(const CpOptions* options, CpEngine* engine) {
  cp_engine_command(engine, &(CpCommand){CP_COMMAND_GUIDE, .has_guide = options->guide});
  cp_engine_command(engine,
                    &(CpCommand){CP_COMMAND_LEAD_IN, .lead_in_bars = options->lead_in_bars});
}

void cp_following_begin(const CpOptions* options, const CpRepertoire* repertoire,
                        CpEngine* engine) {
  set_accompaniment(options, engine);
  CpCommand locate = {.kind = CP_COMMAND_LOCATE};
  CpCommand loop = {CP_COMMAND_LOOP, .loop.count_in_bars = options->count_in_bars};
  if ((options->from || options->loop) &&
      cp_following_find_start(options, repertoire, &locate.quarter, NULL) == CP_OK) {
    cp_engine_command(engine, &locate);
  }
  if (options->loop &&
      cp_find_loop(repertoire->scores[0], options->loop, &loop.loop, NULL) == CP_OK) {
    cp_engine_command(engine, &loop);
  }
  if (options->gives_note) {
    cp_engine_command(engine, &(CpCommand){.kind = CP_COMMAND_NOTE});
  }
  if (options->count_in_bars > 0 || (options->lead_in_bars > 0 && locate.quarter > 0)) {
    cp_engine_command(engine,
                      &(CpCommand){CP_COMMAND_START, .count_in_bars = options->count_in_bars});
  }
}

CpStatus cp_following_start_replay(const CpOptions* options, CpReplay* replay, CpError* error) {
  CpEngineOptions settings;
  CpStatus status =
      cp_following_engine_options(options, &replay->repertoire, &replay->cues, &settings, error);
  if (status == CP_OK && (options->exports[CP_EXPORT_MIX] ||
                          cp_accompaniment_is_sound(options->exports[CP_EXPORT_ACCOMPANIMENT]))) {
    status = cp_sound_load(options, &replay->repertoire, true, &replay->backing, &settings, error);
  }
  if (status != CP_OK) {
    return status;
  }
  // A journal has the notes that were really sent, and an aligner has no accompanist.
  settings.is_unheard = options->journal_path || options->aligns;
  status = cp_replay_start(replay, &settings, error);
  if (status == CP_OK && !settings.is_unheard) {
    cp_following_begin(options, &replay->repertoire, replay->engine);
  } else if (status == CP_OK) {
    set_accompaniment(options, replay->engine);
  }
  if (status == CP_OK) {
    cp_engine_set_latencies(
        replay->engine, &(CpLatencies){sizeof(CpLatencies), .input_s = options->offset_ms / 1000});
  }
  return status;
}

CpStatus cp_following_load_cues(const CpOptions* options, const CpRepertoire* repertoire,
                                CpCueSheet* sheet, CpError* error) {
  const CpStatus status = cp_cue_sheet_load(options->cues_path, repertoire, sheet, error);
  const CpRemasFile* const file = repertoire->scores[0]->remas;
  if (status == CP_OK && options->cues_path && !sheet->n_osc && !sheet->n_midi) {
    cp_message("the file of --cues has no cue in it");
  }
  if (status == CP_OK && sheet->n_osc && !options->osc.count && !(file && file->n_destinations)) {
    cp_message("the OSC cues go nowhere without --osc HOST:PORT");
  }
  return status;
}

CpStatus cp_following_new_osc(const CpOptions* options, const CpRepertoire* repertoire, CpOsc** osc,
                              CpError* error) {
  CpOscOptions settings = {.destinations = options->osc.items,
                           .n_destinations = options->osc.count,
                           .on_late = cp_message,
                           .style = (CpOscStyle)options->osc_style,
                           .repertoire = repertoire};
  char texts[CP_REMAS_MAX_DESTINATIONS][NI_MAXHOST + sizeof "[]:65535"];
  const char* listed[CP_REMAS_MAX_DESTINATIONS];
  const CpRemasFile* const file = repertoire->scores[0]->remas;
  if (file && options->osc.count == 0) {
    for (size_t i = 0; i < file->n_destinations; ++i) {
      const CpOscDestination* const to = &file->destinations[i];
      snprintf(texts[i], sizeof *texts, strchr(to->host, ':') ? "[%s]:%d" : "%s:%d", to->host,
               to->port);
      listed[i] = texts[i];
    }
    settings.destinations = listed;
    settings.n_destinations = file->n_destinations;
  }
  if (settings.style == CP_OSC_MUSESCORE && repertoire->count > 1) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "--osc-style musescore needs a single score: the one that MuseScore has open");
  }
  if (settings.style == CP_OSC_MUSESCORE && settings.n_destinations == 0) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "--osc-style needs --osc, such as --osc localhost:5282");
  }
  const CpStatus status =
      cp_following_find_start(options, repertoire, &settings.from_quarter, error);
  return status == CP_OK ? cp_osc_new(&settings, osc, error) : status;
}

void cp_following_announce(CpDevice device, const CpRepertoire* repertoire) {
  fputs("collaparte: following ", stderr);
  if (repertoire && repertoire->names) {
    fprintf(stderr, "%zu piece%s ", repertoire->count, repertoire->count == 1 ? "" : "s");
  }
  CpGpuInfo gpu;
  if (device.kind == CP_DEVICE_GPU && cp_gpu_info(device.index, &gpu, NULL) == CP_OK) {
    fprintf(stderr, "on gpu:%d (%s)\n", device.index, gpu.name);
  } else {
    fputs("on the cpu\n", stderr);
  }
}
