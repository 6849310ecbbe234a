#include "tests/plugins/lv2_host.h"

#include "tests/support/require.h"

#include <lv2/atom/util.h>
#include <lv2/log/log.h>
#include <lv2/midi/midi.h>
#include <lv2/patch/patch.h>
#include <math.h>

#define URI "urn:collaparte:follower"

char cp_lv2_log[4096];

static char uris[256][256];

static LV2_URID map_uri(LV2_URID_Map_Handle handle, const char* uri) {
  (void)handle;
  LV2_URID id = 1;
  while (*uris[id] && strcmp(uris[id], uri) != 0) {
    cp_require(++id < 256, "too many URIs");
  }
  snprintf(uris[id], sizeof *uris, "%s", uri);
  return id;
}

static const char* unmap_uri(LV2_URID_Unmap_Handle handle, LV2_URID id) {
  (void)handle;
  return uris[id];
}

__attribute__((format(printf, 3, 0))) static int log_text(LV2_Log_Handle handle, LV2_URID type,
                                                          const char* format, va_list arguments) {
  (void)handle, (void)type;
  return vsnprintf(cp_lv2_log + strlen(cp_lv2_log), sizeof cp_lv2_log - strlen(cp_lv2_log), format,
                   arguments);
}

static LV2_URID_Map map = {NULL, map_uri};
static LV2_URID_Unmap unmap = {NULL, unmap_uri};
static const LV2_Feature mapping = {LV2_URID__map, &map};
static const LV2_Feature logging = {LV2_LOG__log, &(LV2_Log_Log){NULL, NULL, log_text}};

static LV2_Worker_Status schedule(LV2_Worker_Schedule_Handle host, uint32_t size,
                                  const void* data) {
  (void)size, (void)data;
  ((CpLv2Host*)host)->has_work = true;
  return LV2_WORKER_SUCCESS;
}

uint32_t cp_lv2_port(const CpLv2Host* host, const char* symbol) {
  LilvNode* const node = lilv_new_string(host->world, symbol);
  const LilvPort* const port = lilv_plugin_get_port_by_symbol(host->plugin, node);
  lilv_node_free(node);
  cp_require(port != NULL, symbol);
  return lilv_port_get_index(host->plugin, port);
}

float* cp_lv2_control(CpLv2Host* host, const char* symbol) {
  return &host->controls[cp_lv2_port(host, symbol)];
}

static const char* const ATOM_PORTS[] = {"control", "notify", "clock", "accompaniment", "cues"};

static void begin_input(CpLv2Host* host) {
  lv2_atom_forge_set_buffer(&host->forge, host->atoms[cp_lv2_port(host, "control")].bytes,
                            CP_LV2_ATOM_BYTES);
  lv2_atom_forge_sequence_head(&host->forge, &host->sequence, 0);
}

static void connect_ports(CpLv2Host* host) {
  lilv_plugin_get_port_ranges_float(host->plugin, NULL, NULL, host->controls);
  for (uint32_t i = 0; i < lilv_plugin_get_num_ports(host->plugin); ++i) {
    lilv_instance_connect_port(host->instance, i, &host->controls[i]);
  }
  for (size_t i = 0; i < sizeof ATOM_PORTS / sizeof *ATOM_PORTS; ++i) {
    const uint32_t port = cp_lv2_port(host, ATOM_PORTS[i]);
    lilv_instance_connect_port(host->instance, port, &host->atoms[port]);
  }
  lilv_instance_connect_port(host->instance, cp_lv2_port(host, "in"), host->left);
  lilv_instance_connect_port(host->instance, cp_lv2_port(host, "left"), host->left);
  lilv_instance_connect_port(host->instance, cp_lv2_port(host, "right"), host->right);
}

CpLv2Host* cp_lv2_host_new(void) {
  CpLv2Host* const host = cp_allocate(1, sizeof *host);
  host->world = lilv_world_new();
  lilv_world_load_all(host->world);
  LilvNode* const uri = lilv_new_uri(host->world, URI);
  host->plugin = lilv_plugins_get_by_uri(lilv_world_get_all_plugins(host->world), uri);
  lilv_node_free(uri);
  cp_require(host->plugin != NULL, "the plugin is not in LV2_PATH");
  host->schedule = (LV2_Worker_Schedule){host, schedule};
  host->scheduling = (LV2_Feature){LV2_WORKER__schedule, &host->schedule};
  memcpy((void*)host->features, (const LV2_Feature*[]){&mapping, &logging, &host->scheduling, NULL},
         sizeof host->features);
  host->instance = lilv_plugin_instantiate(host->plugin, CP_LV2_RATE, host->features);
  cp_require(host->instance != NULL, "cannot make an instance");
  connect_ports(host);
  lv2_atom_forge_init(&host->forge, &map);
  begin_input(host);
  lilv_instance_activate(host->instance);
  return host;
}

void cp_lv2_host_free(CpLv2Host* host) {
  lilv_instance_deactivate(host->instance);
  lilv_instance_free(host->instance);
  lilv_world_free(host->world);
  free(host);
}

