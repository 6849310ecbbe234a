// A small LV2 host on lilv, for the plugin in LV2_PATH. Its worker runs after each block.
#ifndef COLLAPARTE_TESTS_PLUGINS_LV2_HOST_H
#define COLLAPARTE_TESTS_PLUGINS_LV2_HOST_H

#include <lilv/lilv.h>
#include <lv2/atom/forge.h>
#include <lv2/worker/worker.h>

enum {
  CP_LV2_RATE = 24000,
  CP_LV2_MAX_PORTS = 32,
  CP_LV2_MAX_BLOCK = 1 << 16,
  CP_LV2_ATOM_BYTES = 1 << 15,
};

typedef struct {
  LilvWorld* world;
  const LilvPlugin* plugin;
  LilvInstance* instance;
  LV2_Worker_Schedule schedule;
  LV2_Feature scheduling;
  const LV2_Feature* features[4];
  bool has_work;
  bool is_worker_busy; ///< With something else, so that work waits

  float controls[CP_LV2_MAX_PORTS];
  union {
    LV2_Atom_Sequence events;
    _Alignas(8) uint8_t bytes[CP_LV2_ATOM_BYTES];
  } atoms[CP_LV2_MAX_PORTS];
  LV2_Atom_Forge forge; ///< Of the next block's input
  LV2_Atom_Forge_Frame sequence;
  float left[CP_LV2_MAX_BLOCK], right[CP_LV2_MAX_BLOCK]; ///< The left is the input too

  // Of all blocks so far.
  int n_sent[CP_LV2_MAX_PORTS][256]; ///< MIDI messages, by port and first byte
  float peak;                        ///< Of the sound
  char message[1024];                ///< The last that was notified
} CpLv2Host;

/// All that plugins have logged.
extern char cp_lv2_log[4096];

CpLv2Host* cp_lv2_host_new(void);
void cp_lv2_host_free(CpLv2Host* host);

uint32_t cp_lv2_port(const CpLv2Host* host, const char* symbol);
float* cp_lv2_control(CpLv2Host* host, const char* symbol);

// These two go with the next block.
void cp_lv2_set_file(CpLv2Host* host, const char* parameter, const char* path);
void cp_lv2_play(CpLv2Host* host, uint32_t frame, int pitch, int velocity);

/// NULL is silence.
void cp_lv2_run_block(CpLv2Host* host, const float* samples, size_t n_frames);

/// Saves one's state in a folder, as a project would, and restores the other from there.
void cp_lv2_copy_state(CpLv2Host* from, CpLv2Host* to, const char* folder);

#endif
