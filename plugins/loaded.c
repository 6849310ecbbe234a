#include "plugins/loaded.h"

#include "base/error.h"

#include <stdlib.h>

static const char* or_null(const char* text) {
  return text && *text ? text : NULL;
}

static CpStatus start_engine(CpLoaded* self, const CpLoadSettings* settings, CpWorkMode work,
                             int sample_rate, CpError* error) {
  const char* const soundfont =
      or_null(settings->soundfont_path) ? settings->soundfont_path : cp_soundfont_find();
  const CpEngineOptions options = {
      .size = sizeof options,
      .max_frames = CP_PLUGIN_MAX_FRAMES,
      .work = work,
      .smoothness = CP_DEFAULT_SMOOTHNESS,
      .cues = self->cues.cues,
      .n_cues = self->cues.count,
      .follower = {.sample_rate = sample_rate,
                   .device = {.kind = CP_DEVICE_CPU},
                   .tuning_hz = settings->tuning_hz,
                   .transpose = settings->transpose,
                   .bpm = settings->bpm},
      .soundfont = self->repertoire.followed ? soundfont : NULL,
  };
  return cp_engine_new(&self->repertoire, &options, &self->engine, error);
}

CpStatus cp_loaded_new(const CpLoadSettings* settings, CpWorkMode work, int sample_rate,
                       CpLoaded** loaded, CpError* error) {
  *loaded = NULL;
  CpLoaded* const self = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  CpStatus status =
      cp_repertoire_load(&settings->score_path, 1, settings->on_problem, &self->repertoire, error);
  if (status == CP_OK) {
    status = cp_repertoire_follow(&self->repertoire, settings->parts, settings->n_parts, error);
  }
  if (status == CP_OK) {
    status = cp_cue_sheet_load(or_null(settings->cues_path), &self->repertoire, &self->cues, error);
  }
  if (status == CP_OK) {
    status = start_engine(self, settings, work, sample_rate, error);
  }
  if (status != CP_OK) {
    cp_loaded_free(self);
    return status;
  }
  *loaded = self;
  return CP_OK;
}

void cp_loaded_free(CpLoaded* loaded) {
  if (loaded) {
    cp_engine_free(loaded->engine);
    cp_cue_sheet_clear(&loaded->cues);
    cp_repertoire_clear(&loaded->repertoire);
    free(loaded);
  }
}
