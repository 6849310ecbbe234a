#include "plugins/lv2/plugin.h"

#include "base/error.h"

#include <lv2/core/lv2_util.h>
#include <lv2/midi/midi.h>
#include <lv2/patch/patch.h>
#include <lv2/state/state.h>
#include <math.h>
#include <stdlib.h>

static void map_uris(CpLv2* self, LV2_URID_Map* map) {
  self->uris = (CpLv2Uris){
      .files = {map->map(map->handle, CP_LV2_URI "#score"),
                map->map(map->handle, CP_LV2_URI "#cues"),
                map->map(map->handle, CP_LV2_URI "#soundfont")},
      .message = map->map(map->handle, CP_LV2_URI "#message"),
      .midi = map->map(map->handle, LV2_MIDI__MidiEvent),
      .get = map->map(map->handle, LV2_PATCH__Get),
      .set = map->map(map->handle, LV2_PATCH__Set),
      .property = map->map(map->handle, LV2_PATCH__property),
      .value = map->map(map->handle, LV2_PATCH__value),
  };
  for (int i = 0; i <= CP_N_OUTPUTS; ++i) {
    lv2_atom_forge_init(&self->forges[i], map);
  }
}

static LV2_Handle instantiate(const LV2_Descriptor* descriptor, double rate, const char* bundle,
                              const LV2_Feature* const* features) {
  (void)descriptor, (void)bundle;
  LV2_URID_Map* const map = lv2_features_data(features, LV2_URID__map);
  LV2_Worker_Schedule* const schedule = lv2_features_data(features, LV2_WORKER__schedule);
  CpLv2* const self = map && schedule ? calloc(1, sizeof *self) : NULL;
  if (self) {
    self->sample_rate = (int)lround(rate);
    self->schedule = schedule;
    lv2_log_logger_init(&self->log, map, lv2_features_data(features, LV2_LOG__log));
    map_uris(self, map);
    pthread_mutex_init(&self->lock, NULL);
  }
  return self;
}

static void connect_port(LV2_Handle instance, uint32_t port, void* data) {
  if (port < CP_N_PORTS) {
    ((CpLv2*)instance)->ports[port] = data;
  }
}

/// A plugin starts afresh, and so does a new engine.
static void activate(LV2_Handle instance) {
  ((CpLv2*)instance)->is_stale = true;
}

static void cleanup(LV2_Handle instance) {
  CpLv2* const self = instance;
  cp_loaded_free(self->load == CP_LOAD_DONE ? self->next : NULL);
  cp_loaded_free(self->loaded);
  cp_loaded_free(self->retired);
  pthread_mutex_destroy(&self->lock);
  free(self);
}

static void load(CpLv2* self) {
  const CpLv2Settings* const asked = &self->asked;
  const float* const hints = asked->hints;
  char part[32];
  snprintf(part, sizeof part, "%.0f", hints[0]);
  const CpLoadSettings settings = {
      .score_path = asked->paths[CP_FILE_SCORE],
      .cues_path = asked->paths[CP_FILE_CUES],
      .soundfont_path = asked->paths[CP_FILE_SOUNDFONT],
      .parts = &(const char*){part},
      .n_parts = hints[0] > 0.5F,
      .transpose = (int)lroundf(hints[CP_PORT_TRANSPOSE - CP_PORT_PART]),
      .tuning_hz = hints[CP_PORT_TUNING - CP_PORT_PART],
      .bpm = hints[CP_PORT_TEMPO_HINT - CP_PORT_PART],
      .on_problem = cp_already_said,
  };
  self->next = NULL;
  self->problem = (CpError){""};
  if (*settings.score_path &&
      cp_loaded_new(&settings, CP_WORK_HOST, self->sample_rate, &self->next, &self->problem)) {
    lv2_log_error(&self->log, "collaparte: %s\n", self->problem.message);
  }
}

