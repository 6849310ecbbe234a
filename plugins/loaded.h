// A score that a plugin has loaded, with its cues and the engine that follows it.
#ifndef COLLAPARTE_PLUGINS_LOADED_H
#define COLLAPARTE_PLUGINS_LOADED_H

#include "collaparte/engine.h"
#include "io/cues/sheet.h"

/// What a user has set. Zero and "" are the defaults, but there must be a score.
typedef struct {
  const char *score_path, *cues_path, *soundfont_path;
  const char* const* parts;
  size_t n_parts;
  int transpose;
  double tuning_hz, bpm;
  CpOnProblem* on_problem; ///< Is told of each score that is left out of a folder
} CpLoadSettings;

typedef struct {
  CpRepertoire repertoire;
  CpCueSheet cues;
  CpEngine* engine;
} CpLoaded;

/// The engine runs on the CPU. It has a synthesiser if it accompanies and there is a soundfont.
CpStatus cp_loaded_new(const CpLoadSettings* settings, CpWorkMode work, int sample_rate,
                       CpLoaded** loaded, CpError* error);
void cp_loaded_free(CpLoaded* loaded);

enum {
  CP_PLUGIN_MAX_FRAMES = 4096 ///< Of the engine's blocks
};

#endif
