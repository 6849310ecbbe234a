#include "cli/live/settings.h"

#include "collaparte/follower.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/// A settings file has no escapes, so a text goes between quotes of a kind that it lacks.
static void put_text(FILE* stream, const char* key, const char* text) {
  static const char* const quotes[][2] = {{"\"", "\""}, {"'", "'"}, {"\u201C", "\u201D"}};
  const int kind = !strchr(text, '"') ? 0 : !strchr(text, '\'') ? 1 : 2;
  fprintf(stream, "%s = %s%s%s\n", key, quotes[kind][0], text, quotes[kind][1]);
}

/// The file is read from another folder, so the paths are made absolute.
static void put_scores(FILE* stream, const CpOptions* options) {
  char folder[PATH_MAX];
  const bool has_folder = getcwd(folder, sizeof folder) != NULL;
  for (size_t i = 0; i < options->n_scores; ++i) {
    const char* const path = options->score_paths[i];
    char whole[2 * PATH_MAX];
    const bool is_relative = has_folder && *path != '/';
    (void)snprintf(whole, sizeof whole, "%s%s%s", is_relative ? folder : "", is_relative ? "/" : "",
                   path);
    put_text(stream, "score", whole);
  }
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
    put_text(stream, "follow", options->follow.items[i]);
  }
  if (options->from) {
    put_text(stream, "from", options->from);
  }
  if (options->loop) {
    put_text(stream, "loop", options->loop);
  }
  put_number(stream, "tempo", options->tempo.bpm, options->tempo.bpm != 0);
  if (options->tempo.percent != 0) {
    fprintf(stream, "tempo = %.15g%%\n", options->tempo.percent);
  }
  put_number(stream, "lead-in", options->lead_in_bars, options->lead_in_bars != 0);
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
