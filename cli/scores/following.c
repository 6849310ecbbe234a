#include "cli/scores/following.h"

#include "base/error.h"
#include "cli/options/advice.h"
#include "cli/scores/followed_parts.h"
#include "cli/terminal/message.h"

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
    status =
        cp_followed_parts_choose(options->follow.items, options->follow.count, repertoire, error);
  }
  if (status == CP_OK && !options->list_path) {
    cp_advise_on_parts(options, repertoire);
  }
  return status;
}

CpStatus cp_following_find_place(const CpScore* score, const char* text, double* quarter,
                                 CpError* error) {
  static const char mark[] = "mark:"; // For a mark that is a number
  char* end = NULL;
  const long bar = strtol(text, &end, 10);
  if (end != text && !*end && bar == (int)bar) {
    return cp_score_find_bar(score, (int)bar, quarter, error);
  }
  const size_t skipped = strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
  return cp_score_find_marker(score, text + skipped, quarter, error);
}

CpStatus cp_following_find_start(const CpOptions* options, const CpRepertoire* repertoire,
                                 double* quarter, CpError* error) {
  *quarter = 0;
  return options->from
             ? cp_following_find_place(repertoire->scores[0], options->from, quarter, error)
             : CP_OK;
}

static CpMethod choose_method(const CpOptions* options, const CpRepertoire* repertoire) {
  if (options->method >= 0) {
    return (CpMethod)options->method;
  }
  return repertoire->scores[0]->remas ? CP_METHOD_REMAS : CP_METHOD_LATTICE;
}

static CpStatus make_settings(const CpOptions* options, const CpRepertoire* repertoire,
                              int sample_rate, CpFollowerOptions* settings, CpError* error) {
  *settings = (CpFollowerOptions){
      .sample_rate = sample_rate,
      .device = options->device,
      .tuning_hz = options->tuning_hz,
      .transpose = options->transpose,
      .bpm = options->bpm,
      .method = choose_method(options, repertoire),
      .beta = isnan(options->beta) ? CP_DEFAULT_BETA : options->beta,
  };
  if (!isnan(options->beta) && settings->method != CP_METHOD_REMAS) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "--beta needs --method remas");
  }
  return cp_following_find_start(options, repertoire, &settings->from_quarter, error);
}

CpStatus cp_following_new_follower(const CpOptions* options, const CpRepertoire* repertoire,
                                   int sample_rate, CpDevice device, CpFollower** follower,
                                   CpError* error) {
  CpFollowerOptions settings;
  CpStatus status = make_settings(options, repertoire, sample_rate, &settings, error);
  if (status != CP_OK) {
    return status;
  }
  settings.device = device;
  const CpScore* const* const scores = repertoire->solos;
  status = cp_follower_new_repertoire(scores, repertoire->count, &settings, follower, error);
  if (status != CP_OK && device.kind == CP_DEVICE_GPU && options->device.kind == CP_DEVICE_AUTO) {
    settings.device.kind = CP_DEVICE_CPU;
    status = cp_follower_new_repertoire(scores, repertoire->count, &settings, follower, error);
  }
  return status;
}

CpStatus cp_following_new_conductor(const CpOptions* options, const CpRepertoire* repertoire,
                                    int sample_rate, CpConductor** conductor, CpError* error) {
  const CpConductorOptions settings = {.sample_rate = sample_rate,
                                       .smoothness = options->smoothness};
  const CpStatus status = cp_conductor_new_repertoire(repertoire->solos, repertoire->count,
                                                      &settings, conductor, error);
  if (status == CP_OK && repertoire->followed) {
    cp_conductor_accompany(*conductor, repertoire->scores);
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

CpStatus cp_following_new_prompter(const CpOptions* options, const CpRepertoire* repertoire,
                                   const CpCueSheet* sheet, int sample_rate, CpPrompter** prompter,
                                   CpError* error) {
  double from_quarter = 0;
  CpStatus status = cp_following_find_start(options, repertoire, &from_quarter, error);
  if (status == CP_OK) {
    status = cp_prompter_new(repertoire->scores, repertoire->count, sheet->cues, sheet->count,
                             sample_rate, prompter, error);
  }
  if (status == CP_OK) {
    cp_prompter_locate(*prompter, 0, from_quarter);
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
