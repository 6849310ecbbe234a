#include "cli/following.h"

#include "base/error.h"

#include <math.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>

static CpStatus find_start(const CpOptions* options, const CpRepertoire* repertoire,
                           double* quarter, CpError* error) {
  return options->from ? cp_score_find_bar(repertoire->scores[0],
                                           (int)strtol(options->from, NULL, 10), quarter, error)
                       : CP_OK;
}

static CpMethod choose_method(const CpOptions* options, const CpRepertoire* repertoire) {
  if (options->method >= 0) {
    return (CpMethod)options->method;
  }
  return repertoire->scores[0]->remas ? CP_METHOD_REMAS : CP_METHOD_LATTICE;
}

CpStatus cp_following_new_follower(const CpOptions* options, const CpRepertoire* repertoire,
                                   int sample_rate, CpDevice device, CpFollower** follower,
                                   CpError* error) {
  CpFollowerOptions settings = {
      .sample_rate = sample_rate,
      .device = device,
      .tuning_hz = options->tuning_hz,
      .transpose = options->transpose,
      .bpm = options->bpm,
      .method = choose_method(options, repertoire),
      .beta = isnan(options->beta) ? CP_DEFAULT_BETA : options->beta,
  };
  if (!isnan(options->beta) && settings.method != CP_METHOD_REMAS) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "--beta needs --method remas");
  }
  CpStatus status = find_start(options, repertoire, &settings.from_quarter, error);
  if (status != CP_OK) {
    return status;
  }
  const CpScore* const* const scores = repertoire->scores;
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
  return cp_conductor_new_repertoire(repertoire->scores, repertoire->count, &settings, conductor,
                                     error);
}

CpStatus cp_following_new_osc(const CpOptions* options, const CpRepertoire* repertoire, CpOsc** osc,
                              CpError* error) {
  CpOscOptions settings = {.destinations = options->osc.items,
                           .n_destinations = options->osc.count,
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
  const CpStatus status = find_start(options, repertoire, &settings.from_quarter, error);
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