void cp_lv2_set_file(CpLv2Host* host, const char* parameter, const char* path) {
  char uri[256];
  snprintf(uri, sizeof uri, URI "#%s", parameter);
  LV2_Atom_Forge_Frame object;
  lv2_atom_forge_frame_time(&host->forge, 0);
  lv2_atom_forge_object(&host->forge, &object, 0, map_uri(NULL, LV2_PATCH__Set));
  lv2_atom_forge_key(&host->forge, map_uri(NULL, LV2_PATCH__property));
  lv2_atom_forge_urid(&host->forge, map_uri(NULL, uri));
  lv2_atom_forge_key(&host->forge, map_uri(NULL, LV2_PATCH__value));
  lv2_atom_forge_path(&host->forge, path, (uint32_t)strlen(path));
  lv2_atom_forge_pop(&host->forge, &object);
}

void cp_lv2_play(CpLv2Host* host, uint32_t frame, int pitch, int velocity) {
  lv2_atom_forge_frame_time(&host->forge, frame);
  lv2_atom_forge_atom(&host->forge, 3, map_uri(NULL, LV2_MIDI__MidiEvent));
  lv2_atom_forge_write(&host->forge, (uint8_t[]){0x90, (uint8_t)pitch, (uint8_t)velocity}, 3);
}

static void read_output(CpLv2Host* host, uint32_t port, size_t n_frames) {
  int64_t frame = 0;
  LV2_ATOM_SEQUENCE_FOREACH(&host->atoms[port].events, event) {
    cp_require(event->time.frames >= frame && event->time.frames < (int64_t)n_frames,
               "an event is out of order");
    frame = event->time.frames;
    const LV2_Atom* value = NULL;
    if (event->body.type == host->forge.Object) {
      lv2_atom_object_get((LV2_Atom_Object*)&event->body, map_uri(NULL, LV2_PATCH__value), &value,
                          0);
    } else {
      host->n_sent[port][*(const uint8_t*)(event + 1)] += 1;
    }
    if (value && value->type == host->forge.String) {
      snprintf(host->message, sizeof host->message, "%s", (const char*)(value + 1));
    }
  }
}

static int run(uint32_t n_frames, void* instance) {
  lilv_instance_run(instance, n_frames);
  return 0;
}

/// It is there if the real-time checker is preloaded.
__attribute__((weak)) void cp_realtime_check(int (*callback)(uint32_t, void*), uint32_t n_frames,
                                             void* data);

void cp_lv2_run_block(CpLv2Host* host, const float* samples, size_t n_frames) {
  for (size_t i = 0; i < n_frames; ++i) {
    host->left[i] = samples ? samples[i] : 0;
  }
  for (size_t i = 1; i < sizeof ATOM_PORTS / sizeof *ATOM_PORTS; ++i) {
    host->atoms[cp_lv2_port(host, ATOM_PORTS[i])].events.atom =
        (LV2_Atom){CP_LV2_ATOM_BYTES - sizeof(LV2_Atom), host->forge.Chunk};
  }
  lv2_atom_forge_pop(&host->forge, &host->sequence);
  if (cp_realtime_check && *cp_lv2_control(host, "freewheel") == 0) {
    cp_realtime_check(run, (uint32_t)n_frames, host->instance);
  } else {
    run((uint32_t)n_frames, host->instance);
  }
  begin_input(host);
  for (size_t i = 1; i < sizeof ATOM_PORTS / sizeof *ATOM_PORTS; ++i) {
    read_output(host, cp_lv2_port(host, ATOM_PORTS[i]), n_frames);
  }
  for (size_t i = 0; i < n_frames; ++i) {
    host->peak = fmaxf(host->peak, fabsf(host->left[i]) + fabsf(host->right[i]));
  }
  if (host->has_work && !host->is_worker_busy) {
    host->has_work = false;
    const LV2_Worker_Interface* const worker =
        lilv_instance_get_extension_data(host->instance, LV2_WORKER__interface);
    worker->work(lilv_instance_get_handle(host->instance), NULL, NULL, 1, "");
  }
}

static const void* get_value(const char* symbol, void* host, uint32_t* size, uint32_t* type) {
  *size = sizeof(float);
  *type = map_uri(NULL, LV2_ATOM__Float);
  return cp_lv2_control(host, symbol);
}

static void set_value(const char* symbol, void* host, const void* value, uint32_t size,
                      uint32_t type) {
  cp_require(size == sizeof(float) && type == map_uri(NULL, LV2_ATOM__Float), symbol);
  *cp_lv2_control(host, symbol) = *(const float*)value;
}

void cp_lv2_copy_state(CpLv2Host* from, CpLv2Host* to, const char* folder) {
  LilvState* state = lilv_state_new_from_instance(from->plugin, from->instance, &map, NULL, folder,
                                                  folder, folder, get_value, from, 0, NULL);
  cp_require(lilv_state_save(from->world, &map, &unmap, state, NULL, folder, "state.ttl") == 0,
             "cannot save the state");
  lilv_state_free(state);
  char path[4096];
  snprintf(path, sizeof path, "%s/state.ttl", folder);
  state = lilv_state_new_from_file(to->world, &map, NULL, path);
  lilv_state_restore(state, to->instance, set_value, to, 0, NULL);
  lilv_state_free(state);
}
