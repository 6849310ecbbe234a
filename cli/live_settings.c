#include "cli/live_settings.h"

#include "collaparte/follower.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/// The file is read from another folder, so the paths are made absolute.
static void put_scores(FILE* stream, const CpOptions* options) {
  char* const folder = getcwd(NULL, 0);
  for (size_t i = 0; i < options->n_scores; ++i) {
    const char* const path = options->score_paths[i];
    const bool is_relative = folder && *path != '/';
    fprintf(stream, "score = \"%s%s%s\"\n", is_relative ? folder : "", is_relative ? "/" : "",
            path);
  }
  free(folder);
}

static void put_number(FILE* stream, const char* key, double value, bool is_given) {
  if (is_given) {
    fprintf(stream, "%s = %.15g\n", key, value);
  }
}

char* cp_settings_for_replay(const CpOptions* options, CpDevice device) {
  char* text = NULL;
  size_t size = 0;
  FILE* const stream = open_memstream(&text, &size);
  if (!stream) {
    return NULL;
  }
  fputs("# To follow this take again: collaparte replay --config FILE\n", stream);
  put_scores(stream, options);
  for (size_t i = 0; i < options->follow.count; ++i) {
    fprintf(stream, "follow = \"%s\"\n", options->follow.items[i]);
  }
  if (options->from) {
    fprintf(stream, "from = \"%s\"\n", options->from);
  }
  put_number(stream, "tempo", options->bpm, options->bpm != 0);
  put_number(stream, "tuning", options->tuning_hz, options->tuning_hz != 0);
  put_number(stream, "transpose", options->transpose, options->transpose != 0);
  put_number(stream, "smoothness", options->smoothness, true);
  put_number(stream, "beta", options->beta, !isnan(options->beta));
  if (options->method >= 0) {
    fprintf(stream, "method = %s\n", options->method == CP_METHOD_REMAS ? "remas" : "lattice");
  }
  fprintf(stream, "device = %s\n", device.kind == CP_DEVICE_GPU ? "gpu" : "cpu");
  if (fclose(stream) != 0) {
    free(text);
    return NULL;
  }
  return text;
}