void cp_lv2_work(CpLv2* plugin) {
  pthread_mutex_lock(&plugin->lock);
  const bool is_asked = plugin->load == CP_LOAD_ASKED; // Then the last engine is already retired
  cp_loaded_free(atomic_exchange(&plugin->retired, NULL));
  if (is_asked) {
    plugin->saved = plugin->asked;
    load(plugin);
    plugin->load = CP_LOAD_DONE;
  }
  const CpLoaded* const loaded = plugin->loaded;
  if (loaded) {
    (void)cp_engine_work(loaded->engine, NULL); // A follower on the CPU does not fail
  }
  pthread_mutex_unlock(&plugin->lock);
}

static LV2_Worker_Status work(LV2_Handle instance, LV2_Worker_Respond_Function respond,
                              LV2_Worker_Respond_Handle handle, uint32_t size, const void* data) {
  (void)respond, (void)handle, (void)size, (void)data;
  cp_lv2_work(instance);
  return LV2_WORKER_SUCCESS;
}

static LV2_Worker_Status work_response(LV2_Handle instance, uint32_t size, const void* data) {
  (void)instance, (void)size, (void)data;
  return LV2_WORKER_SUCCESS;
}

static void free_path(const LV2_Feature* const* features, char* path) {
  const LV2_State_Free_Path* const host = lv2_features_data(features, LV2_STATE__freePath);
  if (host) {
    host->free_path(host->handle, path);
  } else {
    free(path);
  }
}

/// The host saves the part, the hints and the place itself, since they are ports.
static LV2_State_Status save(LV2_Handle instance, LV2_State_Store_Function store,
                             LV2_State_Handle handle, uint32_t flags,
                             const LV2_Feature* const* features) {
  (void)flags;
  CpLv2* const self = instance;
  const LV2_State_Map_Path* const paths = lv2_features_data(features, LV2_STATE__mapPath);
  if (!paths) {
    return LV2_STATE_ERR_NO_FEATURE;
  }
  LV2_State_Status status = LV2_STATE_SUCCESS;
  pthread_mutex_lock(&self->lock);
  for (int i = 0; i < CP_N_FILES && status == LV2_STATE_SUCCESS; ++i) {
    char* const path =
        *self->saved.paths[i] ? paths->abstract_path(paths->handle, self->saved.paths[i]) : NULL;
    if (path) {
      status = store(handle, self->uris.files[i], path, strlen(path) + 1, self->forges->Path,
                     LV2_STATE_IS_POD | LV2_STATE_IS_PORTABLE);
      free_path(features, path);
    }
  }
  pthread_mutex_unlock(&self->lock);
  return status;
}

static LV2_State_Status restore(LV2_Handle instance, LV2_State_Retrieve_Function retrieve,
                                LV2_State_Handle handle, uint32_t flags,
                                const LV2_Feature* const* features) {
  (void)flags;
  CpLv2* const self = instance;
  const LV2_State_Map_Path* const paths = lv2_features_data(features, LV2_STATE__mapPath);
  if (!paths) {
    return LV2_STATE_ERR_NO_FEATURE;
  }
  for (int i = 0; i < CP_N_FILES; ++i) {
    uint32_t type = 0;
    const char* const stored =
        retrieve(handle, self->uris.files[i], &(size_t){0}, &type, &(uint32_t){0});
    char* const path =
        stored && type == self->forges->Path ? paths->absolute_path(paths->handle, stored) : NULL;
    snprintf(self->wanted.paths[i], PATH_MAX, "%s", path ? path : "");
    if (path) {
      free_path(features, path);
    }
  }
  self->is_stale = true;
  pthread_mutex_lock(&self->lock);
  self->saved = self->wanted;
  pthread_mutex_unlock(&self->lock);
  return LV2_STATE_SUCCESS;
}

static const void* extension_data(const char* uri) {
  static const LV2_Worker_Interface worker = {work, work_response, NULL};
  static const LV2_State_Interface state = {save, restore};
  if (strcmp(uri, LV2_WORKER__interface) == 0) {
    return &worker;
  }
  return strcmp(uri, LV2_STATE__interface) == 0 ? &state : NULL;
}

LV2_SYMBOL_EXPORT const LV2_Descriptor* lv2_descriptor(uint32_t index) {
  static const LV2_Descriptor descriptor = {CP_LV2_URI, instantiate, connect_port, activate,
                                            cp_lv2_run, NULL,        cleanup,      extension_data};
  return index == 0 ? &descriptor : NULL;
}
