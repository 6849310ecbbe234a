// What an instance of the LV2 plugin holds. plugin.c makes it, loads scores and keeps its state;
// run.c is all that the audio thread calls.
#ifndef COLLAPARTE_PLUGINS_LV2_PLUGIN_H
#define COLLAPARTE_PLUGINS_LV2_PLUGIN_H

#include "plugins/loaded.h"

#include <limits.h>
#include <lv2/atom/forge.h>
#include <lv2/log/logger.h>
#include <lv2/worker/worker.h>
#include <pthread.h>
#include <stdatomic.h>

#define CP_LV2_URI "urn:collaparte:follower"

/// As in collaparte.ttl.
typedef enum {
  CP_PORT_CONTROL,  ///< The player's MIDI, and the host's messages
  CP_PORT_MIDI_OUT, ///< One for each CpOutput
  CP_PORT_NOTIFY = CP_PORT_MIDI_OUT + CP_N_OUTPUTS,
  CP_PORT_IN,
  CP_PORT_LEFT,
  CP_PORT_RIGHT,

  CP_PORT_PART, ///< A change to one of these four loads the score again
  CP_PORT_TRANSPOSE,
  CP_PORT_TUNING,
  CP_PORT_TEMPO_HINT,
  CP_PORT_GO_TO,
  CP_PORT_START,
  CP_PORT_HOLD,
  CP_PORT_COUNT_IN,
  CP_PORT_VOLUME,
  CP_PORT_OFFSET,
  CP_PORT_FREEWHEEL,

  CP_PORT_BAR,
  CP_PORT_BEAT,
  CP_PORT_TEMPO,
  CP_PORT_STATE,
  CP_PORT_CONFIDENCE,
  CP_N_PORTS,
} CpPort;

typedef enum {
  CP_FILE_SCORE,
  CP_FILE_CUES,
  CP_FILE_SOUNDFONT,
  CP_N_FILES,
} CpFile;

enum {
  CP_N_HINTS = CP_PORT_GO_TO - CP_PORT_PART,
  CP_LV2_MAX_MESSAGES = 512, ///< On one port, in one of the engine's blocks
};

typedef struct {
  char paths[CP_N_FILES][PATH_MAX];
  float hints[CP_N_HINTS];
} CpLv2Settings;

typedef struct {
  LV2_URID files[CP_N_FILES], message;
  LV2_URID midi, get, set, property, value;
} CpLv2Uris;

typedef struct {
  int sample_rate;
  void* ports[CP_N_PORTS];
  CpLv2Uris uris;
  LV2_Worker_Schedule* schedule;
  LV2_Log_Logger log;

  // A load. The audio thread has these while it is idle or done, and the worker while it is asked.
  _Atomic enum {
    CP_LOAD_IDLE,
    CP_LOAD_ASKED,
    CP_LOAD_DONE
  } load;
  CpLv2Settings asked;
  CpLoaded* next; ///< NULL if there is no score, or `problem` says why not
  CpError problem;

  CpLoaded* _Atomic loaded;
  CpLoaded* _Atomic retired; ///< For the worker to free

  pthread_mutex_t lock; ///< Is held for the worker's work. It guards `saved`
  CpLv2Settings saved;

  // The audio thread's own.
  CpLv2Settings wanted;
  bool is_stale;  ///< `wanted` has changed since it was asked for
  bool must_tell; ///< The host has not had the files and the message
  CpError message;
  bool had_problem;
  bool was_freewheeling, was_start_on; ///< In the last run
  float controls[CP_N_PORTS];          ///< As the engine last had them
  LV2_Atom_Forge forges[CP_N_OUTPUTS + 1];
  CpMidiMessage played[CP_LV2_MAX_MESSAGES], sent[CP_N_OUTPUTS][CP_LV2_MAX_MESSAGES];
  float input[CP_PLUGIN_MAX_FRAMES];
} CpLv2;

/// Does all that is waiting for the worker.
void cp_lv2_work(CpLv2* plugin);

/// Real-time safe, except while the host freewheels.
void cp_lv2_run(LV2_Handle instance, uint32_t n_frames);

#endif
